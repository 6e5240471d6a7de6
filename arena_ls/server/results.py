"""Keeps each open pack's last run and proof in step with the disk, off the typing path."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena_ls.authoring.results import PackResults, UnreadableRun, Verdict
from arena_ls.server.documents import Document
from arena_ls.server.pack_tracker import PackTracker
from arena_ls.server.signals import Signal, contained

if TYPE_CHECKING:
    from arena_ls.authoring.result_matching import Matched
    from arena_ls.server.server import Server


class Results:
    def __init__(self, server: "Server") -> None:
        self.changed: Signal[Document] = Signal()
        self._server = server
        self._packs: dict[Path, PackTracker] = {}
        self._repos: dict[Path, Path | None] = {}
        self._file_changes = 0

    def of(self, document: Document) -> PackResults:
        tracker = self._packs.get(document.path) if document.path else None
        return tracker.results if tracker else PackResults()

    def matched(self, document: Document) -> "Matched":
        from arena_ls.authoring.result_matching import Matched

        return Matched(document.analysis, self.of(document))

    def verdicts(self, document: Document, offset: int) -> list[str]:
        """Plain lines on how each agent last fared with the judge at this offset."""
        if self.of(document).last_run is None:
            return []
        from arena_ls.authoring.result_phrases import verdict_lines

        return verdict_lines(self.matched(document), offset)

    def test_ids(self, document: Document) -> list[str]:
        """The tests that the last baseline saw."""
        return self.of(document).test_ids

    def repo_of(self, pack: Path) -> Path | None:
        """The repository that the pack's last command named, if it named one."""
        return self._repos.get(pack)

    def use_repo(self, pack: Path, repo: Path | None) -> None:
        self._repos[pack] = repo

    def source_of(self, pack: Path) -> Path | None:
        """The folder that the pack is about, once that is known."""
        tracker = self._packs.get(pack)
        return tracker.places.source if tracker and tracker.places else None

    def add_working_tree(self, pack: Path, verdicts: list[Verdict], stamp: int | None) -> None:
        if tracker := self._packs.get(pack):
            new = {verdict.result.id: verdict for verdict in verdicts}
            # A judge that has moved has a new default id, and its old verdict must go.
            meanings = {(each.result.fingerprint, each.result.label) for each in verdicts}
            kept = {
                judge: old
                for judge, old in tracker.results.working_tree.items()
                if (old.result.fingerprint, old.result.label) not in meanings
            }
            tracker.judged_trees |= dict.fromkeys(new, stamp)
            changed = tracker.results.working_tree_changed - new.keys()
            self._update(tracker, working_tree=kept | new, working_tree_changed=changed)

    def forget_working_trees(self, under: Path) -> None:
        for tracker in self._packs.values():
            if tracker.path.is_relative_to(under):
                tracker.judged_trees = {}
                self._update(tracker, working_tree={})

    def note_changed_files(self) -> None:
        self._file_changes += 1

    def forget(self, document: Document) -> None:
        if document.path and not self._server.documents.at(document.path):
            self._packs.pop(document.path, None)

    async def refresh(self, *, runs_only: bool = False) -> None:
        """Looks at the disk. It is cheap while nothing changes."""
        for document in self._server.documents:
            if document.path and document.kind == "pack":
                with contained(f"Reading the results of {document.name}"):
                    await self._refresh(document.path, runs_only=runs_only)

    async def _refresh(self, path: Path, *, runs_only: bool) -> None:
        from arena_ls.server.packs import working_folder

        if (document := self._server.documents.at(path)) is None:
            return
        tracker = self._packs[path] = self._packs.get(path) or PackTracker(path)
        tracker.read(document)
        cwd, folders = working_folder(self._server, path), self._server.folders
        async with tracker.reading_runs:
            run = await asyncio.to_thread(tracker.find_run, self.repo_of(path), cwd, folders)
            if isinstance(run, UnreadableRun):
                self._update(tracker, last_run=None, unreadable_run=run)
            else:
                differs = run is not None and await asyncio.to_thread(
                    tracker.find_exam_changed, run, self._file_changes
                )
                self._update(tracker, last_run=run, unreadable_run=None, exam_files_changed=differs)
        if not runs_only:
            async with tracker.reading_repository:
                proof, known = await asyncio.to_thread(tracker.find_proof, self._file_changes)
                self._update(tracker, last_proof=proof, proof_known=known)
                if tracker.judged_trees:
                    changed = await asyncio.to_thread(tracker.find_outdated, self._file_changes)
                    self._update(tracker, working_tree_changed=changed)

    def _update(self, tracker: PackTracker, **changes: Any) -> None:
        before, tracker.results = tracker.results, replace(tracker.results, **changes)
        document = self._server.documents.at(tracker.path)
        if document and tracker.results != before:
            self.changed.send(document)
