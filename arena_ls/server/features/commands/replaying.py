"""The commands that go back to a stored run: to finish, extend or repeat it, or judge it again."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena_ls.pack.model import PackFile
from arena_ls.reports.view.overview.progress import extension_offer
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.run import Run
from arena_ls.results.store.runs import StoredRun
from arena_ls.runner.request import Extension, Options
from arena_ls.runner.stored import extending, rejudging, replay
from arena_ls.runner.stored.tasks import stored_containers, stored_packs
from arena_ls.server.features.commands.consent import ask_to_run, ask_to_spend, ask_trust
from arena_ls.server.features.commands.running import names_of, run_trials
from arena_ls.server.jobs import refuse_if_busy, refuse_if_restricted
from arena_ls.server.messages.runs import ExtendArguments, ResumeArguments, StoredRunArguments
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import stored_run
from arena_ls.server.workspace.packs import pack_as_shown, pack_of_task, runner_options
from arena_ls.settings.project import ProjectSettings


@dataclass(frozen=True)
class _OpenedRun:
    stored: StoredRun
    run: Run
    options: Options
    uris: list[str]
    """Where its packs are now, or were if they are gone."""

    def project(self) -> ProjectSettings:
        return self.options.settings(replay.home_of(self.run, self.options))


async def resume(server: Server, arguments: ResumeArguments) -> Run:
    earlier = await _open(server, arguments.run)
    packs = await _agree_to_stored(server, earlier)

    work = partial(
        replay.resume,
        earlier.stored,
        [],
        _changes(arguments),
        earlier.options,
        redo_unscored=arguments.redo_unscored,
    )
    return await run_trials(server, f"Resuming the run of {names_of(packs)}", work, earlier.uris)


async def extend(server: Server, arguments: ExtendArguments) -> Run:
    earlier = await _open(server, arguments.run)
    outlook = await asyncio.to_thread(_forecast_extension, earlier, arguments)
    if arguments.repeat is None:
        await ask_to_spend(server, "Extend the run?", outlook)
    packs = await _agree_to_stored(server, earlier)

    work = partial(
        replay.resume,
        earlier.stored,
        [],
        _changes(arguments),
        earlier.options,
        extension=_extension(earlier.run, arguments),
    )
    return await run_trials(server, f"Extending the run of {names_of(packs)}", work, earlier.uris)


async def forecast_extension(server: Server, arguments: ExtendArguments) -> Forecast:
    earlier = await _open(server, arguments.run)
    return await asyncio.to_thread(_forecast_extension, earlier, arguments)


async def forecast_resume(server: Server, arguments: ResumeArguments) -> Forecast:
    earlier = await _open(server, arguments.run)

    def work() -> Forecast:
        run = extending.continued(earlier.stored, earlier.run, _changes(arguments), None)
        return extending.forecast_rest(
            earlier.stored, run, earlier.project(), redo_unscored=arguments.redo_unscored
        )

    return await asyncio.to_thread(work)


async def forecast_rerun(server: Server, arguments: StoredRunArguments) -> Forecast:
    earlier = await _open(server, arguments.run)
    return await asyncio.to_thread(
        lambda: extending.forecast_rerun(earlier.stored, earlier.run, earlier.project())
    )


async def rerun(server: Server, arguments: StoredRunArguments) -> Run:
    earlier = await _open(server, arguments.run)
    packs = await _agree_to_stored(server, earlier)

    work = partial(replay.rerun, earlier.stored, earlier.stored.folder.parent, earlier.options)
    return await run_trials(server, f"Rerunning {names_of(packs)}", work, earlier.uris)


async def rejudge(server: Server, arguments: StoredRunArguments) -> Run:
    earlier = await _open(server, arguments.run)
    packs = await asyncio.to_thread(lambda: [pack_as_shown(server, uri) for uri in earlier.uris])
    await ask_to_run(server, packs, [], earlier.options)

    stored = earlier.stored
    work = partial(rejudging.rejudge, stored, packs, stored.folder.parent, earlier.options)
    return await run_trials(server, f"Rejudging {names_of(packs)}", work, earlier.uris)


def _changes(arguments: ResumeArguments | ExtendArguments) -> dict[str, float]:
    return {} if arguments.max_cost_usd is None else {"max_cost_usd": arguments.max_cost_usd}


def _extension(run: Run, arguments: ExtendArguments) -> Extension:
    if arguments.repeat is not None:
        return Extension(arguments.repeat, arguments.until_decided)
    if offer := extension_offer(run):
        return Extension(offer.repeat, offer.until_decided or arguments.until_decided)
    # The runner says why it cannot be extended.
    return Extension(run.settings.repeat + 1)


def _forecast_extension(earlier: _OpenedRun, arguments: ExtendArguments) -> Forecast:
    """Raises if the run cannot be extended in this way."""
    extension = _extension(earlier.run, arguments)
    extended = extending.continued(earlier.stored, earlier.run, _changes(arguments), extension)
    return extending.forecast_rest(earlier.stored, extended, earlier.project())


async def _open(server: Server, name: str) -> _OpenedRun:
    refuse_if_restricted(server)

    def read() -> _OpenedRun:

        stored = stored_run(server, name)
        run = stored.load()
        home = Path(run.repository)
        runs = stored.folder.parent
        # A repository may have been moved or copied with its runs.
        if runs.parent.name == ".arena":
            home = runs.parent.parent
        packs = [pack_of_task(server, run, task, home) for task in run.tasks]
        options = runner_options(server, packs[0], home.as_uri())
        return _OpenedRun(stored, run, options, [pack.as_uri() for pack in packs])

    earlier = await asyncio.to_thread(read)
    refuse_if_busy(server, earlier.uris)
    return earlier


async def _agree_to_stored(server: Server, earlier: _OpenedRun) -> list[PackFile]:
    """A run's folder can come from anyone, so what it holds is asked about like any pack."""

    run = earlier.run
    packs = await asyncio.to_thread(stored_packs, earlier.stored, run)
    if cluster := run.settings.cluster:
        await ask_trust(server, "this run on its cluster", [f"Sends your code to: {cluster}"])
    containers = await asyncio.to_thread(stored_containers, earlier.stored, run)
    agents = [each.agent for each in run.variants]
    await ask_to_run(server, packs, agents, earlier.options, containers)
    return packs
