"""A working tree's files, listed once and then kept in step one change at a time. It blocks."""

import os
import threading
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from arena_ls.errors import ArenaError
from arena_ls.repository.listing import (
    SourceFile,
    git_mode,
    states_of,
    working_names,
    working_states,
)
from arena_ls.repository.location import top_level
from arena_ls.repository.objects import Blob
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.sorted_files import SortedFiles

# Git matches each named path against every file, so beyond this a whole listing is quicker.
_MOST_ASKED = 64

_followed: "WeakValueDictionary[Path, WorkingFiles]" = WeakValueDictionary()
_following = threading.Lock()


def working_files(source: Path) -> "WorkingFiles":
    """All the packs of a repository share one. It is kept up to date while it is referenced."""
    with _following:
        return _followed.setdefault(source, WorkingFiles(source))


def note_changes(paths: Collection[Path]) -> None:
    """No paths means that any file may have changed. This does not block."""
    with _following:
        for files in _followed.values():
            files.note(paths)


def catch_up_all() -> None:
    with _following:
        followed = list(_followed.values())
    for files in followed:
        # Whoever needs the files meets the same error, and reports it.
        with files.lock, suppress(ArenaError, OSError):
            files.catch_up()


class WorkingFiles:
    """Hold `lock` while using anything but `note`."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.lock = threading.RLock()
        self.files = SortedFiles({})
        self._borrowers = 0
        self.contents = Contents()
        """Files on disk are read without git, so it needs no closing."""
        self.version = 0
        """Grows with each change to a file."""
        self.names_version = 0
        """Grows when a file comes or goes."""
        self._stamps: dict[str, int] = {}
        self._blobs: dict[str, Blob] = {}
        self._changed_in: dict[str, int] = {}
        self._folders: set[str] = set()
        """Every folder that has ever held a file."""
        self._kinds: dict[str, SourceFile] = {}
        self._noted: deque[Path | None] = deque([None])
        self._is_listed = False

    def note(self, paths: Collection[Path]) -> None:
        self._noted.extend(paths or [None])

    def catch_up(self) -> None:
        noted = {self._noted.popleft() for _ in range(len(self._noted))}
        try:
            paths = [path for path in noted if path]
            if None in noted or any(".git" in path.parts for path in paths):
                self._list_all()
                return
            self._look_at(self._names_of(paths))
            if any(path.name == ".gitignore" for path in paths):
                self._list_names()
        except BaseException:
            self.note([])
            raise

    def borrow(self) -> SortedFiles:
        """The files, to read without the lock. They stay as they are until `give_back`."""
        self._borrowers += 1
        return self.files

    def give_back(self, files: SortedFiles) -> None:
        self._borrowers -= files is self.files

    def changed_since(self, version: int) -> list[str]:
        """The files that were edited, made or deleted."""
        return [name for name, changed in self._changed_in.items() if changed > version]

    def blob(self, name: str) -> Blob:
        if name not in self._blobs:
            self._blobs[name] = self.contents.blob(name, self.files[name])
        return self._blobs[name]

    def _names_of(self, paths: Iterable[Path]) -> set[str]:
        # Saving through a link changes its target, and an editor may reach the folder by a link.
        real = (
            Path(each)
            for path in paths
            for each in (os.path.realpath(path), Path(os.path.realpath(path.parent), path.name))
        )
        inside = (path for path in real if path.is_relative_to(self.source))
        return {path.relative_to(self.source).as_posix() for path in inside}

    def _look_at(self, names: set[str]) -> None:
        unknown = []
        for name in names:
            try:
                state = (self.source / name).lstat()
            except (FileNotFoundError, NotADirectoryError):
                state = None
            if name in self.files and state and git_mode(state.st_mode):
                self._set(name, state)
            else:
                unknown.append(name)
        if not unknown:
            return
        present = [name for name in unknown if os.path.lexists(self.source / name)]
        own = top_level(self.source)
        in_submodule = any(top_level(self.source / name) != own for name in present)
        if len(present) > _MOST_ASKED or in_submodule or "." in unknown:
            self._list_all()
            return
        before = [name for name in unknown if name in self.files]
        if folders := tuple(f"{name}/" for name in unknown if name in self._folders):
            before += [name for name in self.files if name.startswith(folders)]
        self._replace(before, working_states(self.source, present) if present else ())

    def _list_all(self) -> None:
        self._replace(self.files, working_states(self.source))
        self._is_listed = True

    def _list_names(self) -> None:
        """New ignore rules add and remove files, and change none of those that stay."""
        names = set(working_names(self.source))
        known = set(self.files)
        self._replace(known - names, states_of(self.source, names - known))

    def _replace(self, before: Iterable[str], now: Iterable[tuple[str, os.stat_result]]) -> None:
        gone = set(before)
        for name, state in now:
            gone.discard(name)
            if self._stamps.get(name) != file_stamp(state):
                self._set(name, state)
        for name in gone:
            del self._writable_files()[name], self._stamps[name]
            self.names_version += 1
            self._record(name)

    def _set(self, name: str, state: os.stat_result) -> None:
        mode = git_mode(state.st_mode)
        assert mode
        if name not in self.files:
            self.names_version += 1
            folder = name
            while (folder := folder.rpartition("/")[0]) and folder not in self._folders:
                self._folders.add(folder)
        file = self._kinds.setdefault(mode, SourceFile(mode, self.source))
        if self.files.get(name) != file:
            self._writable_files()[name] = file
        self._stamps[name] = file_stamp(state)
        self._record(name)

    def _writable_files(self) -> SortedFiles:
        if self._borrowers:
            self.files, self._borrowers = SortedFiles(self.files), 0
        return self.files

    def _record(self, name: str) -> None:
        if self._is_listed:
            self.version += 1
            self._changed_in[name] = self.version
            self._blobs.pop(name, None)


def file_stamp(state: os.stat_result) -> int:
    """Changes whenever the file does."""
    return hash((state.st_mtime_ns, state.st_ctime_ns, state.st_size, state.st_mode))
