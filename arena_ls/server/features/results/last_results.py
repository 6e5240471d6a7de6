"""Each pack's last run, for a test explorer that starts with nothing."""

import asyncio
from dataclasses import asdict
from typing import Any

from arena_ls.server.messages.arguments import Arguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import local_path


class ResultsArguments(Arguments):
    uris: list[str]


def register(server: Server) -> None:
    server.add_command("arena.lastResults", ResultsArguments, last_results)


async def last_results(server: Server, arguments: ResultsArguments) -> dict[str, Any]:
    def read() -> list[dict[str, Any]]:
        return [found for uri in arguments.uris if (found := _results_of(server, uri))]

    return {"packs": await asyncio.to_thread(read)}


def _results_of(server: Server, uri: str) -> dict[str, Any] | None:
    from arena_ls.authoring.run_feedback.judge_states import judge_states, other_failures

    if (document := server.results.document_at(local_path(uri))) is None:
        return None
    matched = server.results.matched(document)
    if (last := matched.results.last_run) is None:
        return None
    return {
        "uri": uri,
        "runId": last.run.run_id,
        "createdAt": last.run.created_at.isoformat(),
        "state": last.run.state,
        "endedTrials": sum(trial.outcome != "cancelled" for trial in last.trials),
        "judges": [asdict(each) for each in judge_states(matched, last)],
        "failures": other_failures(last),
    }
