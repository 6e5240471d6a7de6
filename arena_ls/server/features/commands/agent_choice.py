"""Asks which agents to compare, and on which network, with the protocol's one-answer questions."""

import asyncio

from arena_ls.agents.registry import available
from arena_ls.pack.model import PackFile
from arena_ls.results.caveats.network import open_risk
from arena_ls.runner.request import Comparison, Options
from arena_ls.runner.sealing.refusal import CannotSealError, check_sealable_ahead
from arena_ls.runner.sealing.upstream import upstream_of
from arena_ls.server.features.commands.consent import ask
from arena_ls.server.messages.failures import NotRunError
from arena_ls.server.messages.jobs import SealingOffer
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


def sealing_offer(request: Comparison) -> SealingOffer:
    seal, obstacle = request.guarded_options.seal, None
    try:
        if not request.cluster:
            check_sealable_ahead((each.pack for each in request.packs), request.options.sandbox)
    except CannotSealError as error:
        obstacle = error.cause
    upstreams = (
        upstream_of(each.pack, places_of(each, request.options).source) for each in request.packs
    )
    are_scripted = request.agents and set(request.agents) <= set(SCRIPTED)
    mined = None if are_scripted else next(filter(None, upstreams), None)
    return SealingOffer(
        obstacle=obstacle,
        risk=open_risk(mined.remotes) if mined else None,
        allowed_hosts=seal.hosts if seal else [],
    )


async def avoidable_risk(request: Comparison) -> str | None:
    """What an open network risks, where a seal works. A question then offers one more answer."""
    offer = await asyncio.to_thread(sealing_offer, request)
    return None if offer.obstacle else offer.risk


def _names(pack: PackFile, options: Options) -> list[str]:

    choices = available(options.settings(places_of(pack, options).home))
    return [choice.name for choice in choices if choice.tier != "blocked"]
