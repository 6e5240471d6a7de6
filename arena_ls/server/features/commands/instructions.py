"""Comparing an edited instruction file with the committed one, on the repository's packs."""

import asyncio
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.load import find_packs
from arena_ls.results.records.run import Run
from arena_ls.runner.equipment.instruction_edit import InstructionEdit
from arena_ls.server.features.commands import running
from arena_ls.server.features.commands.agent_choice import avoidable_risk
from arena_ls.server.features.commands.consent import ask, ask_to_spend
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.failures import NotRunError
from arena_ls.server.messages.instructions import InstructionsArguments, InstructionsPlan
from arena_ls.server.messages.jobs import ComparisonArguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of, local_path
from arena_ls.server.workspace.packs import pack_as_shown, places_of, runner_options


def plan_instructions(server: Server, arguments: InstructionsArguments) -> InstructionsPlan:
    refuse_if_restricted(server)
    file = local_path(arguments.uri)
    home = home_of(server, arguments.uri)
    document = server.documents.get(arguments.uri) or server.documents.at(file.resolve())
    edit = InstructionEdit.read(home, file, document.text if document else None)
    uris, broken = _packs(server, home)
    if not uris:
        cause = f"{broken[0]} has errors" if broken else "This repository has no packs"
        way_out = "Mend it first." if broken else "Mine its history to make some."
        raise ArenaError(f"{cause}, so there is no task to try {edit.path} on. {way_out}")
    settings = runner_options(server, file).settings(home)
    readers = [choice.name for choice in edit.readers(settings)]
    if not readers:
        raise ArenaError(f"No agent reads {edit.path}, so both versions would do alike.")
    return InstructionsPlan(
        path=edit.path,
        is_new=edit.committed is None,
        uris=uris,
        broken_packs=broken,
        readers=readers,
        variants=list(edit.variants(arguments.agent, settings)) if arguments.agent else [],
    )


async def compare_instructions(server: Server, arguments: InstructionsArguments) -> Run:
    plan = await asyncio.to_thread(plan_instructions, server, arguments)
    if not plan.variants:
        other = "none" if plan.is_new else "the committed one"
        question = f"Which agent should try this {plan.path} against {other}?"
        if plan.broken_packs:
            question += f" Left out for their errors: {', '.join(plan.broken_packs)}."
        agent = await ask(server, question, plan.readers)
        if agent not in plan.readers:
            raise NotRunError("declined", "Nothing was run, because no agent was chosen.")
        chosen = arguments.model_copy(update={"agent": agent})
        plan = await asyncio.to_thread(plan_instructions, server, chosen)
    comparison = ComparisonArguments.model_validate(
        {
            "uris": plan.uris,
            "agents": plan.variants,
            "baseline": plan.variants[0],
            "untilDecided": True,
            "repeat": arguments.repeat,
            "network": arguments.network,
            "allowedHosts": arguments.allowed_hosts,
        }
    )
    request = await asyncio.to_thread(running.proposed, server, "arena.run", comparison)
    risk = None if arguments.network else await avoidable_risk(request)
    forecast = await asyncio.to_thread(running.forecast, server, comparison)
    checked = await asyncio.to_thread(running.check_instructions, server, comparison)
    question = " ".join(["Compare the two versions?", *checked.warnings])
    if await ask_to_spend(server, question, forecast, risk):
        comparison = comparison.model_copy(update={"network": "sealed"})
    return await running.run(server, comparison)


def _packs(server: Server, home: Path) -> tuple[list[str], list[str]]:
    """The URIs of the packs about this repository, and the names of those with errors."""
    uris, broken = [], []
    for path in find_packs(home):
        try:
            pack = pack_as_shown(server, path.as_uri())
            if places_of(pack, runner_options(server, path)).source == home:
                uris.append(path.as_uri())
        except ArenaError:
            broken.append(path.name)
    return uris, broken
