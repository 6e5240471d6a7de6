"""Keeps the packs' last runs and proofs in step with the disk, off the typing path.

An open pack is followed in full. One that is not open is followed if it has run, and shows its
last run alone, because checking whether a proof holds takes a snapshot.
"""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena_ls.authoring.run_feedback.results import CitedResult, PackResults, UnreadableRun
from arena_ls.server.documents import Document
from arena_ls.server.results.closed_packs import ClosedPacks
from arena_ls.server.results.known_packs import known_packs, remember_pack
from arena_ls.server.results.pack_tracker import PackTracker
from arena_ls.server.results.stores import stores_stamp
from arena_ls.server.signals import Signal, contained
from arena_ls.server.workspace.packs import working_folder

if TYPE_CHECKING:
    from arena_ls.authoring.run_feedback.matching import Matched
    from arena_ls.server.server import Server


class Results:
    def __init__(self, server: "Server") -> None:
        self.changed: Signal[Document] = Signal()
        self.closed_packs: dict[Path, Document] = {}
        """The packs that have run and are not open, as they are on disk."""
        self._server = server
        self._packs: dict[Path, PackTracker] = {}
        self._file_changes = 0
        self._finder = ClosedPacks()
        self._reading_runs = asyncio.Lock()
        self._seen: object = None

    def of(self, document: Document) -> PackResults:
        tracker = self._packs.get(document.path) if document.path else None
        return tracker.results if tracker else PackResults()

    def matched(self, document: Document) -> "Matched":
        # This and `verdict_lines` import the models of stored results, which start-up can skip.
        from arena_ls.authoring.run_feedback.matching import Matched

        return Matched(document.analysis, self.of(document))

    def verdicts(self, document: Document, offset: int) -> list[str]:
        """Plain lines on how each agent last fared with the judge at this offset."""
        if self.of(document).last_run is None:
            return []
        from arena_ls.authoring.run_feedback.phrases import verdict_lines

        return verdict_lines(self.matched(document), offset)

    def test_ids(self, document: Document) -> list[str]:
        """The tests that the last baseline saw."""
        return self.of(document).test_ids

    def document_at(self, path: Path) -> Document | None:
        return self._server.documents.at(path) or self.closed_packs.get(path)

    def repo_of(self, pack: Path) -> Path | None:
        """The repository that the pack's last command named, if it named one."""
        return self._repos.get(pack)

    def use_repo(self, pack: Path, repo: Path | None) -> None:
        if (pack, repo) not in self._repos.items():
            self._repos[pack] = repo
            remember_pack(self._workspace, pack, repo)

    def source_of(self, pack: Path) -> Path | None:
        """The folder that the pack is about, once that is known."""
        tracker = self._packs.get(pack)
        return tracker.places.source if tracker and tracker.places else None

    def homes(self) -> list[Path]:
        """Where the followed packs keep their runs."""
        return [tracker.places.home for tracker in list(self._packs.values()) if tracker.places]

    def add_working_tree(self, pack: Path, verdicts: list[CitedResult], stamp: int | None) -> None:
        if (tracker := self._packs.get(pack)) and self._server.documents.at(pack):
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

    def note_opened(self, document: Document) -> None:
        """The editor's text takes the place of the disk's."""
        if document.path and document.path in self.closed_packs:
            self._drop_closed(document.path)

    def forget(self, document: Document) -> None:
        if document.path and not self._server.documents.at(document.path):
            self._packs.pop(document.path, None)

    async def poll(self) -> None:
        """Refreshes if a store or the open packs changed. Finding that out reads no pack."""
        # A run whose process is killed changes no file, so one under way is always read again.
        running = any(tracker.is_running for tracker in self._packs.values())
        if running or await self._state() != self._seen:
            await self.refresh()

    async def refresh(self, *, runs_only: bool = False) -> None:
        """Looks at the disk. Runs come first, since the first look at a proof can be slow."""
        async with self._reading_runs:
            # Noted on every look, or a run that came and went between two polls would stay shown.
            self._seen = None if runs_only else await self._state()
            await self._refresh_runs(list(self._open_packs()), stores=None)
            with contained("Looking for packs that have run"):
                stores = await self._stores_stamp()
                await self._find_closed()
                await self._refresh_runs(list(self.closed_packs.values()), stores)
        for document in () if runs_only else list(self._open_packs()):
            if document.path and (tracker := self._packs.get(document.path)):
                with contained(f"Reading the proof of {document.name}"):
                    await self._refresh_proof(tracker)

    @property
    def _workspace(self) -> Path | None:
        return next(iter(self._server.folders), None)

    @cached_property
    def _repos(self) -> dict[Path, Path | None]:
        return known_packs(self._workspace)

    def _open_packs(self) -> Iterator[Document]:
        return (each for each in self._server.documents if each.path and each.kind == "pack")

    async def _state(self) -> object:
        return list(self._open_packs()), await self._stores_stamp()

    async def _stores_stamp(self) -> object:
        return await asyncio.to_thread(stores_stamp, {*self._finder.homes, *self.homes()})

    async def _find_closed(self) -> None:
        documents = self._server.documents
        opened = [document.path for document in documents if document.path]
        found = await asyncio.to_thread(
            self._finder.find, self._server.folders, list(self._repos), opened, documents
        )
        for path in self.closed_packs.keys() - found.keys():
            self._drop_closed(path)
            self._packs.pop(path, None)
        for path, document in found.items():
            if not documents.at(path) and self.closed_packs.get(path) is not document:
                self.closed_packs[path] = document
                self._server.diagnostics.refresh(document)

    def _drop_closed(self, path: Path) -> None:
        self._server.diagnostics.refresh(self.closed_packs.pop(path))

    async def _refresh_runs(self, documents: list[Document], stores: object) -> None:
        """While the stamp of the `stores` stays the same, so does a pack's last run."""

        folders, wanted = self._server.folders, []
        for document in documents:
            if path := document.path:
                tracker = self._packs[path] = self._packs.get(path) or PackTracker(path)
                with contained(f"Reading {document.name}"):
                    tracker.read(document)
                    wanted.append((tracker, self.repo_of(path), working_folder(self._server, path)))

        def look() -> Iterator[tuple[PackTracker, dict[str, Any]]]:
            for tracker, repo, cwd in wanted:
                with contained(f"Reading the last run of {tracker.path.name}"):
                    run = tracker.find_run(repo, cwd, folders, stores)
                    last, unreadable = (
                        (None, run) if isinstance(run, UnreadableRun) else (run, None)
                    )
                    differs = bool(
                        last and tracker.find_hidden_files_changed(last, self._file_changes)
                    )
                    found = {"last_run": last, "unreadable_run": unreadable}
                    yield tracker, {**found, "hidden_files_changed": differs}

        for tracker, changes in await asyncio.to_thread(list, look()) if wanted else ():
            self._update(tracker, **changes)

    async def _refresh_proof(self, tracker: PackTracker) -> None:
        async with tracker.reading_repository:
            proof, known = await asyncio.to_thread(tracker.find_proof, self._file_changes)
            self._update(tracker, last_proof=proof, proof_known=known)
            if tracker.judged_trees:
                changed = await asyncio.to_thread(tracker.find_outdated)
                self._update(tracker, working_tree_changed=changed)

    def _update(self, tracker: PackTracker, **changes: Any) -> None:
        before, tracker.results = tracker.results, replace(tracker.results, **changes)
        document = self.document_at(tracker.path)
        if document and tracker.results != before:
            self.changed.send(document)
