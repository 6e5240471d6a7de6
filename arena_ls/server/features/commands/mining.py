"""Mine History: many packs from the best commits."""

from dataclasses import replace
from functools import partial

from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy, for_editor
from arena_ls.results import wording
from arena_ls.scaffold.mining.building import DEFAULT_FOLDER, MiningRequest, build_packs
from arena_ls.scaffold.mining.candidates import DEFAULT_DEPTH
from arena_ls.scaffold.mining.results import BuildResult
from arena_ls.server.features.commands.consent import ask_trust
from arena_ls.server.features.commands.new_packs import trusted_assistance, trusted_container
from arena_ls.server.features.commands.proofs.improving import saved_report
from arena_ls.server.jobs import run_job
from arena_ls.server.messages.failures import NotRunError, with_short_paths
from arena_ls.server.messages.mining import MineArguments, MinedPacks, UnusedCommit
from arena_ls.server.messages.packs import NewPack
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import home_of
from arena_ls.server.workspace.packs import runner_options


async def mine(server: Server, arguments: MineArguments) -> MinedPacks:
    if arguments.max_cost_usd is not None and arguments.assist is None:
        raise ArenaError('arena.mine takes "maxCostUsd" only with "assist".')
    home = home_of(server, arguments.uri)
    tests = f"`{arguments.test_command}`" if arguments.test_command else "tests"
    involved = [f"Repository: {home}", f"The setup and {tests} of past commits, in copies of it"]
    await ask_trust(server, f"the past commits of {home.name}", involved)
    container = await trusted_container(server, arguments)
    assistance = await trusted_assistance(server, arguments)

    def worded(message: str, remedy: Remedy | None = None) -> str:
        return with_short_paths(for_editor(message, remedy), server.folders)

    request = MiningRequest(
        home,
        home / DEFAULT_FOLDER,
        arguments.build,
        replace(runner_options(server, None), cwd=home),
        depth=arguments.depth or DEFAULT_DEPTH,
        test_command=arguments.test_command,
        retry=arguments.retry,
        assistant=arguments.assist,
        assistance=assistance,
        container=container,
        worded=worded,
    )
    # A second job would build the same commits.
    if busy := next((job for job in server.jobs if job.command == "arena.mine"), None):
        raise NotRunError("busy", f"{busy.title} is under way. Wait for it, or cancel it.")
    result = await run_job(server, f"Mining {home.name}", partial(build_packs, request))
    bill = f"{arguments.assist} cost {wording.cost(assistance.cost)}." if assistance else ""
    sentences = [f"{result.headline}.", *result.reasons, result.shortfall, bill]
    return MinedPacks(
        packs=[
            NewPack(
                uri=made.path.as_uri(),
                summary=made.summary,
                warnings=[worded(warning) for warning in made.warnings],
                report=saved_report(made.improvement),
            )
            for made in result.packs
        ],
        refused=_unused(result.tried),
        skipped=_unused(result.skipped),
        ending=result.ending,
        summary=" ".join(filter(None, sentences)),
    )


def _unused(results: list[BuildResult]) -> list[UnusedCommit]:
    return [
        UnusedCommit(
            commit=each.candidate.commit,
            subject=each.candidate.subject,
            reason=each.reason,
            message=each.message,
        )
        for each in results
        if each.reason
    ]
