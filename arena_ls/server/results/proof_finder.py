"""Finds a pack's last proof on disk, and whether it still holds. It blocks."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from arena_ls.authoring.run_feedback.results import LastProof, listed_solutions
from arena_ls.errors import ArenaError
from arena_ls.pack.identity import judging_fingerprint
from arena_ls.pack.model import PackFile
from arena_ls.repository.listing import working_states
from arena_ls.repository.location import Places
from arena_ls.repository.snapshots.container_files import lendable_paths
from arena_ls.repository.snapshots.exclusions import own_files
from arena_ls.repository.snapshots.freezing import frozen
from arena_ls.repository.snapshots.pack_inputs import whole_files
from arena_ls.repository.task import Task
from arena_ls.results.records.proofs import Proof, load_proof
from arena_ls.server.results.hidden_files import HiddenFileCheck
from arena_ls.server.workspace.commits import commit_named
from arena_ls.server.workspace.working_files import note_changes
from arena_ls.server.workspace.working_snapshot import WorkingSnapshot
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.scratch import scratch_root


class ProofFinder:
    """For one pack file. One thread at a time may use it."""

    def __init__(self) -> None:
        self._stamp: Hashable = None
        self._proof: Proof | None = None
        self._inputs: tuple[object, ...] | None = None
        self._last: LastProof | None = None
        self._keys = ProofKeys()

    def find(
        self, task: str, pack: PackFile | None, places: Places, stamp: Hashable, files: int
    ) -> LastProof | None:
        """`stamp` changes with the proof's file, and `files` whenever any other file may have."""
        if stamp != self._stamp:
            # A new proof may have seen changes that the editor did not report.
            note_changes([])
            self._stamp, self._proof = stamp, load_proof(places.home, task)
            self._inputs, self._last = None, None
        if self._proof is None:
            return None
        if pack is None or self._proof.exam != judging_fingerprint(pack.pack):
            # It is stale already. Looking at the files can wait until the edit is undone.
            unchanged = bool(self._last and self._last.inputs_unchanged)
            alike = bool(self._last and self._last.judged_alike)
            if self._inputs is None or self._inputs[0] != files:
                self._inputs, unchanged, alike = None, False, False
            solutions = self._last.solutions if self._last else ((), ())
        elif (inputs := (files, places, listed_solutions(pack.pack))) != self._inputs:
            self._inputs = inputs
            unchanged, alike = self._has_keys(pack, places, self._proof)
            solutions = listed_solutions(pack.pack)
        else:
            return self._last
        last, state = self._last, (unchanged, solutions, alike)
        if last is None or (last.inputs_unchanged, last.solutions, last.judged_alike) != state:
            self._last = LastProof(self._proof, *state)
        return self._last

    def _has_keys(self, pack: PackFile, places: Places, proof: Proof) -> tuple[bool, bool]:
        """The proof's own key, and that of its mutants."""
        try:
            task = self._keys.current_task(pack, places)
        except (ArenaError, OSError):
            return False, False
        alike = proof.strength is not None and proof.strength.key == task.judging_key
        return task.proof_key == proof.key, alike


class ProofKeys:
    """Gives what `current_proof_key` would, but takes a snapshot only when a commit changes."""

    def __init__(self) -> None:
        self._frozen_for: object = None
        self._lent: object = None
        self._task: Task | None = None
        self._hidden_files: HiddenFileCheck | None = None
        self._snapshot: WorkingSnapshot | None = None

    def current(self, pack_file: PackFile, places: Places) -> str:
        return self.current_task(pack_file, places).proof_key

    def current_task(self, pack_file: PackFile, places: Places) -> Task:
        """Only for its keys: its folder is gone."""
        pack, source, private = pack_file.pack, places.source, own_files(pack_file)
        if missing := [path for path in private[1:] if not path.exists()]:
            raise ArenaError(f"{missing[0].name} is missing.")
        commits = [commit_named(source, name) for name in _commits(pack_file)]
        wanted = (source, commits, private, judging_fingerprint(pack), listed_solutions(pack))
        is_current = wanted == self._frozen_for and self._lent == self._lent_now(source)
        if not (is_current and self._task and self._hidden_files):
            with frozen(pack_file, places, Cancellation()) as self._task:
                self._frozen_for, self._hidden_files = wanted, HiddenFileCheck(pack_file.path)
            self._snapshot, self._lent = None, self._lent_now(source)
        manifest = self._hidden_files.manifest_now(pack, source, self._task.manifest)
        if not pack.base_commit:
            self._snapshot = self._snapshot or WorkingSnapshot(source, [*private, scratch_root()])
            from_commit = any(entry.commit for entry in pack.hidden_files)
            snapshot = self._snapshot.current(
                whole_files(pack, manifest.hidden) if from_commit else {}
            )
            manifest = manifest.model_copy(update={"snapshot": snapshot})
        return replace(self._task, manifest=manifest)

    def _lent_now(self, source: Path) -> object:
        """The state of the container's files, which a pinned snapshot may take from the disk."""
        manifest = self._task.manifest if self._task else None
        if not (manifest and manifest.base_commit and manifest.container):
            return None
        names = lendable_paths(manifest.container)
        states = working_states(source, names) if names else ()
        return {(path, state.st_ctime_ns, state.st_size) for path, state in states}


def _commits(pack_file: PackFile) -> list[str]:
    pack = pack_file.pack
    solutions = filter(None, [pack.reference_solution, *pack.proof_solutions])
    names = [solution.commit for solution in solutions]
    names += [entry.commit for entry in pack.hidden_files]
    return [name for name in (pack.base_commit, *names) if name]
