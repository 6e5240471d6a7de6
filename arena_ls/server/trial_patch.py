"""A trial's patch: what it touches, and what it would make of the user's working tree."""

import hashlib
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.results.store import opened_files_folder
from arena_ls.workspace.git import GitError, finish_git, split_names, start_git
from arena_ls.workspace.platform import remove_tree


@dataclass(frozen=True)
class Change:
    path: str
    added: bool
    deleted: bool


@dataclass(frozen=True)
class Preview:
    changes: list[Change]
    folder: Path
    """Holds the touched files as they would be."""
    digest: str


def changes_of(patch: Path) -> list[Change]:
    if not patch.is_file() or patch.stat().st_size == 0:
        return []
    listing = split_names(_git_apply(patch.parent, patch, "--numstat", "-z"))
    headers = re.findall(rb"(?m)^diff --git .*\n(new|deleted)?", patch.read_bytes())
    if len(headers) != len(listing):
        raise ArenaError(f"The patch {patch} is damaged.")
    changes: dict[str, Change] = {}
    for entry, header in zip(listing, headers, strict=True):
        path = entry.split("\t", 2)[-1]
        # A file that became a link is listed twice, as deleted and then as new.
        once = path not in changes
        changes[path] = Change(path, once and header == b"new", once and header == b"deleted")
    return list(changes.values())


def preview(patch: Path, tree: Path) -> Preview:
    """Applies the patch to copies of the files that it touches."""
    changes = changes_of(patch)
    if not changes:
        raise ArenaError("This trial changed nothing, or its patch was removed by `arena clean`.")
    digest = _digest(patch, tree, changes)
    previews = opened_files_folder() / "previews"
    previews.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=previews))
    for change in changes:
        if _exists(tree / change.path):
            (folder / change.path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tree / change.path, folder / change.path, follow_symlinks=False)
    try:
        _apply(folder, patch)
    except ArenaError:
        remove_tree(folder)
        raise
    return Preview(changes, folder, digest)


def apply(patch: Path, tree: Path, digest: str) -> list[Change]:
    """Changes every file or none, and only if they still are as the preview saw them."""
    changes = changes_of(patch)
    if _digest(patch, tree, changes) != digest:
        raise ArenaError("Nothing was changed: the files differ from the preview. Preview again.")
    _apply(tree, patch)
    return changes


def _digest(patch: Path, tree: Path, changes: list[Change]) -> str:
    digest = hashlib.sha256(patch.read_bytes())
    for change in changes:
        file = tree / change.path
        if ".." in file.parts or not file.parent.resolve().is_relative_to(tree.resolve()):
            raise ArenaError(f"The patch is refused: {change.path} is outside {tree}.")
        if file.is_symlink():
            digest.update(os.fsencode(file.readlink()))
        elif file.is_file():
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        digest.update(b"\0")
    return digest.hexdigest()


def _exists(file: Path) -> bool:
    return file.is_symlink() or file.is_file()


def _apply(folder: Path, patch: Path) -> None:
    try:
        _git_apply(folder, patch, "--whitespace=nowarn")
    except GitError as error:
        cause = re.sub(r"(?m)^(error|fatal): ", "", error.cause).splitlines()[-1]
        raise ArenaError(
            f"The patch does not fit the working tree ({cause}). The files have changed since "
            f"the run's snapshot, or already have this change. The patch is {patch}."
        ) from None


def _git_apply(folder: Path, patch: Path, *flags: str) -> bytes:
    # Outside any repository, git runs no filter and takes paths from the folder itself.
    return finish_git(start_git(["apply", *flags, str(patch)], folder, {"GIT_DIR": os.devnull}))
