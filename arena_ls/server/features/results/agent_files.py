"""Shows a failed judge's evidence in the file that it cites, as the agent left that file.

Most editors do not tell this server of a Python or JavaScript file, so the evidence is
published in advance. It is a hint until we hear that the file is open, which keeps it out of
the list of problems, where the pack already has it.
"""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from arena_ls.authoring.run_feedback.results import Citation, CitedResult
from arena_ls.errors import ArenaError
from arena_ls.repository.location import locate
from arena_ls.server.diagnostics import SEVERITIES, cited_range
from arena_ls.server.documents import Document
from arena_ls.server.server import Server
from arena_ls.system.folders import cache_folder


def register(server: Server) -> None:
    files = _AgentFiles(server)
    server.results.changed.connect(files.publish)
    server.diagnostics.coverage_changed.connect(files.publish)
    server.document_changed.connect(files.on_open)
    server.document_closed.connect(files.on_close)


class _AgentFiles:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._of_open_files: dict[str, list[CitedResult]] = {}

    def on_open(self, document: Document) -> None:
        if not document.edits and document.path and document.kind == "other":
            self._server.spawn(self._look_up(document.uri, document.path))

    def on_close(self, document: Document) -> None:
        self._of_open_files.pop(document.uri, None)
        self.publish(document)

    def publish(self, _: object = None) -> None:
        wanted: dict[str, list[types.Diagnostic]] = {}
        for document in self._server.documents:
            last = self._server.results.of(document).last_run
            if last and self._server.diagnostics.covers(document):
                for verdicts in last.verdicts.values():
                    self._add(wanted, verdicts)
                for citations in last.suspicions.values():
                    self._add_each(wanted, citations, "suspicious-patch", "warning")
            self._add(wanted, self._of_open_files.get(document.uri, ()), only=document.path)
        # Withdrawals first, since a file's URI is spelt the client's way once it is open.
        for uri in (*(self._published.keys() - wanted.keys()), *wanted):
            if wanted.get(uri) != self._published.get(uri):
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri=uri, diagnostics=wanted.get(uri, []))
                )
        self._published = wanted

    def _add(
        self,
        wanted: dict[str, list[types.Diagnostic]],
        verdicts: Iterable[CitedResult],
        only: Path | None = None,
    ) -> None:
        for verdict in verdicts:
            citations = (each for each in verdict.citations if only in (None, each.file))
            severity = "error" if verdict.result.critical else "warning"
            self._add_each(wanted, citations, "judge-failed", severity)

    def _add_each(
        self,
        wanted: dict[str, list[types.Diagnostic]],
        citations: Iterable[Citation],
        code: str,
        severity: str,
    ) -> None:
        documents = self._server.documents
        for citation in citations:
            if citation.file and citation.in_work:
                opened = documents.at(citation.file)
                diagnostic = types.Diagnostic(
                    range=cited_range(citation, documents.encoding),
                    message=f"{citation.message}\n\n{citation.detail}".strip(),
                    severity=SEVERITIES[severity if opened else "hint"],
                    code=code,
                    source="arena",
                )
                own = wanted.setdefault(opened.uri if opened else citation.file.as_uri(), [])
                if diagnostic not in own:
                    own.append(diagnostic)

    async def _look_up(self, uri: str, path: Path) -> None:
        """The file may be from an older run, or from one whose pack is not open."""

        if not path.is_relative_to(cache_folder()):
            return
        verdicts = await asyncio.to_thread(_verdicts_citing, path, self._server.folders)
        if self._server.documents.get(uri):
            self._of_open_files[uri] = verdicts
            self.publish()


def _verdicts_citing(path: Path, folders: list[Path]) -> list[CitedResult]:
    from arena_ls.results.store.runs import StoredRun, opened_files_folder, runs_folder
    from arena_ls.server.results.run_finder import verdicts_of

    if not path.is_relative_to(opened_files_folder()):
        return []
    run_id, *place = path.relative_to(opened_files_folder()).parts[:4]
    for folder in folders:
        stored = StoredRun(runs_folder(locate(None, cwd=folder).home) / run_id)
        try:
            run = stored.load()
        except ArenaError:
            continue
        for trial in run.trials:
            if list(stored.trial_folder(trial).parts[-3:]) == place:
                return list(verdicts_of(stored, run, trial))
    return []
