"""The forms in which an agent answers, and what its edits do to the files."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field, StringConstraints

from arena_ls.errors import ArenaError
from arena_ls.results.records.evidence import Record
from arena_ls.text.phrases import shortened

MOST_TESTS, MOST_WRONG_SOLUTIONS = 10, 6

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_OUT_OF_BOUNDS = {"..", ".git", ".arena"}


class UnfitDraftError(ArenaError):
    """A check that a draft does not pass."""


class PromptAnswer(Record):
    prompt: _Words
    title: str | None = None


class Replacement(Record):
    path: str
    old: str = ""
    """Without it, `new` goes at the end of the file, which need not exist."""
    new: str


class DraftedChange(Record):
    """A test, or a wrong solution."""

    name: _Words
    edits: list[Replacement] = Field(min_length=1)
    rejects: list[str] = []
    """For a test: the wrong answers to try first."""


class TestsAnswer(Record):
    tests: list[DraftedChange]
    wrong_solutions: list[DraftedChange] = []


def applied(edits: Iterable[Replacement], read: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """The new content of each file that changes. `read` gives None for a file that is not there."""
    contents: dict[str, bytes] = {}
    for edit in edits:
        path = _inside(edit.path)
        contents[path] = _replaced(edit, contents[path] if path in contents else read(path))
    return {path: content for path, content in contents.items() if content != read(path)}


def only_adds(edit: Replacement) -> bool:
    """Whether every word and sign of the old text is still there, in its order."""
    old, new = (iter(re.findall(r"\w+|\S", text)) for text in (edit.old, edit.new))
    return all(token in new for token in old)


def _inside(name: str) -> str:
    path = PurePosixPath(name)
    is_plain = name.isprintable() and not re.search(r"[\\:]", name) and len(name.encode()) < 256
    parts = {part.casefold() for part in path.parts}
    if not is_plain or not parts or path.is_absolute() or parts & _OUT_OF_BOUNDS:
        raise UnfitDraftError(f"{shortened(name, 80)!r} is not a path inside the repository.")
    return path.as_posix()


def _replaced(edit: Replacement, content: bytes | None) -> bytes:
    ending = b"\r\n" if b"\r\n" in (content or b"") else b"\n"
    old, new = (
        text.replace("\r\n", "\n").encode().replace(b"\n", ending) for text in (edit.old, edit.new)
    )
    if not old:
        is_open = content and not content.endswith(b"\n")
        return (content or b"") + (ending if is_open else b"") + new
    if content is None:
        raise UnfitDraftError(f"There is no file {edit.path}.")
    if (count := content.count(old)) != 1:
        raise UnfitDraftError(f"The text to replace is in {edit.path} {count} times, not once.")
    return content.replace(old, new)
