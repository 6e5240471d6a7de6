"""Reads one pack's results from the disk. The `find_` methods block."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.authoring.run_feedback.results import LastProof, LastRun, PackResults, UnreadableRun
from arena_ls.errors import ArenaError
from arena_ls.pack.model import PackFile
from arena_ls.repository.location import Places, locate
from arena_ls.server.documents import Document
from arena_ls.server.results.cleared import cleared_at
from arena_ls.server.workspace.tree_stamp import TreeStamp

if TYPE_CHECKING:
    from arena_ls.server.results.hidden_files import HiddenFileCheck
    from arena_ls.server.results.proof_finder import ProofFinder
    from arena_ls.server.results.run_finder import RunFinder


class PackTracker:
    """The models of stored results are slow to import, so each finder waits until there are any."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.results = PackResults()
        self.places: Places | None = None
        self.judged_trees: dict[str, int | None] = {}
        """The stamp of the working tree that each judge last saw."""
        self.reading_repository = asyncio.Lock()
        self._document: Document | None = None
        self._task = ""
        self._repo_source = "user"
        self._tree: TreeStamp | None = None
        self._found: tuple[object, LastRun | UnreadableRun | None] = (None, None)
        self._runs: RunFinder | None = None
        self._proofs: ProofFinder | None = None
        self._hidden_files: HiddenFileCheck | None = None

    @property
    def is_running(self) -> bool:
        """Whether a run of the pack was under way when we last looked."""
        return self._runs is not None and self._runs.is_running

    def read(self, document: Document) -> None:
        """Keeps the last `id` and `repoSource` while a mistake in the text hides them."""
        analysis, self._document = document.analysis, document
        self._task = analysis.pack_id or self._task
        if "repoSource" in analysis.keys:
            self._repo_source = analysis.keys["repoSource"].value.text
        elif analysis.pack_id:
            self._repo_source = "user"

    def find_run(
        self, repo: Path | None, cwd: Path, folders: list[Path], stores: object = None
    ) -> LastRun | UnreadableRun | None:
        """With the same `stores_stamp` as last time, the answer is the same."""
        asked = (self._document, repo, cwd, folders, stores)
        if stores is None or self.is_running or asked != self._found[0]:
            self._found = (asked, self._search(repo, cwd, folders))
        return self._found[1]

    def _search(
        self, repo: Path | None, cwd: Path, folders: list[Path]
    ) -> LastRun | UnreadableRun | None:
        try:
            self.places = locate(self.path, self._repo_source, repo=repo, cwd=cwd)
        except ArenaError:
            home = locate(self.path, cwd=cwd).home
            self.places = Places(home, home)
        around = (locate(None, cwd=folder).home for folder in folders)
        homes = list(dict.fromkeys([self.places.home, *around, *folders]))
        if not any((home / ".arena" / "runs").is_dir() for home in homes):
            self._runs = None
            return None
        from arena_ls.server.results.run_finder import RunFinder

        self._runs = self._runs or RunFinder(self.path)
        return self._runs.find(self._task, homes, cleared_at(self.path))

    def find_hidden_files_changed(self, last: LastRun, file_changes: int) -> bool:
        from arena_ls.server.results.hidden_files import HiddenFileCheck

        self._hidden_files = self._hidden_files or HiddenFileCheck(self.path)
        source = self.places.source if self.places else None
        return source is not None and self._hidden_files.changed_since(last, source, file_changes)

    def find_proof(self, file_changes: int) -> tuple[LastProof | None, bool]:
        """The proof, and whether the pack's proof state is to be shown."""
        if not (self.places and self._document and (self.places.home / ".arena/proofs").is_dir()):
            return None, True
        from arena_ls.results.records.proofs import proof_path
        from arena_ls.server.results.proof_finder import ProofFinder

        file = proof_path(self.places.home, self._task)
        try:
            saved_at = file.stat().st_mtime_ns
        except (OSError, ValueError):
            return None, True
        if saved_at <= cleared_at(self.path):
            return None, False
        analysis = self._document.analysis
        pack = PackFile(self.path, analysis.text, analysis.pack) if analysis.pack else None
        self._proofs = self._proofs or ProofFinder()
        found = self._proofs.find(self._task, pack, self.places, (file, saved_at), file_changes)
        return found, True

    def find_outdated(self) -> frozenset[str]:
        """The judges whose verdict is on a working tree that has changed since."""
        stamps = dict(self.judged_trees)
        if not stamps or not self.places:
            return frozenset()

        if self._tree is None or self._tree.tree.source != self.places.source:
            self._tree = TreeStamp(self.places.source, self.path)
        now = self._tree.current()
        return frozenset(judge for judge, stamp in stamps.items() if now is None or stamp != now)
