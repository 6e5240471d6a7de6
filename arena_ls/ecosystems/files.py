"""What a file is for, going by its path."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.registry import ECOSYSTEMS

_ALL = [ecosystem.files for ecosystem in ECOSYSTEMS]

SOURCE_SUFFIXES = tuple(suffix for files in _ALL for suffix in files.source_suffixes)
SUFFIXES_IN_DOCS = tuple(suffix for files in _ALL for suffix in files.suffixes_in_docs)
PACKAGE_STEMS = tuple(stem for files in _ALL for stem in files.package_stems)
MARKERS = tuple(name for files in _ALL for name in files.markers)
MANIFESTS = tuple(name for files in _ALL for name in files.manifests)
TEST_LISTS = tuple(name for files in _ALL for name in files.test_lists)
INSTALL_FOLDERS = tuple(name for files in _ALL for name in files.install_folders)
GENERATED = tuple(glob for files in _ALL for glob in files.generated)


def _any_of(patterns: Iterable[str]) -> str:
    return f"({'|'.join(filter(None, patterns)) or '(?!)'})"


_TEST_FOLDERS = ("test", "tests", *(name for files in _ALL for name in files.test_folders))
_TEST_FOLDER = re.compile(f"(^|/){_any_of(map(re.escape, _TEST_FOLDERS))}/")
_TEST_NAME = re.compile(f"(^|/){_any_of(files.test_names for files in _ALL)}$")
_SOURCE_FOLDER = re.compile(f"(?:^|(?<=/)){_any_of(files.source_folders for files in _ALL)}")
_AMBIGUOUS_NAME = re.compile(f"{_any_of(files.ambiguous_names for files in _ALL)}$")
_TEST_CODE = re.compile(_any_of(files.test_code for files in _ALL).encode())
_TEST_SUPPORT = re.compile(f"(^|/){_any_of(files.test_support for files in _ALL)}")
_TEST_WORD = re.compile(r"(?<![a-z])(tests?|specs?|testdata|testing)(?![a-z])|Tests?(?![a-z])")


def ecosystem_of(path: str) -> Ecosystem | None:
    return next((each for each in ECOSYSTEMS if path.endswith(each.files.source_suffixes)), None)


def is_test_file(path: str) -> bool:
    """A test, or something that lives among tests, such as a fixture or a helper."""
    if source := _SOURCE_FOLDER.search(path):
        return bool(_TEST_FOLDER.search(path[: source.start()]))
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path))


def folder_of_tests(path: str) -> str:
    """The outermost folder above it that is named for tests, if any."""
    found = _TEST_FOLDER.search(path)
    return path[: found.end() - 1] if found else ""


def lies_in_source_folder(path: str) -> bool:
    """Whether the build takes it for source, whatever its name."""
    return bool(_SOURCE_FOLDER.search(path)) and not is_test_file(path)


def supports_tests(path: str) -> bool:
    """Not a test by its path, but hidden with the tests when a commit changes it."""
    return bool(_TEST_SUPPORT.search(path))


def may_be_source(path: str) -> bool:
    """`ab_test.py` and `url-spec.js` are tests only if their content says so."""
    return not _TEST_FOLDER.search(path) and bool(_AMBIGUOUS_NAME.search(path))


def holds_tests(content: bytes) -> bool:
    return bool(_TEST_CODE.search(content))


def is_named_as_test(path: str) -> bool:
    return bool(_TEST_NAME.search(path)) and is_test_file(path)


def names_tests(glob: str) -> bool:
    """`tests/**` and `**/*.test.ts` name tests as such; `src/**` does not."""
    return not glob.startswith("!") and bool(_TEST_WORD.search(glob))


def is_dependency_file(path: str) -> bool:
    """A manifest or a lock file."""
    *folders, name = path.split("/")
    return any(
        any(folder in folders for folder in files.dependency_folders)
        or any(fnmatchcase(name, glob) for glob in files.dependency_files)
        for files in _ALL
    )
