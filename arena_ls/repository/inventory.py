"""Notices every change to a folder, ignored files and `.git` included, without reading files."""

import os
import stat
import time
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.system.files import change_stamp


class FileStatus(NamedTuple):
    mode: int
    modified_ns: int
    stamp: int
    """Covers the inode's change time, which a process cannot set back."""


@dataclass
class Drift:
    """A path whose kind changed, say from a folder to a link, is both gone and new."""

    new: list[str] = field(default_factory=list)
    """The topmost new paths: a new folder stands for all that it holds."""
    gone: list[str] = field(default_factory=list)
    """Recorded paths that were changed or removed, each folder before its content."""


class Inventory:
    """The state of a folder at one moment."""

    def __init__(self, root: Path, clock: Path) -> None:
        """`clock` is a spare file on the same file system."""
        self._root = root
        self._clock = clock
        self._root_mode = root.stat().st_mode
        self._folders: dict[str, dict[str, FileStatus]] = {}
        self._record_folder("")
        self._let_clock_tick()

    def __getitem__(self, path: str) -> FileStatus:
        folder, _, name = path.rpartition("/")
        return self._folders[folder and folder + "/"][name]

    def paths(self, prefix: str = "") -> Iterator[str]:
        """Everything recorded under a folder, each folder before its content."""
        for name, entry in self._folders[prefix].items():
            yield prefix + name
            if stat.S_ISDIR(entry.mode):
                yield from self.paths(f"{prefix}{name}/")

    def refuse_merged_names(self, files: Iterable[str]) -> None:
        """Git tells `Docs` from `docs`, and the disks of macOS and Windows seldom do.

        An edit would be put down to the wrong file, and a protected one would go unguarded.
        """
        present = set(self.paths())
        lost = [path for path in files if path not in present]
        spellings = {_folded(path): path for path in present} if lost else {}
        for path in lost:
            if other := spellings.get(_folded(path)):
                raise ArenaError(
                    f"The snapshot's {path} became {other} in the workspace, since this disk does "
                    "not tell such names apart. Give them one spelling in the repository, or set "
                    "TMPDIR to a folder on a case-sensitive disk."
                )

    def drift(self, only: Iterable[str] | None = None) -> Drift:
        """What differs now. Folders get their recorded permissions back, so as to be readable.

        If just some paths can have changed, `only` skips the folders that do not lead to them.
        """
        drift = Drift()
        leading = (
            None
            if only is None
            else {f"{folder}/" for path in only for folder in PurePosixPath(path).parents}
        )
        if self._root.is_symlink() or not self._root.is_dir():
            self._root.unlink(missing_ok=True)
            self._root.mkdir(parents=True)
        self._root.chmod(stat.S_IMODE(self._root_mode))
        self._compare_folder("", drift, leading)
        return drift

    def accept(self, paths: Iterable[str]) -> None:
        """Records the present state of paths that have been put back."""
        for path in paths:
            folder, _, name = path.rpartition("/")
            self._folders[folder and folder + "/"][name] = _entry((self._root / path).lstat())
        self._let_clock_tick()

    def _record_folder(self, prefix: str) -> None:
        with os.scandir(f"{self._root}/{prefix}") as listing:
            entries = {item.name: _entry(item.stat(follow_symlinks=False)) for item in listing}
        self._folders[prefix] = entries
        for name, entry in entries.items():
            if stat.S_ISDIR(entry.mode):
                self._record_folder(f"{prefix}{name}/")

    def _compare_folder(self, prefix: str, drift: Drift, leading: set[str] | None) -> None:
        unseen = self._folders[prefix].copy()
        with os.scandir(f"{self._root}/{prefix}") as listing:
            items = list(listing)
        for item in items:
            known = unseen.get(item.name)
            if known is None:
                drift.new.append(prefix + item.name)
                continue
            now = item.stat(follow_symlinks=False)
            if stat.S_ISDIR(known.mode) and stat.S_ISDIR(now.st_mode):
                if now.st_mode != known.mode:
                    Path(item.path).chmod(stat.S_IMODE(known.mode))
                if leading is None or f"{prefix}{item.name}/" in leading:
                    self._compare_folder(f"{prefix}{item.name}/", drift, leading)
            elif known.stamp != hash(change_stamp(now)):
                drift.new.append(prefix + item.name)
                continue
            del unseen[item.name]
        for name, entry in unseen.items():
            drift.gone.append(prefix + name)
            if stat.S_ISDIR(entry.mode):
                drift.gone.extend(self.paths(f"{prefix}{name}/"))

    def _let_clock_tick(self) -> None:
        """Waits for the file system's clock, since a write with the same time would go unseen."""
        self._clock.touch()
        recorded = self._clock.stat().st_mtime_ns
        while self._clock.stat().st_mtime_ns == recorded:
            time.sleep(0.002)
            self._clock.touch()


def _entry(status: os.stat_result) -> FileStatus:
    return FileStatus(status.st_mode, status.st_mtime_ns, hash(change_stamp(status)))


def _folded(path: str) -> str:
    return unicodedata.normalize("NFD", path).casefold()
