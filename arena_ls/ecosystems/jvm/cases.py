"""Test ids, which are `module::class::method` under both Maven and Gradle."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.jvm.definition import SOURCE_SUFFIXES
from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, TestStatus
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.text.phrases import first_line

_WHOLE_CLASS = ("", "initializationError", "classMethod", "executionError")
"""The names under which a class that cannot start or finish is reported."""
_IDENTITY = re.compile(r"(?<=[\w;\]])@[0-9a-f]{5,8}\b|(?<=\$\$Lambda)[$/][\w/.]+")
"""The part of an object's default text that differs from run to run."""
_COMPILER_ERROR = re.compile(
    r"^(?:e: )?(.+?\.(?:java|kt|groovy|scala)): ?[\[(]?(\d{1,9})[\d,: ]*[\])]?:? *(?:error: )?(.*)",
    re.MULTILINE,
)
_SOURCE_ROOT = re.compile(r"(?:^|/)src/[^/]+/(?:java|kotlin|groovy|scala)[^/]*/(.+)\.\w+$")


class JvmTest(NamedTuple):
    module: str
    """Its folder, from the workspace root, which is `.`."""
    class_name: str = ""
    title: str = ""

    @property
    def method(self) -> str:
        """The title, less its parameters."""
        return re.split(r"[(\[{]", self.title)[0].strip()

    def is_in(self, other: "JvmTest") -> bool:
        """Whether a filter for the other's method, or its class, takes this too, in any module."""
        if other.method:
            return (self.class_name, self.method) == (other.class_name, other.method)
        return f"{self.class_name}$".startswith(f"{other.class_name}$")


def parse_id(test: str) -> JvmTest:
    return JvmTest(*test.split(SEPARATOR, 2))


def skippable(tests: Iterable[str]) -> list[JvmTest]:
    """Those that a filter can name: no module, and no test known only by a phrase."""
    return [
        test
        for test in map(parse_id, tests)
        if re.fullmatch(r"[\w.$]+", test.class_name)
        and (not test.title or re.fullmatch(r"[\w$][\w$ -]*", test.method))
    ]


def lost_with(skipped: list[JvmTest], known: Iterable[str]) -> set[str]:
    tests = {name: parse_id(name) for name in known}
    return {name for name, test in tests.items() if any(map(test.is_in, skipped))}


def classes_in(files: Iterable[str]) -> list[str]:
    """Their full names, or their simple names outside the usual layout."""
    return sorted(
        {
            found[1].replace("/", ".")
            if (found := _SOURCE_ROOT.search(file))
            else posixpath.splitext(posixpath.basename(file))[0]
            for file in files
            if file.endswith(SOURCE_SUFFIXES)
        }
    )


class ClassFiles:
    """Reports name classes, so their files are looked up in the workspace."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if path.endswith(SOURCE_SUFFIXES):
                self._by_stem[posixpath.splitext(posixpath.basename(path))[0]].append(path)

    def of(self, test: JvmTest) -> str | None:
        package, _, stem = test.class_name.partition("$")[0].rpartition(".")
        folder = f"/{package.replace('.', '/')}" if package else ""
        inside = "" if test.module == "." else f"{test.module}/"
        # Without a file, a test that vanishes is always missed; a wrong file could excuse it.
        candidates = [path for path in self._by_stem.get(stem, ()) if is_test_file(path)]
        return min(
            (path for path in candidates if path.startswith(inside)),
            key=lambda path: (not f"/{posixpath.dirname(path)}".endswith(folder), len(path)),
            default=None,
        )


def case_of(
    test: JvmTest, status: TestStatus, files: ClassFiles, message: str = "", trace: str = ""
) -> Case:
    module, owner, title = test
    title = "" if title in (*_WHOLE_CLASS, owner) else _IDENTITY.sub("", title).removesuffix("()")
    name = SEPARATOR.join(filter(None, (module, owner, title)))
    names = (*(f"{owner}{sign}{title}" for sign in (".", "#", SEPARATOR)), title) if title else ()
    file = files.of(test)
    frame = file and re.search(rf"\({re.escape(posixpath.basename(file))}:(\d{{1,9}})\)", trace)
    line = int(frame[1]) if frame else None
    return Case(name, status, names, file, line, first_line(message or trace), trace)


def failed_module(module: str, output: str, paths: ReportPaths) -> Case:
    """Stands for the tests of a module that did not compile, or whose test process died."""
    for error in _COMPILER_ERROR.finditer(output[:20_000]):
        if (file := paths.path(error[1])) and paths.files.is_file(file):
            return Case(module, "failed", (), file, int(error[2]), error[3].strip(), output)
    return Case(module, "failed", message=first_line(output), detail=output)
