"""Merging edits into a user's working tree, which may have moved on since they were made."""

import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from arena_ls.repository.git import finish_git
from arena_ls.repository.objects import LINK, ObjectStore
from arena_ls.repository.patches.user_files import read_version
from arena_ls.repository.patches.versions import FileEdit, FileVersion, with_line_ending

Conflict = Literal[
    "same-lines", "both-added", "gone", "changed-and-deleted", "not-text", "in-the-way", "no-base"
]
_MOST_COUNTED_CONFLICTS = 127
"""`git merge-file` exits with the number of conflicts, up to this."""


@dataclass(frozen=True)
class FileMerge:
    """What becomes of one file of the working tree."""

    path: str
    current: FileVersion | None
    result: FileVersion | None
    merged: bool
    """Whether the result also has changes that the user made meanwhile."""


def merge(
    store: ObjectStore, tree: Path, edits: Mapping[str, FileEdit]
) -> tuple[list[FileMerge], dict[str, Conflict]]:
    """Writes nothing. A file that already has its edit needs no step."""
    steps: list[FileMerge] = []
    conflicts: dict[str, Conflict] = {}
    deleted = {path for path, edit in edits.items() if edit.after is None}
    for path, edit in sorted(edits.items()):
        current = read_version(tree, path)
        before, after = _in_line_endings_of(current, edit)
        if after is not None and _is_blocked(tree, path, deleted):
            conflicts[path] = "in-the-way"
        elif isinstance(result := _merged(store, before, current, after), str):
            conflicts[path] = result
        elif result != current:
            merged = bool(result and after and result.content != after.content)
            steps.append(FileMerge(path, current, result, merged))
    return steps, conflicts


def _in_line_endings_of(current: FileVersion | None, edit: FileEdit) -> FileEdit:
    """A snapshot of a commit has LF where a checkout with `autocrlf` has CRLF."""
    ending, theirs = _line_ending(current), _line_ending(edit.before or edit.after)
    if not ending or not theirs or ending == theirs or current == edit.after:
        return edit
    before, after = (
        side._replace(content=with_line_ending(side.content, ending))
        if side and not side.is_binary
        else side
        for side in edit
    )
    return FileEdit(before, after)


def _line_ending(version: FileVersion | None) -> bytes | None:
    """None unless it is text in which all lines end alike."""
    if version is None or version.is_binary or not (lines := version.content.count(b"\n")):
        return None
    return {0: b"\n", lines: b"\r\n"}.get(version.content.count(b"\r\n"))


def _merged(
    store: ObjectStore,
    before: FileVersion | None,
    current: FileVersion | None,
    after: FileVersion | None,
) -> FileVersion | Conflict | None:
    if current in (before, after):
        return after
    if current is None:
        return "gone"
    # The executable bit is no reason for a conflict: Windows has none.
    if after is None:
        return None if before and before.content == current.content else "changed-and-deleted"
    if before is None:
        return current if current.content == after.content else "both-added"
    if LINK in (before.mode, current.mode, after.mode):
        return "not-text"
    mode = current.mode if before.mode == after.mode else after.mode
    if current.content in (before.content, after.content):
        return FileVersion(mode, after.content)
    if before.content == after.content:
        return FileVersion(mode, current.content)
    if any(side.is_binary for side in (before, current, after)):
        return "not-text"
    content = merged_text(store, current.content, before.content, after.content)
    return "same-lines" if content is None else FileVersion(mode, content)


def merged_text(store: ObjectStore, current: bytes, before: bytes, after: bytes) -> bytes | None:
    with tempfile.TemporaryDirectory(dir=store.folder) as folder:
        files = [Path(folder, name) for name in ("current", "before", "after")]
        for file, content in zip(files, (current, before, after), strict=True):
            file.write_bytes(content)
        process = store.start("merge-file", "--stdout", "--quiet", *map(str, files))
        output = finish_git(process, accepted=range(_MOST_COUNTED_CONFLICTS + 1))
    return None if process.returncode else output


def _is_blocked(tree: Path, path: str, deleted: Collection[str]) -> bool:
    """Whether a file or a link is where a folder must be, or a folder where the file must be."""
    for folder in reversed(PurePosixPath(path).parents[:-1]):
        place = tree / folder
        if place.is_symlink() or (place.exists() and not place.is_dir()):
            return str(folder) not in deleted
    place = tree / path
    if place.is_symlink() or not place.exists():
        return False
    if place.is_dir():
        inside = (each for each in place.rglob("*") if each.is_symlink() or not each.is_dir())
        return any(each.relative_to(tree).as_posix() not in deleted for each in inside)
    # Where case is ignored, the file may be there under another spelling.
    is_twin = any(path.casefold() == other.casefold() for other in deleted)
    return not place.is_file() or (read_version(tree, path) is None and not is_twin)
