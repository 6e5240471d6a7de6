"""Lays a git patch out as rows, with the old text on the left and the new on the right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile, zip_longest
from typing import Literal

from unidiff.patch import Hunk

from arena_ls.repository.objects import LINK
from arena_ls.repository.patches.diffs import FilePatch, read_diff, readable_path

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
class DiffRow:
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
    rows: list[DiffRow] = field(default_factory=list)
    is_cut: bool = False


def split_diff(patch: str, room: int) -> list[FileDiff]:
    """Every file with its counts, and about `room` characters of rows over all of them.

    Small files are served first, so that one lock file does not crowd out the edit that matters.
    """
    files = read_diff(patch)
    diffs: dict[int, FileDiff] = {}
    sizes = [sum(len(line.value) for hunk in file.hunks for line in hunk) for file in files]
    for place in sorted(range(len(files)), key=sizes.__getitem__):
        file = files[place]
        diff = diffs[place] = FileDiff(
            readable_path(file.path), file_notes(file), len(file.lines("+")), len(file.lines("-"))
        )
        share = max(room // (len(files) - len(diffs) + 1), min(room, 40 * _ROW_COST))
        most = share // _ROW_COST + 1
        for row in (row for hunk in file.hunks for row in _rows(hunk, most)):
            if share <= 0:
                diff.is_cut = True
                break
            sides = [line for line in (row.old, row.new) if line]
            cost = _ROW_COST + sum(len(line.before + line.changed + line.after) for line in sides)
            share, room = share - cost, room - cost
            diff.rows.append(row)
    return [diffs[place] for place in range(len(files))]


def file_notes(file: FilePatch) -> list[str]:
    """What happens to a file, beside its lines."""
    notes = []
    if file.added:
        notes.append("new link" if file.new_mode == LINK else "new")
    elif file.deleted:
        notes.append("deleted")
    elif file.new_mode and file.new_mode != file.old_mode:
        notes.append(f"mode is now {file.new_mode[-3:]}")
    if file.moved:
        how = "renamed" if file.moved == "rename" else "copied"
        notes.append(f"{how} from {readable_path(file.old or '')}")
    if file.is_binary:
        notes.append("binary")
    if file.damage:
        notes.append("cut short or damaged, so its lines are not shown")
    return notes


def hunk_heading(hunk: Hunk) -> str:
    old, new = (
        f"{start}" if length == 1 else f"{start},{length}"
        for start, length in (
            (hunk.source_start, hunk.source_length),
            (hunk.target_start, hunk.target_length),
        )
    )
    return f"@@ -{old} +{new} @@ {hunk.section_header}".rstrip()[:_LONGEST_LINE]


def _rows(hunk: Hunk, most: int) -> Iterator[DiffRow]:
    """Only the first `most` rows are accurate: the caller has no room for more."""
    yield DiffRow("hunk", heading=hunk_heading(hunk))
    old, new = hunk.source_start, hunk.target_start
    for is_edit, group in groupby(_noted(hunk), lambda line: line[0] != " "):
        run = list(group)
        if is_edit:
            gone, come = _numbered(run, "-", old, most), _numbered(run, "+", new, most)
            old, new = old + len(gone), new + len(come)
            yield from (_changed(left, right) for left, right in zip_longest(gone, come))
            continue
        for _, text, _ in run:
            yield DiffRow("same", Line(old, text), Line(new, text))
            old, new = old + 1, new + 1


def _noted(hunk: Hunk) -> Iterator[tuple[str, str, str]]:
    """Each line's sign and text, with a note where its ending would not be seen."""
    for line, following in zip_longest(hunk, hunk[1:]):
        if line.line_type not in ("+", "-", " "):
            continue
        text = line.value.removesuffix("\n")
        note = "CRLF" if text.endswith("\r") else ""
        if following and following.line_type == "\\":
            note = "no newline at the end"
        if len(text) >= _LONGEST_LINE:
            text, note = text[: _LONGEST_LINE - 1], "line cut"
        yield line.line_type, text.removesuffix("\r"), note


def _numbered(run: list[tuple[str, str, str]], sign: str, first: int, most: int) -> list[Line]:
    own = [line for line in run if line[0] == sign][: max(1, most)]
    return [Line(number, text, note=note) for number, (_, text, note) in enumerate(own, first)]


def _changed(old: Line | None, new: Line | None) -> DiffRow:
    """Marks the words that differ, where the two lines are mostly alike."""
    if not (old and new):
        return DiffRow("changed", old, new)
    was, now = _WORD.findall(old.before), _WORD.findall(new.before)
    opening = _shared_start(was, now)
    closing = _shared_start(was[len(opening) :][::-1], now[len(opening) :][::-1])
    start, end = "".join(opening), "".join(reversed(closing))
    if 3 * len((start + end).strip()) < min(len(old.before.strip()), len(new.before.strip())):
        return DiffRow("changed", old, new)
    left, right = (
        Line(line.number, start, line.before[len(start) :].removesuffix(end), end, line.note)
        for line in (old, new)
    )
    return DiffRow("changed", left, right)


def _shared_start(first: list[str], second: list[str]) -> list[str]:
    pairs = zip(first, second, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
