"""Reading and replacing files of a user's working tree. No link is ever followed."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from arena_ls.errors import ArenaError
from arena_ls.repository.objects import EXECUTABLE, LINK, REGULAR
from arena_ls.repository.patches.versions import FileVersion
from arena_ls.system.files import remove_tree


def read_version(tree: Path, path: str) -> FileVersion | None:
    """None unless a file or link of just this spelling is there."""
    file = _inside(tree, path)
    if any((tree / folder).is_symlink() for folder in PurePosixPath(path).parents[:-1]):
        return None
    try:
        mode = file.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if _is_spelt_otherwise(file):
        return None
    if stat.S_ISLNK(mode):
        return FileVersion(LINK, os.fsencode(os.readlink(file)))  # noqa: PTH115 - keeps `./` and `/`
    if stat.S_ISREG(mode):
        return FileVersion(EXECUTABLE if mode & stat.S_IXUSR else REGULAR, file.read_bytes())
    return None


def write_versions(tree: Path, files: Mapping[str, FileVersion | None]) -> None:
    """Replaces or deletes every file, or none.

    All is written beside the tree's files first, so that only renames are left, and they can be
    undone. If even that fails, the folder with the user's files in it stays.
    """
    staging = Path(tempfile.mkdtemp(prefix=".arena-apply-", dir=tree))
    with ExitStack() as undo:
        moved_out: set[Path] = set()
        undo.callback(_clear_away, staging, moved_out)
        places = {_inside(tree, path): version for path, version in files.items()}
        present = {tree / path for path in files if read_version(tree, path)}
        for number, (place, version) in enumerate(places.items()):
            if version:
                _stage(staging / str(number), version, place if place in present else None)
        for place in present:
            kept = staging / "before" / place.relative_to(tree)
            kept.parent.mkdir(parents=True, exist_ok=True)
            place.rename(kept)
            moved_out.add(kept)
            undo.callback(_put_back, kept, place, moved_out)
        for number, (place, version) in enumerate(places.items()):
            if version:
                _make_room(place, undo.callback)
                (staging / str(number)).rename(place)
                undo.callback(place.unlink)
        undo.pop_all()
    remove_tree(staging)
    for path in (path for path, version in files.items() if version is None):
        # Like git, leave no empty folder behind.
        with suppress(OSError):
            for folder in PurePosixPath(path).parents[:-1]:
                (tree / folder).rmdir()


def _inside(tree: Path, path: str) -> Path:
    parts = PureWindowsPath(path.lower())
    if parts.root or {"..", ".git"} & set(parts.parts) or not (tree / path).is_relative_to(tree):
        raise ArenaError(f"The patch is refused: {path} is not a file of the working tree.")
    return tree / path


def _is_spelt_otherwise(file: Path) -> bool:
    """Where case is ignored, `App.py` would pass for `app.py`, and a rename would delete both."""
    if not os.path.lexists(file.with_name(file.name.swapcase())):
        return False
    names = {entry.name for entry in file.parent.iterdir()}
    return file.name not in names and file.name.casefold() in {name.casefold() for name in names}


def _stage(file: Path, version: FileVersion, replaced: Path | None) -> None:
    if version.mode == LINK:
        file.symlink_to(os.fsdecode(version.content))
        return
    file.write_bytes(version.content)
    if replaced and not replaced.is_symlink():
        shutil.copymode(replaced, file)
    mode = stat.S_IMODE(file.stat().st_mode)
    if bool(mode & stat.S_IXUSR) != (version.mode == EXECUTABLE):
        file.chmod(mode | (mode & 0o444) >> 2 if version.mode == EXECUTABLE else mode & ~0o111)


def _make_room(place: Path, on_failure: Callable[[Callable[[], None]], object]) -> None:
    for folder in reversed(place.parents):
        if not folder.is_dir():
            folder.mkdir()
            on_failure(folder.rmdir)
    if place.is_dir():
        for folder in sorted([place, *place.rglob("*")], reverse=True):
            folder.rmdir()
            on_failure(partial(folder.mkdir, exist_ok=True))


def _clear_away(staging: Path, moved_out: set[Path]) -> None:
    if moved_out:
        raise ArenaError(
            "The patch could not be applied, and some of your files could not be put back. "
            f"They are in {staging / 'before'}."
        )
    remove_tree(staging)


def _put_back(kept: Path, place: Path, moved_out: set[Path]) -> None:
    kept.rename(place)
    moved_out.remove(kept)
