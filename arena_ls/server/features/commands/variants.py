"""The agents that a repository can compare, and adding one to its arena.toml."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lsprotocol import types

from arena_ls.errors import ArenaError
from arena_ls.server.features.commands.consent import ask_trust
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.arguments import Arguments, NotRunError, explained, with_short_paths
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of
from arena_ls.server.workspace.packs import runner_options

if TYPE_CHECKING:
    from arena_ls.results.records.variants import Preflight
    from arena_ls.settings.project import ProjectSettings


class ListArguments(Arguments):
    uri: str | None = None
    preflight: Literal["none", "trusted", "all"] = "none"


class CheckArguments(Arguments):
    uri: str | None = None
    name: str = "not-named-yet"
    fields: dict[str, Any]


class AddArguments(Arguments):
    uri: str | None = None
    name: str
    fields: dict[str, Any]


def register(server: Server) -> None:
    server.add_command("arena.listAgents", ListArguments, list_agents)
    server.add_command("arena.checkVariant", CheckArguments, check_variant)
    server.add_command("arena.addVariant", AddArguments, add_variant)


async def list_agents(server: Server, arguments: ListArguments) -> dict[str, Any]:
    def read() -> "ProjectSettings":
        import arena_ls.agents.registry  # noqa: F401

        return runner_options(server, None).settings(home_of(server, arguments.uri))

    settings = await asyncio.to_thread(read)

    from arena_ls.agents.registry import available, tier_of
    from arena_ls.settings.adapters import ADAPTERS

    which = arguments.preflight
    checked = {} if which == "none" else await _preflights(server, settings, which)
    agents = [
        {
            "name": choice.name,
            "adapter": choice.adapter,
            "tier": choice.tier,
            "description": choice.description,
            "configured": choice.name in settings.agents,
            "preflight": found.model_dump() if (found := checked.get(choice.name)) else None,
        }
        for choice in available(settings)
    ]
    adapters = [
        {"name": name, "tier": tier, "description": known.description, "keys": list(known.keys)}
        for name, known in ADAPTERS.items()
        if (tier := tier_of(name)) != "blocked"
    ]
    return {"agents": agents, "adapters": adapters}


async def check_variant(server: Server, arguments: CheckArguments) -> dict[str, Any]:
    try:
        await _with_variant(server, arguments)
    except ArenaError as error:
        return {"problem": with_short_paths(explained(error), server.folders)}
    return {"problem": None}


async def add_variant(server: Server, arguments: AddArguments) -> dict[str, Any]:
    """An open file is edited in the editor, so that its unsaved changes survive."""
    from arena_ls.settings.project import write_settings_text

    path, text, edited = await _with_variant(server, arguments)
    document = server.documents.at(path)
    same = next((at for at, each in enumerate(text) if edited[at] != each), len(text))

    if document:
        edit = types.TextEdit(document.lines.range(same, len(text)), edited[same:])
        changes = types.WorkspaceEdit(changes={document.uri: [edit]})
        answer = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(changes))
        if not answer.applied:
            raise ArenaError(f"The editor did not change {path}. Close it there, and try again.")
    else:
        write_settings_text(path, edited)
    start = len(edited) - len(edited[same:].lstrip())
    return {"uri": path.as_uri(), "line": edited.count("\n", 0, start)}


async def _with_variant(
    server: Server, wanted: AddArguments | CheckArguments
) -> tuple[Path, str, str]:
    """The file, its text as the editor has it, and that text with the variant."""
    from arena_ls.pack.dialects.commands import split_command
    from arena_ls.settings import editing
    from arena_ls.settings.project import FILE_NAME

    fields = dict(wanted.fields)
    if isinstance(fields.get("command"), str):
        fields["command"] = split_command(fields["command"])
    path = await asyncio.to_thread(home_of, server, wanted.uri) / FILE_NAME
    document = server.documents.at(path)
    text = document.text if document else _read(path)
    return path, text, editing.add_variant(text, wanted.name, fields)


async def _preflights(
    server: Server, settings: "ProjectSettings", which: str
) -> dict[str, "Preflight"]:
    """Preflight starts each agent's program, and arena.toml may say which program that is."""
    from dataclasses import replace

    from arena_ls.agents.registry import available, disclosure
    from arena_ls.runner.roster import check_agents
    from arena_ls.settings.trust import is_trusted

    refuse_if_restricted(server)
    names = [choice.name for choice in available(settings) if choice.tier != "scripted"]
    involved = {
        name: [f"Repository: {settings.folder}", *lines]
        for name in names
        if (lines := disclosure(name, settings))
    }
    if which == "all" and involved:
        try:
            await ask_trust(server, "the agents of arena.toml", *involved.values())
        except NotRunError as refusal:
            if refusal.reason != "declined":
                raise
    allowed = [name for name in names if name not in involved or is_trusted(involved[name])]
    options = replace(runner_options(server, None), cwd=settings.folder, repo=settings.folder)
    records = await asyncio.to_thread(check_agents, allowed, options)
    return {record.agent: record.preflight for record in records}


def _read(path: Path) -> str:
    from arena_ls.settings.project import read_settings_text

    return read_settings_text(path) if path.exists() else ""
