"""Configures a CMake project with its tests switched on."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from arena_ls.ecosystems.files import MANIFESTS
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.recipe import Recipe, SetupStep, build, suite

# It is never part of a patch, whatever the project ignores, and no project has it already.
_FOLDER = ".arena/build"
_BUILD_MS = 30 * 60 * 1000
_ALWAYS = (
    "-DBUILD_TESTING=ON",
    # CMake 4 refuses projects, and their dependencies, that ask for an older version.
    "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
    # A later compiler has more warnings, which many projects turn into errors.
    *("-DCMAKE_C_FLAGS=-w", "-DCMAKE_CXX_FLAGS=-w"),
)
_HAS_TESTS = re.compile(
    r"(?i)\b(enable_testing|add_test|\w+_(discover|add)_tests)\s*\(|include\s*\(\s*CTest\b"
)
_DOWNLOADS = re.compile(r"(?i)FetchContent|ExternalProject|CPM\w*Package|file\s*\(\s*DOWNLOAD")
_OPTION = re.compile(
    r"(?i)option\s*\(\s*(\w+)[\s)]|\bset\s*\(\s*(\w+)\s+\S+\s+CACHE\s+BOOL"
    r"|\bif\s*\(\s*(\w*(?:BUILD|ENABLE)\w*)\s*\)"
)
_TEST_WORDS = {"TEST", "TESTS", "TESTING", "UNITTEST", "UNITTESTS", "TESTSUITE", "CTEST"}
_PLAIN_WORDS = {"BUILD", "ENABLE", "WITH", "MAKE", "UNIT", "SUITE", "OPT", *_TEST_WORDS}
_OTHER_TESTS = re.compile(
    r"NO|NOT|WITHOUT|DISABLE|SKIP|USE|SYSTEM|EXTERNAL|INSTALL|FUZZ\w*|BENCH\w*|PERF\w*|CUDA|GPU"
    r"|SLOW|LONG|STRESS|NETWORK|ONLINE|COVERAGE|VALGRIND"
)
_SETS_STANDARD = r'(?i:set)\s*\(\s*CMAKE_CXX_STANDARD\s+"?'
_UNWANTED = re.compile(r"(?i)(BUILD|ENABLE|WITH)_?(BENCHMARKS?|DOCS?|DOCUMENTATION)$")


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    if not tree.has("CMakeLists.txt"):
        return []
    scripts = [path for path in tree.paths if path.endswith(("CMakeLists.txt", ".cmake"))]
    everything = "\n".join(_code(tree, path) for path in scripts)
    has_tests = bool(_HAS_TESTS.search(everything))
    if not has_tests and tree.has(*MANIFESTS):
        # It builds an extension, which the other language's setup takes care of.
        return []
    words = ["cmake", "-S", ".", "-B", _FOLDER, *_ALWAYS, *_switches(tree, scripts)]
    configure = SetupStep("Configure the project", shlex.join(words), tree.folder)
    command = shlex.join(["cmake", "--build", _FOLDER, "--parallel", "4"])
    offline = host.has("cmake") and not _DOWNLOADS.search(everything)
    if not has_tests:
        return [Recipe([configure], build(command, tree.folder), offline=offline)]
    tests = suite(f"ctest --test-dir {_FOLDER} --timeout 120", tree.folder, "ctest")
    compile_ = SetupStep("Build the project", command, tree.folder, timeout_ms=_BUILD_MS)
    flags = _later_standard(everything) if tree.date else []
    later = replace(configure, command=shlex.join([*words, *flags]))
    # The second is for a snapshot that builds only in part.
    return [
        Recipe(
            [configure, *rest],
            tests=tests,
            offline=offline,
            stricter=Recipe([later, *rest], tests=tests) if flags else None,
        )
        for rest in ([compile_], [])
    ]


def _later_standard(code: str) -> list[str]:
    """Tests of C++17 features are compiled out where a project defaults to an earlier C++."""
    if not re.search(rf"{_SETS_STANDARD}(98|11|14)\b", code):
        return []
    names = re.findall(rf"{_SETS_STANDARD}\$\{{(\w+)\}}", code)
    if re.search(r"NOT\s+(DEFINED\s+)?CMAKE_CXX_STANDARD\b|CMAKE_CXX_STANDARD\s+\S+\s+CACHE", code):
        names.append("CMAKE_CXX_STANDARD")
    return [f"-D{name}=17" for name in dict.fromkeys(names)]


def _code(tree: FileTree, path: str) -> str:
    return re.sub(r"(?m)^\s*#.*", "", tree.text(path))


def _switches(tree: FileTree, scripts: list[str]) -> Iterator[str]:
    """Of `A_TESTS` and `A_MPI_TESTS`, the one with fewer words of its own is the main switch."""
    own = [path for path in scripts if re.fullmatch(r"(?i)(cmake/|src/|tests?/)?[^/]*", path)]
    text = "\n".join(_code(tree, path) for path in own)
    if project := re.search(r"(?i)\bproject\s*\(\s*\"?(\w+)", _code(tree, "CMakeLists.txt")):
        text = text.replace("${PROJECT_NAME}", project[1])
    options = dict.fromkeys("".join(groups) for groups in _OPTION.findall(text))
    lengths = {}
    for name in options:
        words = set(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).upper().split("_"))
        is_main = words & _TEST_WORDS and not any(map(_OTHER_TESTS.fullmatch, words))
        if is_main and name != "BUILD_TESTING":
            lengths[name] = max(len(words - _PLAIN_WORDS), 1)
    yield from (f"-D{name}=ON" for name in lengths if lengths[name] == min(lengths.values()))
    yield from (
        f"-D{name}=OFF"
        for name in options
        if _UNWANTED.search(name) and not re.search(r"(?i)(^|_)NO_", name)
    )
