"""A trial's edits, recovered from its stored patch and checked against its record."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice, product
from pathlib import Path

from arena_ls.agents.secrets import MARK
from arena_ls.ecosystems.roles.shared_files import joined, may_be_shared
from arena_ls.errors import ArenaError
from arena_ls.pack.identity import digest
from arena_ls.repository.objects import REGULAR, ObjectStore
from arena_ls.repository.patches.diffs import FilePatch, changes_in, readable_path
from arena_ls.repository.patches.edits import PatchError
from arena_ls.repository.patches.user_files import read_version
from arena_ls.repository.patches.versions import (
    FileEdit,
    FileVersion,
    edit_by_context,
    exact_edits,
    in_history,
)
from arena_ls.results.records.run import JUDGED_ENDINGS, Trial
from arena_ls.results.store.runs import PATCH_FILE, StoredRun
from arena_ls.runner.protection.judged_manifest import in_own_layout, restorations
from arena_ls.runner.protection.runner_config import Section
from arena_ls.runner.stored.patch import intact_patch
from arena_ls.runner.trial.artifacts import REDACTED_PATCH
from arena_ls.text.decoding import exact_text
from arena_ls.text.phrases import listed

_MOST_TRIES = 1000


class StoredEdits:
    def __init__(
        self, stored: StoredRun, trial: Trial, store: ObjectStore, tree: Path, commit: str | None
    ) -> None:
        self._trial = trial
        if trial.patch_digest:
            intact_patch(stored, trial)
        folder = stored.trial_folder(trial)
        self._was_redacted = (folder / REDACTED_PATCH).exists()
        has_patch = (folder / PATCH_FILE).exists()
        patch = exact_text((folder / PATCH_FILE).read_bytes()) if has_patch else ""
        files = changes_in(patch)
        self.paths = [file.path for file in files]
        self._check_listing(files)
        was_judged = trial.ending in JUDGED_ENDINGS
        self.judged = self._among(trial.judged_files if was_judged else [])
        unjudged = self._among([*trial.protected_edits, *trial.added_tests])
        self.partly_judged = set(self.judged) & set(unjudged)
        self.new_tests = self._among(trial.added_tests if was_judged else [])

        def kept(file: FilePatch) -> list[bytes]:
            copy = stored.file(trial, readable_path(file.path), "before")
            return [copy.read_bytes()] if copy else []

        def guesses(file: FilePatch) -> Iterator[bytes]:
            # A mode-only change has no hash to check a guess by, so the likeliest comes first.
            yield from () if file.old_oid else kept(file)
            if current := read_version(tree, file.path):
                yield current.content
            yield from kept(file)
            yield from in_history(file, store, tree, commit or "HEAD")

        try:
            self.whole = exact_edits(store, patch, guesses)
            """The agent's edits. A file is missing if its first version cannot be found."""
        except PatchError as error:
            raise _damaged(str(error).splitlines()[0]) from None
        can_verify = bool(trial.patch_hash) and was_judged and self.whole.keys() >= {*self.judged}
        self._joined: dict[str, FileVersion | None] = {}
        self._sections = self._restored_sections() if can_verify else None
        self._contradicts_record = (
            can_verify and self._sections is None and all(f.old_oid or kept(f) for f in files)
        )
        self.without_base = {*self.paths} - self.whole.keys()
        for file in (file for file in files if file.path in self.without_base):
            if (current := read_version(tree, file.path)) is None:
                self.whole |= {file.path: FileEdit(None, None)} if file.deleted else {}
            elif edit := edit_by_context(store, patch, file.path, current):
                self.whole[file.path] = edit

    def as_judged(self, path: str) -> FileEdit | None:
        """None where the judged part of a file cannot be told from the rest."""
        edit = self.whole[path]
        if path not in self.partly_judged:
            return edit
        if self._sections is None or edit.after is None:
            return None
        if path in self._joined:
            return FileEdit(edit.before, self._joined[path])
        before = edit.before.content if edit.before else b""
        content = in_own_layout(path, self._sections[path], before, edit.after.content)
        return (
            None
            if content is None
            else FileEdit(edit.before, FileVersion(edit.after.mode, content))
        )

    def refuse_altered(self, paths: Collection[str]) -> None:
        """Raises unless these files are as the agent wrote them."""
        # The judged edits' hash is from before secrets were removed, so a match clears them.
        cleared = {*self.judged} - self.partly_judged if self._sections is not None else set()
        suspects = [path for path in paths if path not in cleared and self._gains_mark(path)]
        if suspects and (self._was_redacted or self._contradicts_record):
            raise _redacted(suspects)
        if self._contradicts_record and not self._was_redacted:
            raise _damaged("it is not the one that was judged")

    def _check_listing(self, files: list[FilePatch]) -> None:
        if damaged := next((file for file in files if file.damage), None):
            raise _damaged(f"its lines for {damaged.path or 'a file'} cannot be read")
        if lost := sorted({*self._trial.changed_files} - {*map(readable_path, self.paths)}):
            raise _redacted(lost) if self._was_redacted else _damaged(f"it lacks {listed(lost, 5)}")

    def _among(self, recorded: Collection[str]) -> list[str]:
        names = set(recorded)
        return [path for path in self.paths if readable_path(path) in names]

    def _restored_sections(self) -> dict[str, list[Section]] | None:
        """For each partly judged manifest, such that the edits have the recorded hash."""
        blobs = {path: (new := self.whole[path].after) and new.blob for path in self.judged}
        shared = sorted(filter(may_be_shared, self.partly_judged))
        manifests = sorted(self.partly_judged.difference(shared))
        joins = product(*(_with_first_tests(path, self.whole[path]) for path in shared))
        ways = [
            restorations(path, *(side.content if side else b"" for side in self.whole[path]))
            for path in manifests
        ]
        tries = product(islice(joins, _MOST_TRIES), islice(product(*ways), _MOST_TRIES))
        for join, way in islice(tries, _MOST_TRIES):
            self._joined = dict(zip(shared, join, strict=True))
            blobs |= {path: version and version.blob for path, version in self._joined.items()}
            chosen = dict(zip(manifests, way, strict=True))
            blobs |= {path: FileVersion(REGULAR, text).blob for path, (_, text) in chosen.items()}
            if digest(blobs) == self._trial.patch_hash:
                return {path: sections for path, (sections, _) in chosen.items()}
        return None

    def _gains_mark(self, path: str) -> bool:
        before, after = (
            Counter(line for line in side.content.splitlines() if MARK.encode() in line)
            if side
            else Counter()
            for side in self.whole.get(path, FileEdit(None, None))
        )
        return bool(after - before)


def _with_first_tests(path: str, edit: FileEdit) -> list[FileVersion | None]:
    """The agent's source with the tests that the file had before, its examples, or both."""
    before = edit.before.content if edit.before else b""
    if (after := edit.after) is None:
        return [None]
    contents = (
        joined(path, after.content, before, tests=tests, doctests=doctests)
        for tests, doctests in ((True, True), (True, False), (False, True))
    )
    return [after._replace(content=content) for content in dict.fromkeys(contents)]


def _damaged(cause: str) -> ArenaError:
    return ArenaError(f"Nothing was changed. The stored patch is damaged: {cause}.")


def _redacted(paths: list[str]) -> ArenaError:
    names = listed([readable_path(path) for path in paths], 5)
    return ArenaError(
        f"Nothing was changed. A secret's value was removed from the stored patch, so it would "
        f"write {MARK} into {names}. Read the agent's changes, and make them by hand."
    )
