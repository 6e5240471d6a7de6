"""From edits to a patch file, and back."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.workspace.git import GitError, finish_git, split_names
from arena_ls.workspace.objects import Blob, Edits, Files, ObjectStore


class PatchError(ArenaError):
    """A patch does not apply."""


def edits_between(before: Files, after: Files) -> dict[str, Blob | None]:
    paths = sorted(before.keys() | after.keys())
    return {path: after.get(path) for path in paths if before.get(path) != after.get(path)}


def among(files: Edits, paths: Iterable[str]) -> dict[str, Blob]:
    """Those of the paths that have content."""
    return {path: blob for path in paths if (blob := files.get(path))}


def write_patch(store: ObjectStore, files: Files, edits: Edits, patch: Path) -> None:
    with patch.open("wb") as output:
        if not edits:
            return
        before = store.tree(among(files, edits))
        with store.index(among(edits, edits)) as index:
            diff = ("diff-index", "--cached", "--patch", "--binary", "--no-renames", before)
            finish_git(store.start(*diff, index=index, stdout=output))


def read_patch(store: ObjectStore, files: Files, patch: Path) -> dict[str, Blob | None]:
    """The edits that a patch makes to these files."""
    if patch.stat().st_size == 0:
        return {}
    apply = ("apply", "--cached", "--whitespace=nowarn", str(patch))
    try:
        before = among(files, _named_paths(store, patch))
        with store.index(before) as index:
            try:
                store.git(*apply, index=index)
            except GitError:
                # A patch with LF line ends is still meant for a checkout with CRLF.
                store.git(*apply, "--ignore-whitespace", index=index)
            return edits_between(before, store.indexed(index))
    except GitError as error:
        raise PatchError(re.sub(r"(?m)^(error|fatal): ", "", error.cause)) from None


def as_git_wrote_it(patch: bytes) -> bytes:
    """Undoes what an editor or PowerShell's `>` does to a saved patch."""
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        patch = patch.decode("utf-16", errors="replace").encode()
    patch = patch.removeprefix(codecs.BOM_UTF8)
    if re.search(rb"(?m)^\+\+\+ .*\r$", patch):
        patch = patch.replace(b"\r\n", b"\n")
    return patch if patch.endswith(b"\n") or not patch else patch + b"\n"


def _named_paths(store: ObjectStore, patch: Path) -> set[str]:
    # Only the reversed patch names the source of a rename.
    listing = store.git("apply", "--numstat", "-z", str(patch))
    listing += store.git("apply", "--numstat", "-z", "--reverse", str(patch))
    return {entry.split("\t", 2)[-1] for entry in split_names(listing)}
