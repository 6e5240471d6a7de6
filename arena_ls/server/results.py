"""Keeps each open pack's last run and proof in step with the disk, off the typing path."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena_ls.authoring.results import LastProof, LastRun, PackResults, Verdict
from arena_ls.errors import ArenaError
from arena_ls.server.documents import Document
from arena_ls.server.signals import Signal, contained

if TYPE_CHECKING:
    from arena_ls.authoring.result_matching import Matched
    from arena_ls.server.proof_finder import ProofFinder
    from arena_ls.server.run_finder import RunFinder
    from arena_ls.server.server import Server
    from arena_ls.workspace.repository import Places


class Results:
    def __init__(self, server: "Server") -> None:
        self.changed: Signal[Document] = Signal()
        self._server = server
        self._packs: dict[Path, _Tracker] = {}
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

    def add_working_tree(self, pack: Path, verdicts: list[Verdict]) -> None:
        if tracker := self._packs.get(pack):
            new = {verdict.result.id: verdict for verdict in verdicts}
            # A judge that has moved has a new default id, and its old verdict must go.
            labels = {verdict.result.label for verdict in verdicts}
            old = tracker.results.working_tree.items()
            kept = {key: verdict for key, verdict in old if verdict.result.label not in labels}
            changed = tracker.results.working_tree_changed - new.keys()
            self._update(tracker, working_tree=kept | new, working_tree_changed=changed)

    def forget_working_trees(self, under: Path) -> None:
        for tracker in self._packs.values():
            if tracker.path.is_relative_to(under):
                self._update(tracker, working_tree={})

    def note_changed_files(self, paths: list[Path]) -> None:
        self._file_changes += 1
        for tracker in self._packs.values():
            source = tracker.places.source if tracker.places else tracker.path
            if any(path.is_relative_to(source) and path not in self._packs for path in paths):
                self._update(tracker, working_tree_changed=frozenset(tracker.results.working_tree))

    def forget(self, document: Document) -> None:
        if document.path and not self._server.documents.at(document.path):
            self._packs.pop(document.path, None)

    async def refresh(self, *, proofs: bool = True) -> None:
        """Looks at the disk. It is cheap while nothing changes."""
        for document in self._server.documents:
            if document.path and document.kind == "pack":
                with contained(f"Reading the results of {document.name}"):
                    await self._refresh(document.path, proofs=proofs)

    async def _refresh(self, path: Path, *, proofs: bool) -> None:
        from arena_ls.server.packs import working_folder

        if (document := self._server.documents.at(path)) is None:
            return
        tracker = self._packs.setdefault(path, _Tracker(path))
        tracker.read(document)
        cwd, folders = working_folder(self._server, path), self._server.folders
        async with tracker.finding_run:
            run = await asyncio.to_thread(tracker.find_run, self.repo_of(path), cwd, folders)
            self._update(tracker, last_run=run)
        if proofs:
            async with tracker.finding_proof:
                proof, known = await asyncio.to_thread(tracker.find_proof, self._file_changes)
                self._update(tracker, last_proof=proof, proof_known=known)

    def _update(self, tracker: "_Tracker", **changes: Any) -> None:
        before, tracker.results = tracker.results, replace(tracker.results, **changes)
        document = self._server.documents.at(tracker.path)
        if document and tracker.results != before:
            self.changed.send(document)


class _Tracker:
    """One open pack. A pack that has never run costs none of the imports that results need."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.results = PackResults()
        self.places: Places | None = None
        self.finding_run = asyncio.Lock()
        self.finding_proof = asyncio.Lock()
        self._document: Document | None = None
        self._task = ""
        self._repo_source = "user"
        self._runs: RunFinder | None = None
        self._proofs: ProofFinder | None = None

    def read(self, document: Document) -> None:
        """While a mistake hides one of these keys, its last value stands."""
        analysis, self._document = document.analysis, document
        self._task = analysis.pack_id or self._task
        if "repoSource" in analysis.keys:
            self._repo_source = analysis.keys["repoSource"].value.text
        elif analysis.pack_id:
            self._repo_source = "user"

    def find_run(self, repo: Path | None, cwd: Path, folders: list[Path]) -> LastRun | None:
        from arena_ls.workspace.repository import Places, locate

        try:
            self.places = locate(self.path, self._repo_source, repo=repo, cwd=cwd)
        except ArenaError:
            home = locate(self.path, cwd=cwd).home
            self.places = Places(home, home)
        homes = list(dict.fromkeys([self.places.home, *folders]))
        if not any((home / ".arena" / "runs").is_dir() for home in homes):
            return None
        from arena_ls.server.cleared import cleared_at
        from arena_ls.server.run_finder import RunFinder

        self._runs = self._runs or RunFinder(self.path)
        return self._runs.find(self._task, homes, cleared_at(self.path))

    def find_proof(self, file_changes: int) -> tuple[LastProof | None, bool]:
        """The proof, and whether the pack's proof state is to be shown."""
        if not (self.places and self._document and (self.places.home / ".arena/proofs").is_dir()):
            return None, True
        from arena_ls.pack.model import PackFile
        from arena_ls.results.proofs import proof_path
        from arena_ls.server.cleared import cleared_at
        from arena_ls.server.proof_finder import ProofFinder

        file = proof_path(self.places.home, self._task)
        try:
            saved_at = file.stat().st_mtime_ns
        except (OSError, ValueError):
            return None, True
        if saved_at <= cleared_at(self.path):
            return None, False
        analysis = self._document.analysis
        pack = analysis.pack and PackFile(self.path, analysis.text, analysis.pack)
        self._proofs = self._proofs or ProofFinder()
        found = self._proofs.find(self._task, pack, self.places, (file, saved_at), file_changes)
        return found, True
