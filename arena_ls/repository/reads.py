"""Which files of a fresh checkout its setup read, going by their access times."""

import os
import posixpath
import stat
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_ls.ecosystems.files import is_dependency_file, is_test_file
from arena_ls.repository.objects import LINK, Files
from arena_ls.system.files import records_reads


@dataclass(frozen=True)
class Unread:
    """What setup's result cannot depend on. Empty where that could not be observed."""

    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    """Those that it neither listed nor wrote in."""

    def covers(self, old: Files, new: Files) -> bool:
        """Whether setup would have done the same on the new snapshot as on the old."""
        changed = [path for path in old.keys() | new.keys() if old.get(path) != new.get(path)]
        return not changed or (
            all(self._covers_change(path, old, new) for path in changed)
            and _folders_of(old) == _folders_of(new)
        )

    def _covers_change(self, path: str, old: Files, new: Files) -> bool:
        if is_dependency_file(path) or posixpath.basename(path).startswith("."):
            return False
        if path in old and (path not in self.files or old[path].mode == LINK):
            return False
        if path in old and path in new:
            return old[path].mode == new[path].mode
        # Asking whether a file exists leaves no trace, and a build may ask that of any source.
        return is_test_file(path) and posixpath.dirname(path) in self.folders


class ReadWatch:
    """Start it just before setup, and end it before anything else looks at the workspace."""

    def __init__(self, root: Path, files: Files, spare_file: Path) -> None:
        self._root = root
        self._works = records_reads(spare_file) and _records_listings(spare_file.parent)
        self._files, self._folders = files, _folders_of(files)
        git = root / ".git"
        self._history = [git / "index", *git.glob("refs/*/*"), *git.glob("objects/pack/*")]
        # We have read these ourselves, and only the first read after a write is sure to show.
        for path in (*self._history, *(root / folder for folder in self._folders)):
            os.utime(path, ns=(0, path.stat().st_mtime_ns))
        self._modified = {folder: (root / folder).stat().st_mtime_ns for folder in self._folders}
        self._stamps = {path: _times(root / path) for path in files} if self._works else {}

    def end(self) -> Unread:
        # Through git, setup may have learnt of any file.
        if not self._works or not all(map(_is_unvisited, self._history)):
            return Unread()
        return Unread(
            frozenset(
                path
                for path, times in self._stamps.items()
                if times and times[0] <= times[1] and times == _times(self._root / path)
            ),
            frozenset(
                folder
                for folder, modified in self._modified.items()
                if _is_unvisited(place := self._root / folder)
                and place.lstat().st_mtime_ns == modified
            ),
        )


def _records_listings(folder: Path) -> bool:
    """A file system can be mounted so that it notes only the reading of files."""
    os.utime(folder, ns=(0, folder.stat().st_mtime_ns))
    list(folder.iterdir())
    return not _is_unvisited(folder)


def _times(file: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = file.lstat()
        if stat.S_ISREG(status.st_mode):
            return status.st_atime_ns, status.st_mtime_ns, status.st_ctime_ns
    return None


def _is_unvisited(path: Path) -> bool:
    with suppress(OSError):
        return path.lstat().st_atime_ns == 0
    return False


def _folders_of(files: Collection[str]) -> set[str]:
    """Those that hold a file themselves."""
    return set(map(posixpath.dirname, files))
