"""Each pack's last run, for a test explorer that starts with nothing, and clearing it."""

from dataclasses import asdict

from arena_ls.authoring.run_feedback.judge_states import judge_states, other_failures
from arena_ls.server.messages.packs import PlaceArguments
from arena_ls.server.messages.runs import (
    LastJudgeResult,
    LastResults,
    LastResultsArguments,
    LastResultsList,
)
from arena_ls.server.results.cleared import mark_cleared
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import local_path
from arena_ls.server.workspace.packs import pack_location


def last_results(server: Server, arguments: LastResultsArguments) -> LastResultsList:
    return LastResultsList(
        packs=[found for uri in arguments.uris if (found := _results_of(server, uri))]
    )


def _results_of(server: Server, uri: str) -> LastResults | None:

    if (document := server.results.document_at(local_path(uri))) is None:
        return None
    matched = server.results.matched(document)
    if (last := matched.results.last_run) is None:
        return None
    return LastResults(
        uri=uri,
        run_id=last.run.run_id,
        created_at=last.run.created_at.isoformat(),
        state=last.run.state,
        ended_trials=sum(trial.outcome != "cancelled" for trial in last.trials),
        judges=[LastJudgeResult(**asdict(each)) for each in judge_states(matched, last)],
        failures=other_failures(last),
    )


async def clear_results(server: Server, arguments: PlaceArguments) -> None:

    open_packs = (each.path for each in server.documents if each.path and each.kind == "pack")
    everywhere = [*server.folders, *open_packs, *server.results.closed_packs]
    places = [pack_location(arguments.uri)] if arguments.uri else everywhere
    for place in places:
        mark_cleared(place)
        server.results.forget_working_trees(place)
    await server.results.refresh()
