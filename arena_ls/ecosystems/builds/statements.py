"""A build file as a tree of statements, of which some decide what tests run and how."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

_BOM = "\xef\xbb\xbf"


@dataclass(frozen=True)
class Statement:
    text: str
    """With the space and comments before it. Of a block, only what precedes its children."""
    key: str
    """Equal for the same statement in two versions of a file."""
    kind: Literal["source", "test", "needed"] = "source"
    """A patch may add or change one that the tests merely need, but not remove it."""
    children: Sequence["Statement"] = ()
    tail: str = ""
    subject: str = ""
    """The target or variable that it is about, if its children are only words."""
    shapes_block: bool = False
    """Whether its block would mean something else without it, as without its `else`."""

    @property
    def whole(self) -> str:
        return "".join([self.text, *(child.whole for child in self.children), self.tail])

    def walk(self) -> Iterator["Statement"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def concerns_tests(self) -> bool:
        return any(each.kind != "source" for each in self.walk())


Parser = Callable[[str], Statement | None]
"""Gives the file as one block, or None if it is malformed."""


def settings_in(parse: Parser, content: bytes) -> list[bytes]:
    file = _parsed(parse, content)
    found = (each.key for each in file.walk() if each.kind != "source") if file else ()
    return [key.encode("latin-1") for key in found]


def with_settings_of(parse: Parser, content: bytes, other: bytes) -> bytes:
    """A file that a patch broke is its own failure, and stays as it is."""
    ours, theirs = _parsed(parse, content), _parsed(parse, other)
    if ours is None or theirs is None:
        return content
    subjects = {each.subject for each in theirs.walk() if each.subject}
    joined = _joined(ours, theirs.children, subjects)
    return content if joined == ours.whole else joined.encode("latin-1")


def _parsed(parse: Parser, content: bytes) -> Statement | None:
    # Latin-1 gives every byte back as it was, whatever the real encoding is.
    try:
        return parse(content.decode("latin-1").removeprefix(_BOM))
    except RecursionError:
        return None


def _joined(block: Statement, others: Sequence[Statement], subjects: Collection[str]) -> str:
    """What the block lacks goes before the statement that it preceded."""
    ours, theirs = dict(_numbered(block.children)), dict(_numbered(others))
    before: dict[tuple[str, int], str] = {}
    waiting = ""
    for key, each in theirs.items():
        if key in ours:
            before[key], waiting = waiting, ""
        elif each.concerns_tests:
            waiting += _on_new_line(_tests_alone(each))
    parts = [block.text]
    for key, each in ours.items():
        other = theirs.get(key)
        if other is None and each.kind == "test" and each.subject not in subjects:
            continue
        if other and other.subject and not other.concerns_tests:
            text = each.whole
        else:
            text = _joined(each, other.children if other else (), subjects)
        parts += [before[key], _on_new_line(text)] if before.get(key) else [text]
    return "".join([*parts, waiting, block.tail])


def _tests_alone(statement: Statement) -> str:
    if statement.kind != "source" or statement.subject or statement.shapes_block:
        return statement.whole
    kept = (each for each in statement.children if each.concerns_tests or each.shapes_block)
    return "".join([statement.text, *map(_tests_alone, kept), statement.tail])


def _on_new_line(text: str) -> str:
    return text if text.lstrip(" \t\r").startswith("\n") else f"\n{text}"


def _numbered(statements: Sequence[Statement]) -> Iterator[tuple[tuple[str, int], Statement]]:
    seen: Counter[str] = Counter()
    for each in statements:
        seen[each.key] += 1
        yield (each.key, seen[each.key]), each
