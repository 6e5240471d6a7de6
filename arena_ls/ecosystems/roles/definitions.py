"""The tests that a file's text defines, whether or not a runner collects them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from arena_ls.ecosystems.files import ecosystem_of, is_test_file, may_be_source
from arena_ls.ecosystems.inline_tests import may_hold_tests
from arena_ls.text.decoding import decode


class Definition(NamedTuple):
    title: str
    text: str
    """With the lines just above it, where its decorators are."""


def defined_tests(path: str, content: bytes) -> list[Definition]:
    """Only those whose title is spelled out."""
    ecosystem = ecosystem_of(path)
    if ecosystem is None or not (pattern := ecosystem.files.test_definition):
        return []
    text = decode(content).replace("\r\n", "\n")
    return [
        Definition(found["title"], _block(text, found.start("title")))
        for found in re.finditer(pattern, text, re.MULTILINE)
    ]


def changed_tests(path: str, old: bytes, new: bytes) -> list[Definition]:
    """Those of the new version that the old one lacks, or has with another text."""
    known = set(defined_tests(path, old))
    return [each for each in defined_tests(path, new) if each not in known]


def files_of_tests(reported: Mapping[str, str], read: Callable[[str], bytes]) -> set[str]:
    """Given each test's file, those that are test files.

    A report also names source: for an example or a test inside it, or an error that lies there.
    """
    tests = defaultdict(list)
    for test, file in reported.items():
        if file and file != test:
            tests[file].append(test.removeprefix(file))
    return {
        file
        for file, names in tests.items()
        if not may_hold_tests(file)
        if (is_test_file(file) and not may_be_source(file)) or _defines(file, read(file), names)
    }


def _defines(path: str, content: bytes, tests: Sequence[str]) -> bool:
    titles = [each.title for each in defined_tests(path, content)]
    # A doctest is named after its function, as in `filters.test_odd`.
    return any(has_title(test, t) and not test.endswith(f".{t}") for t in titles for test in tests)


def has_title(test: str, title: str) -> bool:
    """Whether the test with this id, or one case of it, can be the one with that title."""
    return f" {_words(title)} " in f" {_words(test)} "


def _words(text: str) -> str:
    # Reports escape punctuation, each in its own way.
    return " ".join(re.findall(r"\w+", text))


def _block(text: str, at: int) -> str:
    start = text.rfind("\n", 0, at) + 1
    first, *rest = text[start:].split("\n")
    depth = _indent(first)
    above = list(_decorators(text[:start].split("\n")[:-1], depth))
    return "\n".join([*reversed(above), first, *_body(rest, depth)]).rstrip()


def _decorators(lines: list[str], depth: int) -> Iterator[str]:
    pending: list[str] = []
    for line in reversed(lines):
        is_level = _indent(line) == depth
        if is_level and line.lstrip().startswith(("@", "#[")):
            yield from (*pending, line)
            pending = []
        elif _indent(line) > depth or (is_level and line.lstrip().startswith((")", "]"))):
            pending.append(line)
        else:
            return


def _body(lines: list[str], depth: int) -> Iterator[str]:
    for line in lines:
        is_bracket = _indent(line) == depth and line.lstrip().startswith(tuple("{}])"))
        if line.strip() and _indent(line) <= depth and not is_bracket:
            return
        yield line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
