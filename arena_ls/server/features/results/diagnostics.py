"""Shows the last run and proof as diagnostics, whoever started them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.server.documents import Document
from arena_ls.server.messages.results_changed import ResultsChanged
from arena_ls.server.server import Server

if TYPE_CHECKING:
    from arena_ls.authoring.run_feedback.findings import ResultFinding

# Always polled: an editor may not watch `.arena/`, and no file changes when a run's process dies.
_POLL_SECONDS = 1


def register(server: Server) -> None:
    def findings(document: Document) -> Sequence["ResultFinding"]:
        if document.kind != "pack" or server.results.of(document).is_empty:
            return ()
        from arena_ls.authoring.run_feedback.findings import result_findings

        return result_findings(server.results.matched(document))

    def on_open(document: Document) -> None:
        if not document.edits:
            server.results.note_opened(document)
            # After the text's own findings, which are published on the next turn of the loop.
            server.spawn(_refresh_after(server, 0.01))

    def on_close(document: Document) -> None:
        if document.kind == "pack":
            server.results.forget(document)
            server.spawn(server.results.refresh(runs_only=True))

    def on_files(_: list[Path]) -> None:
        server.results.note_changed_files()
        server.spawn(server.results.refresh())

    def on_results(document: Document) -> None:
        server.diagnostics.refresh(document)
        server.announce("arena/resultsChanged", ResultsChanged(uri=document.uri))

    server.diagnostics.add_source("run result", findings, closed_too=True)
    server.document_changed.connect(on_open)
    server.document_closed.connect(on_close)
    server.files_changed.connect(on_files)
    server.results.changed.connect(on_results)
    server.ready.connect(lambda _: server.spawn(_poll(server)))


async def _poll(server: Server) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        await server.results.poll()


async def _refresh_after(server: Server, seconds: float) -> None:
    await asyncio.sleep(seconds)
    await server.results.refresh()
