"""The commits that were refused, remembered so that going on does not pay for them again."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from arena_ls.results.store.atomic import arena_folder, write_atomically

_IN_THE_COMMIT = frozenset({"nothing-fails-before", "no-source-changed", "no-test-changed"})
_LASTING = _IN_THE_COMMIT | {
    "fails-after",
    "flaky",
    "no-test-command",
    "not-proven",
    "tests-do-not-run",
    "tests-not-run",
}
_COSTLY = frozenset({"setup-failed", "setup-stalled", "tests-too-slow", "container-failed"})
"""The network or the machine's load may be the cause, so these are tried again, after the rest."""


class StoredRefusal(BaseModel):
    reason: str
    message: str
    conditions: str
    assistant: str | None

    @property
    def is_lasting(self) -> bool:
        return self.reason in _LASTING


class Refusals:
    """A file for each commit, so that two jobs lose nothing of each other's.

    A refusal holds only under the same `conditions`, a digest of whatever could change it.
    """

    def __init__(self, home: Path, conditions: str) -> None:
        self._home = home
        self._conditions = conditions

    def find(self, commit: str, assistant: str | None) -> StoredRefusal | None:
        try:
            found = StoredRefusal.model_validate_json(self._file(commit).read_bytes())
        except (OSError, ValidationError):
            return None
        has_new_help = assistant not in (None, found.assistant)
        if has_new_help and found.reason not in _IN_THE_COMMIT:
            return None
        return found if found.conditions == self._conditions else None

    def remember(self, commit: str, reason: str, message: str, assistant: str | None) -> None:
        if reason not in _LASTING | _COSTLY:
            self.forget(commit)
            return
        refusal = StoredRefusal(
            reason=reason, message=message, conditions=self._conditions, assistant=assistant
        )
        # Without the note, the commit is only tried again.
        with suppress(OSError, ValueError):
            arena_folder(self._home)
            write_atomically(self._file(commit), refusal.model_dump_json().encode())

    def forget(self, commit: str) -> None:
        with suppress(OSError):
            self._file(commit).unlink()

    def _file(self, commit: str) -> Path:
        return self._home / ".arena" / "refusals" / f"{commit}.json"
