"""Which of the files that setup made come from which sources, going by their paths."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import translate
from typing import NamedTuple

from arena_ls.ecosystems.commands.calls import tool_name
from arena_ls.ecosystems.files import GENERATED, INSTALL_FOLDERS


class Compilation(NamedTuple):
    """Each pattern is a regex for the end of a path."""

    sources: str
    outputs: str
    makes_programs: bool = False
    """Whether an executable file of any name counts as an output."""
    installs: bool = False
    """Whether its outputs may lie among the installed dependencies."""
    takes_tests: bool = True
    """False if the test runner usually reads such tests as they are."""


_NATIVE = (
    r"\.([ch](c|h|pp|xx|\+\+)?|[CS]|in[cl]|[it]pp|mm?|cuh?|s|asm|[fF](90|95)?|rs|zig|[ly]|i)(\.in)?"
    r"|\.(pyx|pxd|pxi)(\.in|\.tp)?|\.(cmake|mk|gypi?)|(^|/)(CMakeLists\.txt|meson\.build|Makefile)"
)
COMPILATIONS = (
    Compilation(_NATIVE, r"(\.(cpython|abi3|pypy)[^/]*\.so|\.pyd)", installs=True),
    Compilation(_NATIVE, r"\.(o|obj|a|lib|rlib|so[.\d]*|dylib|dll|exe|node|wasm)", True),
    Compilation(r"\.go", r"\.(exe|so|wasm)", makes_programs=True, takes_tests=False),
    Compilation(r"\.(java|kt|scala|groovy)", r"\.(class|jar)"),
    Compilation(r"\.(cs|fs)", r"\.(dll|exe)"),
    Compilation(
        r"\.([cm]?[jt]sx?|vue|svelte|coffee)|(^|/)tsconfig[^/]*\.json",
        r"\.([cm]?js|d\.[cm]?ts|tsbuildinfo)",
        takes_tests=False,
    ),
)

_OWN_BUILD_FOLDERS = {
    **dict.fromkeys(("cargo", "mvn", "mvnw", "sbt"), ("target",)),
    **dict.fromkeys(("gradle", "gradlew"), ("build",)),
    "dotnet": ("bin", "obj"),
}
_INSTALLED = re.compile(
    rf"(^|/)({'|'.join(map(re.escape, INSTALL_FOLDERS))}|site-packages|\.yarn|\.gradle|\.husky)/"
    r"|^\.arena/installed/|(^|/)\.pnp\."
)
_GENERATED = re.compile("|".join(map(translate, GENERATED)))


def is_installed(path: str) -> bool:
    """Whether it lies where dependencies are put."""
    return bool(_INSTALLED.search(path))


def is_litter(path: str) -> bool:
    """Whether it is a cache, which its tool renews unasked."""
    return any(map(_GENERATED.match, path.split("/")))


def has_ending(pattern: str, path: str) -> bool:
    return bool(re.search(f"(?:{pattern})$", path))


def stem_of(path: str) -> str:
    """The same for `a.proto`, `a_pb2.py` and `a.pb.go`, and for `a.test.ts` and `a.test.js`."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return re.sub(r"(_pb2?|\.(pb|abi3|(cpython-|cp|pypy)\d.*))$", "", stem)


def built_by_judges(made: Collection[str], commands: Iterable[Sequence[str]]) -> set[str]:
    """The files that one of these commands brings up to date before it uses them."""
    programs = {tool_name(argv[0]) for argv in commands if argv}
    folders = {name for program in programs for name in _OWN_BUILD_FOLDERS.get(program, ())}
    return {
        path
        for path in made
        if folders and not is_installed(path) and not folders.isdisjoint(path.split("/")[:-1])
    }
