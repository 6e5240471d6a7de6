"""Finds the packs that a workspace has run and that are not open. It blocks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.repository.location import locate
from arena_ls.server.documents import Document, Documents
from arena_ls.server.workspace.working_files import file_stamp


class ClosedPacks:
    """One thread at a time may use it."""

    def __init__(self) -> None:
        self.homes: list[Path] = []
        """Where the workspace folders keep their runs."""
        self._read: dict[Path, tuple[Hashable, Document]] = {}

    def find(
        self,
        folders: Sequence[Path],
        known: Iterable[Path],
        opened: Iterable[Path],
        documents: Documents,
    ) -> Mapping[Path, Document]:
        """`known` are the packs that were run from this workspace, wherever they are."""
        homes = (locate(None, cwd=folder).home for folder in folders)
        self.homes = list(dict.fromkeys([*homes, *folders]))
        taken = {path.resolve() for path in opened}
        read = {}
        for path in dict.fromkeys([*known, *self._in_runs(folders)]):
            with suppress(OSError, ArenaError):
                if (real := path.resolve()) not in taken:
                    taken.add(real)
                    read[path] = self._document(path, documents)
        self._read = read
        return {path: document for path, (_, document) in read.items() if document.kind == "pack"}

    def _in_runs(self, folders: Sequence[Path]) -> Iterator[Path]:
        if not any((home / ".arena" / "runs").is_dir() for home in self.homes):
            return
        # Imported late, for the reason that `PackTracker` gives.
        from arena_ls.server.results.run_finder import packs_that_ran

        # A run has the real path, and the editor may know the folder through a link.
        spellings = {folder.resolve(): folder for folder in folders}
        for home in self.homes:
            for path in packs_that_ran(home):
                holders = [real for real in spellings if path.is_relative_to(real)]
                if holders:
                    yield spellings[holders[0]] / path.relative_to(holders[0])

    def _document(self, path: Path, documents: Documents) -> tuple[Hashable, Document]:
        stamp = file_stamp(path.stat())
        if path in self._read and self._read[path][0] == stamp:
            return self._read[path]
        document = documents.on_disk(path)
        # Analysed in this thread, so that the event loop does not have to.
        _ = document.kind == "pack" and document.analysis
        return stamp, document
