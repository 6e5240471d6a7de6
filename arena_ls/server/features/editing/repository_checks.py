"""The findings that need the repository. They come from a thread, once typing pauses."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.pack.findings import Finding
from arena_ls.server.diagnostics import bug_in
from arena_ls.server.documents import Document, TextChange
from arena_ls.server.server import Server
from arena_ls.server.signals import contained
from arena_ls.server.workspace.packs import working_folder

if TYPE_CHECKING:
    from arena_ls.authoring.analysis import Analysis
    from arena_ls.repository.fairness.expectation import Expectation
    from arena_ls.server.workspace.checked_inputs import CheckedInputs

_PAUSE_SECONDS = 0.3


def register(server: Server) -> None:
    checks = _Checks(server)
    server.diagnostics.add_source("repository", checks.findings)
    server.document_changed.connect(checks.follow)
    server.document_closed.connect(checks.forget)
    server.files_changed.connect(checks.check_again)


class _Checks:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._found: dict[str, Sequence[Finding]] = {}
        self._inputs: dict[str, tuple[object, CheckedInputs]] = {}
        self._needed: dict[str, list[Expectation]] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._waiting: set[str] = set()
        self._turn = asyncio.Lock()

    def findings(self, document: Document) -> Sequence[Finding]:
        """What the hidden tests need is kept, and held against the prompt on every keystroke."""
        found, needed = self._found.get(document.uri, ()), self._needed.get(document.uri)
        if needed and document.kind == "pack":
            from arena_ls.authoring.rules.prompt import check_expectations

            return [*found, *check_expectations(document.analysis.document, needed)]
        return found

    def follow(self, document: Document) -> None:
        """Until the next check, findings move with their text."""
        found = self._found.get(document.uri, ())
        for edit in document.edits:
            found = list(_moved(found, edit))
        self._found[document.uri] = found
        if timer := self._timers.get(document.uri):
            timer.cancel()
        self._timers[document.uri] = asyncio.get_running_loop().call_later(
            _PAUSE_SECONDS, self._request, document.uri
        )

    def forget(self, document: Document) -> None:
        self._found.pop(document.uri, None)
        self._needed.pop(document.uri, None)
        self._inputs.pop(document.uri, None)
        if timer := self._timers.pop(document.uri, None):
            timer.cancel()

    def check_again(self, _: list[Path]) -> None:
        for document in self._server.documents:
            if document.kind == "pack":
                self._request(document.uri)

    def _request(self, uri: str) -> None:
        if uri not in self._waiting:
            self._waiting.add(uri)
            self._server.spawn(self._check(uri))

    async def _check(self, uri: str) -> None:
        async with self._turn:
            self._waiting.remove(uri)
            document = self._server.documents.pack(uri)
            if document is None or document.path is None:
                return
            repo = self._server.results.repo_of(document.path)
            cwd = working_folder(self._server, document.path)
            found, inputs = [bug_in("repository")], None
            needed: list[Expectation] = []
            with contained("The repository checks"):
                # The last inputs are held meanwhile, so that their list of files is kept.
                checked, last = self._inputs.get(uri, (None, None))
                is_same = checked == (document, repo, cwd)
                if last and is_same and not await asyncio.to_thread(last.have_changed):
                    return
                checking = asyncio.to_thread(_check, document.analysis, document.path, repo, cwd)
                found, needed, inputs = await checking
        if inputs and self._server.documents.get(uri):
            self._inputs[uri] = ((document, repo, cwd), inputs)
        else:
            self._inputs.pop(uri, None)
        if self._server.documents.get(uri) is not document:
            return
        if (found, needed) != (list(self._found.get(uri, ())), self._needed.get(uri, [])):
            self._found[uri], self._needed[uri] = found, needed
            self._server.diagnostics.refresh(document)


def _check(
    analysis: "Analysis", path: Path, repo: Path | None, cwd: Path
) -> tuple[list[Finding], "list[Expectation]", "CheckedInputs"]:
    from arena_ls.authoring.rules.prompt import UNSTATED_EXPECTATION
    from arena_ls.authoring.rules.repository.checking import check_repository
    from arena_ls.server.workspace.checked_inputs import CheckedInputs

    inputs = CheckedInputs(analysis)
    checked = check_repository(analysis, path, repo=repo, cwd=cwd, list_files=inputs.list_files)
    inputs.settle(path, checked.watched)
    found = [each for each in checked.findings if each.code != UNSTATED_EXPECTATION.code]
    return found, checked.expectations, inputs


def _moved(findings: Sequence[Finding], edit: TextChange) -> Iterator[Finding]:
    """A finding whose own text was edited is dropped. So are fixes, which may no longer fit."""
    growth = edit.length - (edit.end - edit.start)
    for finding in findings:
        if finding.end < edit.start:
            yield finding._replace(fixes=())
        elif finding.start > edit.end:
            yield finding._replace(start=finding.start + growth, end=finding.end + growth, fixes=())
