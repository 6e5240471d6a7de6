"""What a trial keeps beside its record, with the values of secrets removed."""

import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.repository.objects import LINK, Edits
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.store.runs import FILES_ARCHIVE, PATCH_FILE, TRACE_FILE
from arena_ls.results.usage import TraceEvent
from arena_ls.runner.stored.patch import patch_digest
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.system.disk_space import is_storage_fault

_LARGEST_KEPT_FILE = 2 << 20
_MOST_KEPT_FILES = 500
_LARGEST_TRACE = 16 << 20
_REDACTED = "[redacted]"

REDACTED_PATCH = "patch.redacted"
"""An empty file, beside a patch that is no longer quite what the agent wrote."""


class Artifacts:
    def __init__(self, folder: Path, secrets: Iterable[str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.secrets = set(secrets)
        self.patch_digest: str | None = None
        self._trace_size = 0
        self._written: dict[str, int] = {}
        self._held_back: dict[str, bytearray] = {}
        (folder / TRACE_FILE).write_bytes(b"")

    def keep_text(self, name: str, text: str) -> None:
        self._append(name, self._clean(text.encode(errors="replace")))

    def keep_event(self, event: TraceEvent) -> bool:
        """False once the trace is full; the end of the output is still in the log."""
        if self._trace_size > _LARGEST_TRACE:
            return False
        line = event.model_dump_json(exclude_defaults=True).encode() + b"\n"
        self._trace_size += len(line)
        if self._trace_size > _LARGEST_TRACE:
            note = TraceEvent(kind="error", at_ms=event.at_ms, text="The trace is cut here.")
            line = note.model_dump_json().encode() + b"\n"
        self._append(TRACE_FILE, line)
        return True

    def write_held_back(self) -> None:
        """Writes the logs and the trace that a full disk could not take at the time."""
        for name in list(self._held_back):
            self._write_end(name)

    def drop_work(self) -> None:
        """Removes the patch and the copies of files, which may be cut short or fill the disk."""
        self.patch_digest = None
        for name in (PATCH_FILE, REDACTED_PATCH, FILES_ARCHIVE):
            (self.folder / name).unlink(missing_ok=True)

    def keep_patch(self, testbed: Testbed, edits: Edits) -> None:
        cleaned, mark = self._clean_edits(testbed, edits), self.folder / REDACTED_PATCH
        testbed.write_patch(cleaned, self.folder / PATCH_FILE)
        self.patch_digest = patch_digest(self.folder / PATCH_FILE)
        if cleaned == edits:
            mark.unlink(missing_ok=True)
        else:
            mark.touch()

    def keep_files(self, testbed: Testbed, edits: Edits, results: Sequence[JudgeResult]) -> None:
        """The changed files, and those that evidence points into, while they are still there."""
        workspace = testbed.workspace
        cited = {item.path for result in results for item in result.evidence if item.path}
        changed = list(edits)[:_MOST_KEPT_FILES]
        before = {path: blob for path in changed if (blob := workspace.files.get(path))}
        after = {path: blob for path in changed if (blob := edits[path])}
        stored = workspace.store.read_many([*before.values(), *after.values()], _LARGEST_KEPT_FILE)
        files = {f"before/{path}": stored.get(blob) for path, blob in before.items()}
        for side in ("agent", "after"):
            files |= {f"{side}/{path}": stored.get(blob) for path, blob in after.items()}
        # A line number in evidence belongs to the file as it was judged, a hidden test included.
        for path in sorted(cited)[:_MOST_KEPT_FILES]:
            if (content := _read_inside(workspace.root, path)) is not None:
                files[f"after/{path}"] = content
        with zipfile.ZipFile(self.folder / FILES_ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                if content is not None:
                    archive.writestr(name.encode(errors="replace").decode(), self._clean(content))

    def _append(self, name: str, content: bytes) -> None:
        """A full disk must not break off a running agent, or lose the record of its cost."""
        self._held_back.setdefault(name, bytearray()).extend(content)
        try:
            self._write_end(name)
        except OSError as error:
            if not is_storage_fault(error):
                raise

    def _write_end(self, name: str) -> None:
        written = self._written.get(name, 0)
        with (self.folder / name).open("ab") as file:
            # An earlier write may have got part of the way.
            file.truncate(written)
            file.write(self._held_back[name])
        self._written[name] = written + len(self._held_back.pop(name))

    def _clean_edits(self, testbed: Testbed, edits: Edits) -> Edits:
        """Cleans the files rather than the patch's text, so that the patch still applies."""
        if not self.secrets:
            return edits
        store = testbed.workspace.store
        written = {path: blob for path, blob in edits.items() if blob and blob.mode != LINK}
        cleaned = dict(edits)
        for path, blob in written.items():
            content = store.read_many([blob], 32 * _LARGEST_KEPT_FILE).get(blob, b"")
            if self._clean(content) != content:
                cleaned[path] = store.put(self._clean(content), blob.mode)
        return cleaned

    def _clean(self, content: bytes) -> bytes:
        for secret in _longest_first(self.secrets):
            content = content.replace(secret.encode(errors="replace"), _REDACTED.encode())
        return content


def _longest_first(secrets: Iterable[str]) -> list[str]:
    return sorted(filter(None, secrets), key=len, reverse=True)


def _read_inside(root: Path, path: str) -> bytes | None:
    with suppress(OSError, RuntimeError, ValueError):
        file = (root / path).resolve()
        if file.is_relative_to(root) and file.is_file():
            return file.read_bytes() if file.stat().st_size <= _LARGEST_KEPT_FILE else None
    return None
