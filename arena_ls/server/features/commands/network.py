"""Whether a comparison can be sealed, and offering that."""

import asyncio

from arena_ls.results.caveats.network import open_risk
from arena_ls.runner.request import Comparison
from arena_ls.runner.sealing.refusal import CannotSealError, check_sealable_ahead
from arena_ls.runner.sealing.upstream import upstream_of
from arena_ls.runner.trial.guards import places_of
from arena_ls.server.messages.jobs import SealingOffer
from arena_ls.settings.adapters import SCRIPTED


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
