"""The preflight on its own: which agents could run on this machine."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from arena_ls.agents.protocol import Agent
from arena_ls.agents.registry import available, resolve, tier_of
from arena_ls.errors import ArenaError
from arena_ls.execution.launcher import Launcher
from arena_ls.pack.model import PackFile
from arena_ls.repository.location import locate, top_level
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.variants import Preflight, VariantLock, VariantRecord
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.runner.services.running import check_services
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.testbed import prepare_testbed
from arena_ls.settings.project import ProjectSettings
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.scratch import scratch_folder, short_folder

_AT_ONCE = 4


def check_agents(
    names: Sequence[str] | None, options: Options, *, probe_auth: bool = False
) -> list[VariantRecord]:
    """Checks each agent in an empty workspace. None means all but the scripted ones."""
    home = locate(None, repo=options.repo, cwd=options.cwd).home
    agents = _agents(names, options.settings(home))
    guards = replace(Guards.from_options(options), user_checkout=top_level(home))
    cancellation = Cancellation()
    check = partial(_check, guards=guards, cancellation=cancellation, probe_auth=probe_auth)
    # Two probes at once could both try to renew one login.
    with ThreadPoolExecutor(1 if probe_auth else _AT_ONCE) as pool:
        try:
            return list(pool.map(check, agents))
        finally:
            cancellation.set()


def check_agents_for(
    pack_file: PackFile, names: Sequence[str] | None, options: Options, *, probe_auth: bool = False
) -> tuple[list[VariantRecord], ImageRecord | None]:
    """Checks each agent where this pack's trials would run it: after setup, in its container.

    Raises, as a run would, if one of its services does not come up.
    """
    observer = Observer()
    with (
        frozen_tasks([pack_file], options, observer) as [frozen],
        prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
    ):
        check_services(testbed, observer)
        records = [
            agent
            if isinstance(agent, VariantRecord)
            else agent.preflight(testbed.agent_launcher, probe_auth=probe_auth)
            for agent in _agents(names, options.settings(frozen.home))
        ]
        return records, frozen.guards.image_record(frozen.task, observer)


def _agents(names: Sequence[str] | None, settings: ProjectSettings) -> list[Agent | VariantRecord]:
    if names is None:
        names = [choice.name for choice in available(settings) if choice.tier != "scripted"]
    return [_resolve(name, settings) for name in names]


def _resolve(name: str, settings: ProjectSettings) -> Agent | VariantRecord:
    """One package's broken adapter must not keep the others from being checked."""
    try:
        return resolve([name], settings)[0]
    except ArenaError as error:
        choice = next((each for each in available(settings) if each.name == name), None)
        if choice is None:
            raise
        return VariantRecord(
            agent=name,
            tier=tier_of(choice.adapter),
            preflight=Preflight(state="blocked", message=error.problem),
            lock=VariantLock(adapter=choice.adapter),
        )


def _check(
    agent: Agent | VariantRecord, *, guards: Guards, cancellation: Cancellation, probe_auth: bool
) -> VariantRecord:
    if isinstance(agent, VariantRecord):
        return agent
    with scratch_folder() as folder:
        (folder / "workspace").mkdir()
        launcher = Launcher(
            folder / "workspace",
            short_folder(folder),
            backend=guards.backend,
            hidden=guards.hidden,
            user_checkout=guards.user_checkout,
            cancellation=cancellation,
        )
        return agent.preflight(launcher, probe_auth=probe_auth)
