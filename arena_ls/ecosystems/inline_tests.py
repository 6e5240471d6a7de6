"""Tests that are written inside source files, in any language that has them."""

import re
from collections.abc import Iterable

from arena_ls.ecosystems.files import SOURCE_SUFFIXES, ecosystem_of
from arena_ls.ecosystems.tools import InlineTests


def _reader(path: str) -> InlineTests | None:
    ecosystem = ecosystem_of(path)
    return ecosystem.tools().inline_tests if ecosystem else None


def may_hold_tests(path: str) -> bool:
    return _reader(path) is not None


def suffixes_with_tests() -> list[str]:
    return list(filter(may_hold_tests, SOURCE_SUFFIXES))


def tests_in(path: str, content: bytes) -> list[bytes]:
    """Each test and helper, to compare with those of another version of the file."""
    reader = _reader(path)
    return reader.find(content) if reader else []


def with_tests_of(path: str, content: bytes, other: bytes) -> bytes:
    """The source of one version of a file, with the tests of another."""
    reader = _reader(path)
    if reader is None or reader.find(content) == reader.find(other):
        return content
    return reader.join(content, other)


def likely_test_lines(path: str, heading: str, lines: Iterable[str]) -> list[str]:
    """Of a hunk's lines, which have their signs. A guess, for where whole files cost too much."""
    reader, hunk = _reader(path), [heading, *lines]
    starts = (at for at, line in enumerate(hunk) if reader and re.search(reader.sign, line))
    return hunk[max(next(starts, len(hunk)), 1) :]


def is_inline_test(test: str, path: str) -> bool:
    """Whether `with_tests_of` carries over the test with this id, which that file defines."""
    reader = _reader(path)
    return reader is not None and not reader.is_documentation(test)
