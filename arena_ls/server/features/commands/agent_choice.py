"""Asks which agents to compare, with nothing but the protocol's one-answer questions."""

import asyncio

from arena_ls.agents.registry import available
from arena_ls.pack.model import PackFile
from arena_ls.runner.request import Options
from arena_ls.server.features.commands.consent import ask
from arena_ls.server.messages.failures import NotRunError
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import places_of
from arena_ls.settings.adapters import SCRIPTED

DEMO_AGENTS = ["demo-fast", "demo-thorough"]


async def ask_for_agents(
    server: Server, pack: PackFile, options: Options, risk: str | None
) -> tuple[list[str], bool]:
    """The first choice offered starts at once, with the last run's agents or else the demo's.

    Given the risk of an open network, it offers to seal it, and also returns whether to.
    """
    names = await asyncio.to_thread(_names, pack, options)
    document = server.documents.at(pack.path)
    last = server.results.of(document).last_run if document else None
    usual = [variant.agent for variant in last.run.variants] if last else DEMO_AGENTS

    chosen: list[str] = []
    while True:
        start = f"Start: {', '.join(chosen or usual)}"
        others = [name for name in names if name not in chosen]
        question = "Add another agent?" if chosen else f"Which agents should try {pack.pack.id}?"
        starts = [start]
        if risk and not set(chosen or usual) <= set(SCRIPTED):
            question += f" {risk}"
            starts.append(f"Start sealed: {', '.join(chosen or usual)}")
        answer = await ask(server, question, [*starts, *others])
        if answer in starts:
            return chosen or usual, answer != start
        if answer not in others:
            raise NotRunError("declined", "Nothing was run, because no agents were chosen.")
        chosen.append(answer)


def _names(pack: PackFile, options: Options) -> list[str]:

    choices = available(options.settings(places_of(pack, options).home))
    return [choice.name for choice in choices if choice.tier != "blocked"]
