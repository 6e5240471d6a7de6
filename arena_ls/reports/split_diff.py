"""Lays a git patch out as rows, with the old text on the left and the new on the right."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile, zip_longest
from typing import Literal

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)")
_WORD = re.compile(r"\w+|\W")
_LONGEST_LINE = 600
_ROW_COST = 150
"""About how many characters of markup a row takes, besides its text."""


@dataclass(frozen=True)
class Line:
    number: int
    before: str
    changed: str = ""
    """The part that differs from the line opposite, between `before` and `after`."""
    after: str = ""
    note: str = ""


@dataclass(frozen=True)
class Row:
    kind: Literal["hunk", "same", "changed"]
    old: Line | None = None
    new: Line | None = None
    heading: str = ""


@dataclass
class FileDiff:
    path: str
    notes: list[str] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    rows: list[Row] = field(default_factory=list)
    is_cut: bool = False


def split_diff(patch: str, room: int) -> list[FileDiff]:
    """Every file with its counts, and about `room` characters of rows over all of them.

    Small files are served first, so that one lock file does not crowd out the edit that matters.
    """
    sections = re.split(r"(?:^|\n)diff --git ", patch.removesuffix("\n"))[1:]
    diffs: dict[int, FileDiff] = {}
    for place in sorted(range(len(sections)), key=lambda n: len(sections[n])):
        header, marker, body = sections[place].partition("\n@@ ")
        diff = diffs[place] = _describe(header.split("\n"))
        diff.added, diff.removed = body.count("\n+"), body.count("\n-")
        share = max(room // (len(sections) - len(diffs) + 1), min(room, 40 * _ROW_COST))
        for row in _rows(f"@@ {body}".split("\n"), share // _ROW_COST + 1) if marker else ():
            if share <= 0:
                diff.is_cut = True
                break
            sides = [line for line in (row.old, row.new) if line]
            cost = _ROW_COST + sum(len(line.before + line.changed + line.after) for line in sides)
            share, room = share - cost, room - cost
            diff.rows.append(row)
    return [diffs[place] for place in range(len(sections))]


def _describe(header: list[str]) -> FileDiff:
    names = header[0]
    diff = FileDiff(_unquoted(names[: len(names) // 2]).removeprefix("a/"))
    for line in header[1:]:
        if line.startswith(("GIT binary patch", "Binary files ")):
            diff.notes.append("binary")
            break
        if line.startswith("new file mode "):
            diff.notes.append("new link" if line.endswith("120000") else "new")
        elif line.startswith("deleted file mode "):
            diff.notes.append("deleted")
        elif line.startswith("new mode "):
            diff.notes.append(f"mode is now {line[-3:]}")
        elif line.startswith(("rename from ", "copy from ")):
            how, _, source = line.split(" ", 2)
            diff.notes.append(
                f"{'renamed' if how == 'rename' else 'copied'} from {_unquoted(source)}"
            )
        elif line.startswith(("rename to ", "copy to ")):
            diff.path = _unquoted(line.split(" ", 2)[2])
    return diff


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string of its bytes."""
    if not (len(name) > 1 and name[0] == name[-1] == '"'):
        return name
    try:
        escaped = codecs.decode(name[1:-1].encode(), "unicode_escape")
        return escaped.encode("latin-1").decode(errors="replace")
    except UnicodeError:
        return name


def _rows(lines: list[str], most: int) -> Iterator[Row]:
    """Right for the first `most` rows, which are all that the caller has room for."""
    old = new = 1
    for is_edit, group in groupby(_noted(lines), lambda line: line[0] in ("+", "-")):
        run = list(group)
        if is_edit:
            gone, come = _numbered(run, "-", old, most), _numbered(run, "+", new, most)
            old, new = old + len(gone), new + len(come)
            yield from (_changed(left, right) for left, right in zip_longest(gone, come))
            continue
        for sign, text, _ in run:
            if hunk := _HUNK.match(sign + text):
                old, new = int(hunk[1]), int(hunk[2])
                yield Row("hunk", heading=sign + text)
            elif sign == " ":
                yield Row("same", Line(old, text), Line(new, text))
                old, new = old + 1, new + 1
            elif sign:
                yield Row("hunk", heading=sign + text)


def _noted(lines: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each line's sign and text, with a note where its ending would not be seen."""
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        if line.startswith("\\"):
            continue
        note = "CRLF" if line.endswith("\r") else ""
        if following.startswith("\\"):
            note = "no newline at the end"
        if len(line) > _LONGEST_LINE:
            line, note = line[:_LONGEST_LINE], "line cut"
        yield line[:1], line[1:].removesuffix("\r"), note


def _numbered(run: list[tuple[str, str, str]], sign: str, first: int, most: int) -> list[Line]:
    own = [line for line in run if line[0] == sign][: max(1, most)]
    return [Line(number, text, note=note) for number, (_, text, note) in enumerate(own, first)]


def _changed(old: Line | None, new: Line | None) -> Row:
    """Marks the words that differ, where the two lines are mostly alike."""
    if not (old and new):
        return Row("changed", old, new)
    was, now = _WORD.findall(old.before), _WORD.findall(new.before)
    opening = _shared_start(was, now)
    closing = _shared_start(was[len(opening) :][::-1], now[len(opening) :][::-1])
    start, end = "".join(opening), "".join(reversed(closing))
    if 3 * len((start + end).strip()) < min(len(old.before.strip()), len(new.before.strip())):
        return Row("changed", old, new)
    left, right = (
        Line(line.number, start, line.before[len(start) :].removesuffix(end), end, line.note)
        for line in (old, new)
    )
    return Row("changed", left, right)


def _shared_start(first: list[str], second: list[str]) -> list[str]:
    pairs = zip(first, second, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
