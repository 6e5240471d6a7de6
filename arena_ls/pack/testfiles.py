"""Telling tests from other files by their paths."""

import re

_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|__snapshots__|__mocks__|testdata)/")
_TEST_NAME = re.compile(
    r"(^|/)(test_[^/]*\.py|[^/]*_tests?\.py|tests?\.py"
    r"|[^/]*[._-](test|spec)(-d)?\.[cm]?[jt]sx?|test(-[^/]*)?\.[cm]?[jt]sx?"
    r"|[^/]*_(test|spec)\.(go|rb|exs|rs)|[^/]*Tests?\.(java|kt|cs)|[^/]*\.snap)$"
)
_AMBIGUOUS_NAME = re.compile(r"(?<!\.test)(?<!\.spec)\.(py|[cm]?[jt]sx?)$")
_TEST_CODE = re.compile(
    rb"\b(def test|pytest|unittest|TestCase|node:test|vitest|jest|assert)"
    rb"|(?<![\w.])(test|it|describe|expect|expectType)[(<]"
)
_TEST_WORD = re.compile(r"(?<![a-z])(tests?|specs?|testdata|testing)(?![a-z])|Tests?(?![a-z])")


def is_test_file(path: str) -> bool:
    """A test, or something that lives among tests, such as a fixture or a helper."""
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path))


def may_be_source(path: str) -> bool:
    """`ab_test.py` and `url-spec.js` are tests only if their content says so."""
    return not _TEST_FOLDER.search(path) and bool(_AMBIGUOUS_NAME.search(path))


def holds_tests(content: bytes) -> bool:
    return bool(_TEST_CODE.search(content))


def is_named_as_test(path: str) -> bool:
    return bool(_TEST_NAME.search(path))


def names_tests(glob: str) -> bool:
    """`tests/**` and `**/*.test.ts` name tests as such; `src/**` does not."""
    return not glob.startswith("!") and bool(_TEST_WORD.search(glob))
