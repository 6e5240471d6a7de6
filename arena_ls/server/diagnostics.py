"""Merges what each source finds in a document, so that no source erases another's findings."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lsprotocol import types

from arena_ls.authoring.run_feedback.results import Citation
from arena_ls.pack.findings import Finding
from arena_ls.server.documents import Document
from arena_ls.server.positions import Positions
from arena_ls.server.signals import Signal, contained

if TYPE_CHECKING:
    from arena_ls.authoring.run_feedback.findings import ResultFinding
    from arena_ls.server.server import Server

FindingSource = Callable[[Document], Sequence["Finding | ResultFinding"]]

SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}


class Diagnostics:
    def __init__(self, server: "Server") -> None:
        self.coverage_changed: Signal[Document] = Signal()
        """A document's findings were withdrawn, or restored."""
        self._server = server
        self._sources: dict[str, FindingSource] = {}
        self._of_closed_packs: set[str] = set()
        self._due: dict[str, None] = {}
        self._published: set[str] = set()
        self._withdrawn: set[Document] = set()

    def add_source(self, name: str, source: FindingSource, *, closed_too: bool = False) -> None:
        """A source is asked on every keystroke, so it answers from what it already knows."""
        self._sources[name] = source
        if closed_too:
            self._of_closed_packs.add(name)

    def findings(self, document: Document) -> list["Finding | ResultFinding"]:
        found: list[Finding | ResultFinding] = []
        is_closed = document in self._server.results.closed_packs.values()
        for name, source in self._sources.items():
            if is_closed and name not in self._of_closed_packs:
                continue
            own: Sequence[Finding | ResultFinding] = [bug_in(name)]
            with contained(f"The {name} checks"):
                own = source(document)
            found += own
        return found

    def refresh(self, document: Document) -> None:
        """Publishes with no delay, but after the edits that have already arrived."""
        if not self._due:
            asyncio.get_running_loop().call_soon(self._publish_due)
        self._due[document.uri] = None

    def withdraw(self, document: Document) -> None:
        """For a file that is gone while its editor stays. An edit brings the findings back."""
        self._withdrawn.add(document)
        self.refresh(document)
        self.coverage_changed.send(document)

    def restore(self, document: Document) -> None:
        if document in self._withdrawn:
            self._withdrawn.remove(document)
            self.refresh(document)
            self.coverage_changed.send(document)

    def covers(self, document: Document) -> bool:
        return document.kind != "other" and document not in self._withdrawn

    def _publish_due(self) -> None:
        due, self._due = self._due, {}
        open_now = {document.uri: document for document in self._server.documents}
        self._withdrawn.intersection_update(open_now.values())
        closed = {each.uri: each for each in self._server.results.closed_packs.values()}
        # Withdrawals first, since a file's URI is spelt the client's way once it is open.
        for uri in sorted(due, key=lambda uri: uri in open_now or uri in closed):
            with contained(f"Publishing diagnostics for {uri}"):
                self._publish(uri, open_now.get(uri) or closed.get(uri), is_open=uri in open_now)

    def _publish(self, uri: str, document: Document | None, *, is_open: bool) -> None:
        found = []
        if document and self.covers(document):
            found = [to_diagnostic(document, finding) for finding in self.findings(document)]
        if found or (document and is_open and self.covers(document)):
            self._published.add(uri)
        elif uri in self._published:
            self._published.remove(uri)
        else:
            return
        version = document.version if document and is_open else None
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri=uri, diagnostics=found, version=version)
        )


def bug_in(source: str) -> Finding:
    """With no finding, a file whose checks crashed would look clean."""
    message = f"arena-ls hit a bug in its {source} checks, and may miss problems. See its log."
    return Finding("internal-error", "warning", message, 0, 0)


def to_diagnostic(document: Document, finding: "Finding | ResultFinding") -> types.Diagnostic:
    where = document.lines.range(finding.start, finding.end)
    related = [
        types.DiagnosticRelatedInformation(
            location=types.Location(
                uri=citation.file.as_uri() if citation.file else document.uri,
                range=cited_range(citation, document.lines.encoding) if citation.file else where,
            ),
            message=citation.message,
        )
        for citation in (() if isinstance(finding, Finding) else finding.citations)
    ]
    return types.Diagnostic(
        range=where,
        message=finding.message,
        severity=SEVERITIES[finding.severity],
        code=finding.code,
        source="arena",
        related_information=related or None,
    )


def cited_range(citation: Citation, encoding: str) -> types.Range:
    """From the cited column to the end of its line."""
    where = Positions(citation.line_text, encoding).range(citation.column, len(citation.line_text))
    where.start.line = where.end.line = citation.line
    return where
