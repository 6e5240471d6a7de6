"""Files that are partly the agent's: source with tests or examples in it, and build files."""

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.inline_tests import may_hold_tests, with_tests_of
from arena_ls.ecosystems.roles.build_files import is_build_file, with_test_settings_of
from arena_ls.ecosystems.roles.doctests import may_hold_doctests, with_doctests_of


def may_be_shared(path: str) -> bool:
    return may_hold_tests(path) or may_hold_doctests(path) or is_build_file(path)


def can_lend_tests(path: str) -> bool:
    """Whether `testsOnly` takes a part of it. A file that is all tests is taken whole."""
    return may_hold_tests(path) or (may_be_shared(path) and not is_test_file(path))


def joined(
    path: str, content: bytes, other: bytes, *, tests: bool = True, doctests: bool = True
) -> bytes:
    """One version of a file, with these parts of another. Test settings count as tests."""
    if tests:
        content = with_test_settings_of(path, with_tests_of(path, content, other), other)
    return with_doctests_of(path, content, other) if doctests else content
