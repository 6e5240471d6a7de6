"""The agents that a repository can compare, and adding one to its arena.toml."""

import asyncio
from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from arena_ls.agents.registry import available, disclosure, tier_of
from arena_ls.errors import ArenaError
from arena_ls.pack.dialects.commands import split_command
from arena_ls.results.records.variants import Preflight
from arena_ls.runner.roster import check_agents
from arena_ls.server.features.commands.consent import ask_trust
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.agents import (
    AdapterInfo,
    AddedVariant,
    AddVariantArguments,
    AgentInfo,
    AgentList,
    CheckVariantArguments,
    ListAgentsArguments,
    VariantCheck,
)
from arena_ls.server.messages.failures import NotRunError, explained, with_short_paths
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of
from arena_ls.server.workspace.packs import runner_options
from arena_ls.settings import editing
from arena_ls.settings.adapters import ADAPTERS
from arena_ls.settings.project import (
    FILE_NAME,
    ProjectSettings,
    read_settings_text,
    write_settings_text,
)
from arena_ls.settings.trust import is_trusted


async def list_agents(server: Server, arguments: ListAgentsArguments) -> AgentList:
    def read() -> ProjectSettings:

        return runner_options(server, None).settings(home_of(server, arguments.uri))

    settings = await asyncio.to_thread(read)

    which = arguments.preflight
    checked = {} if which == "none" else await _preflights(server, settings, which)
    agents = [
        AgentInfo(
            name=choice.name,
            adapter=choice.adapter,
            tier=choice.tier,
            description=choice.description,
            configured=choice.name in settings.agents,
            preflight=checked.get(choice.name),
        )
        for choice in available(settings)
    ]
    adapters = [
        AdapterInfo(name=name, tier=tier, description=known.description, keys=list(known.keys))
        for name, known in ADAPTERS.items()
        if (tier := tier_of(name)) != "blocked"
    ]
    return AgentList(agents=agents, adapters=adapters)


async def check_variant(server: Server, arguments: CheckVariantArguments) -> VariantCheck:
    try:
        await _with_variant(server, arguments)
    except ArenaError as error:
        return VariantCheck(problem=with_short_paths(explained(error), server.folders))
    return VariantCheck(problem=None)


async def add_variant(server: Server, arguments: AddVariantArguments) -> AddedVariant:
    """An open file is edited in the editor, so that its unsaved changes survive."""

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
    return AddedVariant(uri=path.as_uri(), line=edited.count("\n", 0, start))


async def _with_variant(
    server: Server, wanted: AddVariantArguments | CheckVariantArguments
) -> tuple[Path, str, str]:
    """The file, its text as the editor has it, and that text with the variant."""

    fields = dict(wanted.fields)
    if isinstance(fields.get("command"), str):
        fields["command"] = split_command(fields["command"])
    path = await asyncio.to_thread(home_of, server, wanted.uri) / FILE_NAME
    document = server.documents.at(path)
    text = document.text if document else _read(path)
    return path, text, editing.add_variant(text, wanted.name, fields)


async def _preflights(
    server: Server, settings: ProjectSettings, which: str
) -> dict[str, Preflight]:
    """Preflight starts each agent's program, and arena.toml may say which program that is."""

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

    return read_settings_text(path) if path.exists() else ""
