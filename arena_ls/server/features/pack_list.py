"""The packs of the workspace and their judges, for pickers and test explorers."""

import asyncio
from pathlib import Path
from typing import Any

from arena_ls.errors import ArenaError
from arena_ls.server.arguments import Arguments
from arena_ls.server.documents import Document
from arena_ls.server.homes import local_path
from arena_ls.server.positions import Lines
from arena_ls.server.server import Server


class ListArguments(Arguments):
    uri: str | None = None


def register(server: Server) -> None:
    server.add_command("arena.listPacks", ListArguments, list_packs)


async def list_packs(server: Server, arguments: ListArguments) -> dict[str, Any]:
    def work() -> list[dict[str, Any]]:
        paths = [local_path(arguments.uri)] if arguments.uri else _candidates(server)
        return [pack for path in paths if (pack := _described(server, path))]

    return {"packs": await asyncio.to_thread(work)}


def _candidates(server: Server) -> list[Path]:
    from arena_ls.pack.load import find_packs

    found = [path for folder in server.folders if folder.is_dir() for path in find_packs(folder)]
    return sorted({*found, *(document.path for document in server.documents if document.path)})


def _described(server: Server, path: Path) -> dict[str, Any] | None:
    from arena_ls.pack.identity import judge_fingerprint
    from arena_ls.pack.load import read_pack_text
    from arena_ls.pack.recognition import is_pack
    from arena_ls.results.store import opened_files_folder

    if not path.is_file() or path.is_relative_to(opened_files_folder()):
        return None
    unreadable: dict[str, Any] = {
        "uri": path.as_uri(),
        "id": None,
        "title": path.name,
        "judges": [],
    }
    try:
        document = server.documents.at(path) or Document(
            path.as_uri(), path, 0, Lines(read_pack_text(path), server.documents.encoding)
        )
    except ArenaError as error:
        return unreadable | {"problem": str(error)} if is_pack(path.name, "") else None
    if document.kind != "pack":
        return None

    analysis = document.analysis
    errors = (finding.message for finding in analysis.findings if finding.severity == "error")
    named = {key: entry.value.text for key, entry in analysis.keys.items()}
    # A duplicate id is an error of the pack, and the first judge keeps the name.
    first = {judge.id: judge for judge in reversed(analysis.judges)}
    return {
        "uri": document.uri,
        "id": named.get("id") or None,
        "title": named.get("title") or path.name,
        "problem": None if analysis.pack else next(errors, "The pack is not valid."),
        "judges": [
            {
                "id": judge.id,
                "label": judge.label or judge.id,
                "type": judge.type,
                "range": document.lines.range(judge.start, judge.end),
                "fingerprint": judge_fingerprint(judge.model) if judge.model else None,
            }
            for judge in analysis.judges
            if first[judge.id] is judge
        ],
    }
