"""Both versions of each file in a stored patch, which itself holds only the changed lines."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena_ls.repository.git import GitError, read_git
from arena_ls.repository.objects import REGULAR, Blob, ObjectStore
from arena_ls.repository.patches.diffs import FilePatch, changes_in, part_for
from arena_ls.repository.patches.edits import PatchError, git_apply
from arena_ls.text.decoding import exact_bytes


class FileVersion(NamedTuple):
    mode: str
    content: bytes

    @property
    def blob(self) -> Blob:
        stored = b"blob %d\0%s" % (len(self.content), self.content)
        return Blob(self.mode, hashlib.sha1(stored, usedforsecurity=False).hexdigest())

    @property
    def is_binary(self) -> bool:
        return b"\0" in self.content


class FileEdit(NamedTuple):
    """None stands for no file."""

    before: FileVersion | None
    after: FileVersion | None


def exact_edits(
    store: ObjectStore, patch: str, guesses: Callable[[FilePatch], Iterable[bytes]]
) -> dict[str, FileEdit]:
    """The edits of those files whose first version is among the guesses, going by its hash."""
    before: dict[str, FileVersion] = {}
    known: dict[str, FilePatch] = {}
    for file in changes_in(patch):
        if file.added:
            known[file.path] = file
        elif first := _first_version(file, guesses(file)):
            known[file.path], before[file.path] = file, first
    after = _patched(store, before, part_for(patch, known))
    for path, file in known.items():
        if (last := after.get(path)) and not last.blob.oid.startswith(file.new_oid or ""):
            raise PatchError(f"its lines for {path} are not those that were stored")
    return {path: FileEdit(before.get(path), after.get(path)) for path in known}


def edit_by_context(
    store: ObjectStore, patch: str, path: str, current: FileVersion
) -> FileEdit | None:
    """Without the first version, a file's hunks may still fit it, or be in it already."""
    part = part_for(patch, [path])
    with suppress(PatchError):
        # First, since a hunk that only adds lines can fit a second time.
        return FileEdit(_patched(store, {path: current}, part, "--reverse").get(path), current)
    with suppress(PatchError):
        return FileEdit(current, _patched(store, {path: current}, part).get(path))
    return None


def in_history(file: FilePatch, store: ObjectStore, tree: Path, commit: str) -> Iterator[bytes]:
    """Candidates for a file's first version, from the snapshot and the user's commits."""
    names = [file.old_oid] if file.old_oid else []
    for name in names:
        with suppress(GitError):
            yield store.git("cat-file", "blob", name)
    for name in (*names, f"{commit}:./{file.path}"):
        with suppress(GitError):
            yield read_git(tree, "cat-file", "blob", name)


def with_line_ending(content: bytes, ending: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\n", ending)


def _first_version(file: FilePatch, guesses: Iterable[bytes]) -> FileVersion | None:
    for guess in guesses:
        for content in (guess, *(with_line_ending(guess, end) for end in (b"\n", b"\r\n"))):
            version = FileVersion(file.old_mode or REGULAR, content)
            # A change of mode alone has no hash, and suits any content.
            if version.blob.oid.startswith(file.old_oid or ""):
                return version
    return None


def _patched(
    store: ObjectStore, files: Mapping[str, FileVersion], patch: str, *flags: str
) -> dict[str, FileVersion]:
    blobs = {path: store.put(file.content, file.mode) for path, file in files.items()}
    edited = {**blobs, **(git_apply(store, blobs, exact_bytes(patch), *flags) if patch else {})}
    kept = {path: blob for path, blob in edited.items() if blob}
    contents = store.read_many(list(kept.values()), limit=1 << 62)
    return {path: FileVersion(blob.mode, contents[blob]) for path, blob in kept.items()}
