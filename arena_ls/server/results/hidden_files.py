"""A pack's hidden files and patches as they are now, without taking a snapshot. It blocks."""

import hashlib
from collections.abc import Hashable, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from arena_ls.authoring.run_feedback.results import LastRun
from arena_ls.errors import ArenaError
from arena_ls.pack.model import Pack, Solution
from arena_ls.repository.listing import SourceFile
from arena_ls.repository.objects import Blob
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.snapshots.pack_inputs import hidden_directory, named_by, solution_patch
from arena_ls.repository.task import FrozenSolution, Manifest
from arena_ls.results.store.runs import StoredRun
from arena_ls.server.workspace.commits import commit_named, committed_files
from arena_ls.server.workspace.working_files import file_stamp

Hidden = dict[str, Blob | None]


class HiddenFileCheck:
    """For one pack file. One thread at a time may use it."""

    def __init__(self, path: Path) -> None:
        self._folder = path.resolve().parent
        self._blobs: dict[Path, tuple[Hashable, Blob]] = {}
        self._of_run: tuple[LastRun, Manifest] | None = None
        self._looked: Hashable = None
        self._changed = False

    def changed_since(self, last: LastRun, source: Path, file_changes: int) -> bool:
        """Whether the hidden files or the reference patch differ from those of the run."""
        if last.pack and self._looked != (last, source, file_changes):
            self._looked = (last, source, file_changes)
            try:
                self._changed = self._differ(last.pack, last, source)
            except (ArenaError, OSError, ValueError):
                self._changed = True
        return self._changed

    def manifest_now(self, pack: Pack, source: Path, then: Manifest) -> Manifest:
        """`then` is an earlier manifest of this pack, made from the same commits."""
        wrong = zip(pack.wrong_solutions, then.wrong, strict=True)
        alternatives = zip(pack.alternative_solutions, then.alternatives, strict=True)
        now = {
            "hidden": self._hidden(pack, source, then.hidden),
            "reference": self._solution(pack.reference_solution, then.reference),
            "wrong": [self._solution(*pair) for pair in wrong],
            "alternatives": [self._solution(*pair) for pair in alternatives],
        }
        return then.model_copy(update=now)

    def _differ(self, pack: Pack, last: LastRun, source: Path) -> bool:
        reference = pack.reference_solution
        if not (reference and reference.patch) and not _has_hidden_folder(pack):
            return False
        if self._of_run is None or self._of_run[0] is not last:
            stored = StoredRun(last.folder).task_folder(last.task.task) / "task.json"
            self._of_run = last, Manifest.model_validate_json(stored.read_bytes())
        then = self._of_run[1]
        now = self._solution(reference, then.reference), self._hidden(pack, source, then.hidden)
        return now != (then.reference, then.hidden)

    def _solution(
        self, solution: Solution | None, then: FrozenSolution | None
    ) -> FrozenSolution | None:
        if not (solution and solution.patch and then):
            return then
        patch = solution_patch(self._folder, solution.patch)
        return then.model_copy(update={"hash": hashlib.sha256(patch).hexdigest()})

    def _hidden(self, pack: Pack, source: Path, then: Hidden) -> Hidden:
        if not _has_hidden_folder(pack):
            return then
        hidden: Hidden = {path: None for path, blob in then.items() if blob is None}
        for entry in pack.hidden_files:
            if entry.directory is not None:
                files = hidden_directory(self._folder, entry.directory, source)
                hidden |= {name: self._blob(name, file) for name, file in files.items()}
            elif entry.commit:
                hidden |= _taken(source, commit_named(source, entry.commit), tuple(entry.paths))
        return hidden

    def _blob(self, name: str, file: SourceFile) -> Blob:
        path = file.repository / name
        stamp = file_stamp(path.lstat())
        if path not in self._blobs or self._blobs[path][0] != stamp:
            with closing(Contents()) as contents:
                self._blobs[path] = stamp, contents.blob(name, file)
        return self._blobs[path][1]


def _has_hidden_folder(pack: Pack) -> bool:
    return any(entry.directory is not None for entry in pack.hidden_files)


@lru_cache(maxsize=64)
def _taken(source: Path, commit: str, paths: tuple[str, ...]) -> Mapping[str, Blob]:
    files = committed_files(source, commit)
    return {path: Blob(files[path].mode, files[path].oid or "") for path in named_by(paths, files)}
