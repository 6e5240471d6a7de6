"""Tells whether a pack's hidden files and reference patch are still those of a run. It blocks."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from arena_ls.authoring.results import LastRun
from arena_ls.errors import ArenaError
from arena_ls.pack.model import Pack, PackFile
from arena_ls.workspace.listing import list_folder
from arena_ls.workspace.process import Cancellation
from arena_ls.workspace.repository import Places
from arena_ls.workspace.snapshot import frozen


class ExamFiles:
    """For one pack file. One thread at a time may use it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._looked: Hashable = None
        self._hashed: Hashable = None
        self._changed = False

    def changed_since(self, last: LastRun, places: Places, files: int) -> bool:
        """`files` differs once any file may. Hashing takes a snapshot, so times are tried first."""
        run = (last.task.identity, last.task.snapshot_hash, places)
        if last.pack and self._looked != (run, files):
            self._looked = (run, files)
            try:
                stamp = self._stamp(last.pack)
                if self._hashed != (run, stamp):
                    self._changed = bool(stamp) and self._differ(last.pack, last, places)
                    self._hashed = (run, stamp)
            except (ArenaError, OSError):
                self._hashed, self._changed = None, True
        return self._changed

    def _stamp(self, pack: Pack) -> frozenset[tuple[Path, int, int]]:
        home = self._path.resolve().parent
        folders = [home / each.directory for each in pack.hidden_files if each.directory]
        files = [*folders, *(folder / name for folder in folders for name in list_folder(folder))]
        if pack.reference_solution and pack.reference_solution.patch:
            files.append(home / pack.reference_solution.patch)
        states = {file: file.lstat() for file in files}
        return frozenset((file, each.st_ctime_ns, each.st_size) for file, each in states.items())

    def _differ(self, pack: Pack, last: LastRun, places: Places) -> bool:
        with frozen(PackFile(self._path, "", pack), places, Cancellation()) as task:
            # Work on the repository goes on, and takes nothing from a verdict on the snapshot.
            manifest = task.manifest.model_copy(update={"snapshot": last.task.snapshot_hash})
            return replace(task, manifest=manifest).identity != last.task.identity
