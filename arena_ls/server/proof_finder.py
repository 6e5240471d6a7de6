"""Finds a pack's last proof on disk, and whether it still holds. It blocks."""

from collections.abc import Hashable

from arena_ls.authoring.results import LastProof
from arena_ls.errors import ArenaError
from arena_ls.pack.identity import exam_fingerprint
from arena_ls.pack.model import PackFile, Solution
from arena_ls.results.proofs import Proof, load_proof
from arena_ls.workspace.repository import Places
from arena_ls.workspace.snapshot import current_proof_key


class ProofFinder:
    """For one pack file. One thread at a time may use it."""

    def __init__(self) -> None:
        self._stamp: Hashable = None
        self._proof: Proof | None = None
        self._inputs: tuple[int, Places, list[Solution]] | None = None
        self._last: LastProof | None = None

    def find(
        self, task: str, pack: PackFile | None, places: Places, stamp: Hashable, files: int
    ) -> LastProof | None:
        """`stamp` differs once the proof's file does, and `files` once any other file may."""
        if stamp != self._stamp:
            self._stamp, self._proof = stamp, load_proof(places.home, task)
            self._inputs, self._last = None, None
        if self._proof is None:
            return None
        if pack is None or self._proof.exam != exam_fingerprint(pack.pack):
            # It is stale already. Hashing the repository can wait until the edit is undone.
            unchanged = bool(self._last and self._last.inputs_unchanged)
            if self._inputs is None or self._inputs[0] != files:
                self._inputs, unchanged = None, False
        elif (inputs := (files, places, pack.pack.wrong_solutions)) != self._inputs:
            self._inputs, unchanged = inputs, _has_key(pack, places, self._proof.key)
        else:
            return self._last
        if self._last is None or self._last.inputs_unchanged != unchanged:
            self._last = LastProof(self._proof, unchanged)
        return self._last


def _has_key(pack: PackFile, places: Places, key: str) -> bool:
    try:
        return current_proof_key(pack, places) == key
    except (ArenaError, OSError):
        return False
