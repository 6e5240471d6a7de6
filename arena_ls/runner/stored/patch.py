"""Whether a stored patch is still what the agent wrote. Damage must never count against it."""

import hashlib
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.identity import digest
from arena_ls.repository.objects import Blob, Edits, Files
from arena_ls.repository.patches.diffs import changes_in, changes_of, readable_path
from arena_ls.results.records.run import Trial
from arena_ls.results.store.runs import PATCH_FILE, StoredRun
from arena_ls.text.decoding import exact_text

_CHANGED = "The stored patch is damaged: it is no longer what the agent wrote."


class DamagedPatchError(ArenaError):
    """A trial's patch is missing, or has changed since it was stored."""


def patch_digest(patch: Path) -> str:
    with patch.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def intact_patch(stored: StoredRun, trial: Trial) -> Path:
    """The patch's file. After applying it, call `check_applied` too."""
    patch = stored.trial_folder(trial) / PATCH_FILE
    try:
        if trial.patch_digest:
            intact = patch_digest(patch) == trial.patch_digest
        else:
            files = len(changes_in(exact_text(patch.read_bytes())))
            # A trial that was never judged has no list of files to go by.
            intact = files == len(trial.changed_files) or not trial.judges
    except OSError as error:
        raise DamagedPatchError(f"The stored patch cannot be read: {error.strerror}.") from None
    if not intact:
        raise DamagedPatchError(_CHANGED)
    return patch


def check_applied(trial: Trial, patch: Path, files: Files, edits: Edits) -> None:
    """For a record with no digest: the `edits` that the patch made of `files` must be its own."""
    if trial.patch_digest:
        return
    promised = [(f.old_oid, f.new_oid) for f in changes_of(patch) if f.old_oid and f.new_oid]
    found = [(_object_id(files.get(path)), _object_id(blob)) for path, blob in edits.items()]
    width = min((len(oid) for pair in promised for oid in pair), default=0)
    promised = [(old[:width], new[:width]) for old, new in promised]
    made = {(old[:width], new[:width]) for old, new in found}
    if sorted(map(readable_path, edits)) != trial.changed_files:
        raise DamagedPatchError(_CHANGED)
    starts = {old for old, _ in made}
    comparable = [pair for pair in promised if pair[0] in starts]
    if not made.issuperset(comparable):
        raise DamagedPatchError(_CHANGED)
    # Another setup leaves other files to patch, and a protected section was judged as it had been.
    judged = set(trial.judged_files)
    whole = edits.keys() - {*trial.protected_edits, *trial.added_tests}
    as_judged = comparable == promised and judged <= whole
    if as_judged and trial.patch_hash not in ("", digest({path: edits[path] for path in judged})):
        raise DamagedPatchError(_CHANGED)


def _object_id(blob: Blob | None) -> str:
    return blob.oid if blob else "0" * 40
