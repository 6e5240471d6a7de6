"""A person's word on a trial's answer."""

import asyncio

from arena_ls.scaffold.marking import mark_trial as mark_stored_trial
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.patches import MarkedTrial, MarkTrialArguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import stored_trial


async def mark_trial(server: Server, arguments: MarkTrialArguments) -> MarkedTrial:
    refuse_if_restricted(server)
    stored, run, trial = await asyncio.to_thread(stored_trial, server, arguments)
    marked = await asyncio.to_thread(mark_stored_trial, stored, run, trial, arguments.mark)
    await server.results.refresh(runs_only=True)
    return MarkedTrial(
        uri=marked.pack.as_uri(),
        solution=marked.solution.as_uri(),
        agrees=marked.agrees,
        message=marked.message,
    )
