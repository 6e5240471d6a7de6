"""Shows the last run and proof as diagnostics, whoever started them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.server.documents import Document
from arena_ls.server.messages.arguments import Arguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import pack_location

if TYPE_CHECKING:
    from arena_ls.authoring.run_feedback.findings import ResultFinding

# Always polled: an editor may not watch `.arena/`, and a writer's death changes no file.
_POLL_SECONDS = 1


class ClearArguments(Arguments):
    uri: str | None = None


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
        server.announce("arena/resultsChanged", {"uri": document.uri})

    server.diagnostics.add_source("run result", findings, closed_too=True)
    server.add_command("arena.clearResults", ClearArguments, _clear)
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


async def _clear(server: Server, arguments: ClearArguments) -> None:
    from arena_ls.server.results.cleared import mark_cleared

    open_packs = (each.path for each in server.documents if each.path and each.kind == "pack")
    everywhere = [*server.folders, *open_packs, *server.results.closed_packs]
    places = [pack_location(arguments.uri)] if arguments.uri else everywhere
    for place in places:
        mark_cleared(place)
        server.results.forget_working_trees(place)
    await server.results.refresh()
