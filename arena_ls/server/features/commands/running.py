"""The commands that run a pack: a comparison, a proof, the judges on the working tree."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from lsprotocol import types

from arena_ls.authoring.run_feedback.phrases import judgement_summary, proof_summary
from arena_ls.authoring.run_feedback.results import CitedResult
from arena_ls.errors import ArenaError
from arena_ls.pack.model import PackFile
from arena_ls.reports.view.caveats import caveat_lines
from arena_ls.reports.view.run import RunView
from arena_ls.results.records.evidence import Judgement
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.run import Run, ScoreMode
from arena_ls.results.store.runs import StoredRun
from arena_ls.runner.comparison.compare import compare, preview, preview_instructions
from arena_ls.runner.comparison.question import design_for
from arena_ls.runner.events import Event, Observer, TrialEnded
from arena_ls.runner.proof.proving import prove as prove_pack
from arena_ls.runner.proof.working_tree import judge_working_tree
from arena_ls.runner.request import Comparison, Options
from arena_ls.server.features.commands.agent_choice import (
    ask_for_agents,
    avoidable_risk,
    sealing_offer,
)
from arena_ls.server.features.commands.consent import ask_to_run
from arena_ls.server.jobs import refuse_if_busy, refuse_if_restricted, run_job
from arena_ls.server.messages.instructions import InstructionWarnings
from arena_ls.server.messages.jobs import (
    CancelArguments,
    CancelledJobs,
    ComparisonArguments,
    JudgeTreeArguments,
    ProveArguments,
    SealingOffer,
    SummarisedProof,
)
from arena_ls.server.results.citations import cite
from arena_ls.server.server import Server
from arena_ls.server.workspace.packs import pack_as_shown, places_of, runner_options
from arena_ls.server.workspace.tree_stamp import tree_stamp


async def run(server: Server, arguments: ComparisonArguments) -> Run:
    uris = _uris_of("arena.run", arguments)
    packs, options = await _prepare(server, uris, arguments.repo)

    _check_score_mode(arguments.score_mode)
    comparison = _comparison(packs, arguments.agents or [], options, arguments)
    if not comparison.agents:
        risk = None if arguments.network else await avoidable_risk(comparison)
        agents, is_sealed = await ask_for_agents(server, packs[0], options, risk)
        network = "sealed" if is_sealed else comparison.network
        comparison = replace(comparison, agents=agents, network=network)
    design_for(comparison)
    await ask_to_run(server, packs, comparison.agents, options)
    title = f"Comparing agents on {names_of(packs)}"
    return await run_trials(server, title, partial(compare, comparison), uris)


def forecast(server: Server, arguments: ComparisonArguments) -> Forecast:
    return preview(proposed(server, "arena.forecast", arguments))[1]


def check_network(server: Server, arguments: ComparisonArguments) -> SealingOffer:
    return sealing_offer(proposed(server, "arena.checkNetwork", arguments))


def check_instructions(server: Server, arguments: ComparisonArguments) -> InstructionWarnings:
    refuse_if_restricted(server)
    caveats = preview_instructions(proposed(server, "arena.checkInstructions", arguments))
    serious = [caveat for caveat in caveats if not caveat.routine]
    return InstructionWarnings(warnings=list(caveat_lines(serious)))


def proposed(server: Server, command: str, arguments: ComparisonArguments) -> Comparison:
    packs = [pack_as_shown(server, uri) for uri in _uris_of(command, arguments)]
    options = runner_options(server, packs[0].path, arguments.repo)
    _check_score_mode(arguments.score_mode)
    return _comparison(packs, arguments.agents or [], options, arguments)


def _uris_of(command: str, arguments: ComparisonArguments) -> list[str]:
    uris = list(dict.fromkeys([*([arguments.uri] if arguments.uri else []), *arguments.uris]))
    if not uris:
        raise ArenaError(f'{command} needs a pack: give its "uri", or several as "uris".')
    return uris


def _comparison(
    packs: Sequence[PackFile], agents: Sequence[str], options: Options, given: ComparisonArguments
) -> Comparison:
    tuning = given.model_dump(exclude={"uri", "uris", "agents", "repo"}, exclude_none=True)
    return Comparison(packs, agents, options, **tuning)


async def run_trials(
    server: Server, title: str, work: Callable[[Observer], StoredRun], uris: Sequence[str]
) -> Run:
    """A job that writes a run. Its verdicts show as they come, and its record is the answer."""

    def on_event(event: Event) -> None:
        if isinstance(event, TrialEnded):
            server.spawn(server.results.refresh(runs_only=True))

    record = await run_job(
        server, title, lambda observer: work(observer).load(), uris=uris, listener=on_event
    )
    await server.results.refresh()

    _report(server, RunView(record).notice)
    return record


async def prove(server: Server, arguments: ProveArguments) -> SummarisedProof:
    [pack], options = await _prepare(server, [arguments.uri], arguments.repo)

    await ask_to_run(server, [pack], [], options)
    proof = await run_job(
        server,
        f"Proving {pack.pack.id}",
        lambda observer: prove_pack(
            pack,
            options,
            observer,
            ablate=arguments.ablate,
            mutate=arguments.mutate,
            most_mutants=arguments.max_mutants,
        ),
        uris=[arguments.uri],
    )
    await server.results.refresh()
    summary = proof_summary(proof)
    _report(server, summary)
    return SummarisedProof(**dict(proof), summary=summary)


async def judge(server: Server, arguments: JudgeTreeArguments) -> Judgement:
    [pack], options = await _prepare(server, [arguments.uri], arguments.repo)

    await ask_to_run(server, [pack], [], options)
    stamp = await asyncio.to_thread(tree_stamp, places_of(pack, options).source, pack.path)
    judgement = await run_job(
        server,
        f"Judging the working tree with {arguments.id or pack.pack.id}",
        lambda observer: judge_working_tree(pack, options, observer, judge_id=arguments.id),
        uris=[arguments.uri],
    )
    verdicts = await asyncio.to_thread(_working_tree_verdicts, pack, options, judgement)
    server.results.add_working_tree(pack.path, verdicts, stamp)
    await server.results.refresh()
    _report(server, judgement_summary(judgement))
    return judgement


async def cancel(server: Server, arguments: CancelArguments) -> CancelledJobs:
    jobs = [job for job in server.jobs if arguments.job in (None, job.id)]
    for job in jobs:
        job.cancel()
    return CancelledJobs(cancelled=len(jobs))


async def _prepare(
    server: Server, uris: list[str], repo: str | None
) -> tuple[list[PackFile], Options]:
    refuse_if_restricted(server)
    refuse_if_busy(server, uris)

    def read() -> tuple[list[PackFile], Options]:

        packs = [pack_as_shown(server, uri) for uri in uris]
        options = runner_options(server, packs[0].path, repo)
        places_of(packs[0], options)
        return packs, options

    packs, options = await asyncio.to_thread(read)
    for pack in packs:
        server.results.use_repo(pack.path, options.repo)
    return packs, options


def _working_tree_verdicts(
    pack: PackFile, options: Options, judgement: Judgement
) -> list[CitedResult]:

    source = places_of(pack, options).source

    def find_file(path: str) -> Path | None:
        file = source / path
        return file if file.resolve().is_relative_to(source) and file.is_file() else None

    return [
        CitedResult(result, cite("working tree", result, find_file), pack=pack.pack)
        for result in judgement.judges
    ]


def _check_score_mode(mode: str | None) -> None:

    if mode not in (None, *get_args(ScoreMode)):
        known = ", ".join(get_args(ScoreMode))
        raise ArenaError(f"There is no scoreMode {mode}. Choose from: {known}.")


def names_of(packs: Sequence[PackFile]) -> str:
    return packs[0].pack.id if len(packs) == 1 else f"{len(packs)} packs"


def _report(server: Server, summary: str) -> None:
    """A plain client drops a command's answer. One that takes run events shows its own."""
    if not server.options.run_events:
        message = types.ShowMessageParams(type=types.MessageType.Info, message=summary)
        server.window_show_message(message)
