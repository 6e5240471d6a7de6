"""A comparison: snapshot, prepare, baseline, then every variant's trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena_ls.agents.protocol import Agent
from arena_ls.agents.registry import resolve
from arena_ls.errors import ArenaError
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.results.decision.rounds import deciding_tasks
from arena_ls.results.design import PlannedTrial, plan_trials
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.run import RunSettings
from arena_ls.results.store.runs import StoredRun, runs_folder
from arena_ls.results.store.writer import make_runs_folder
from arena_ls.runner.comparison.forecast import forecast, shortfalls
from arena_ls.runner.comparison.planning import (
    executor_for,
    frozen_tasks,
    local_side,
    plan_run,
    stored_new_run,
)
from arena_ls.runner.comparison.question import design_for, refuse_undecidable, repeats_for
from arena_ls.runner.comparison.rounds import run_missing_trials
from arena_ls.runner.equipment.caveats import instruction_caveats, may_have_caveats
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.request import Comparison, Options
from arena_ls.runner.sealing.refusal import check_sealable_ahead
from arena_ls.runner.trial.guards import Guards, places_of


def compare(request: Comparison, observer: Observer) -> StoredRun:
    """A run that is cancelled after its first trial began is returned as far as it got."""
    agents, runs = check_request(request)
    check_seal(request)
    make_runs_folder(runs)
    options = request.guarded_options
    with (
        frozen_tasks(
            request.packs, local_side(options, request.cluster), observer, runs=runs
        ) as tasks,
        executor_for(tasks, request.cluster, options, observer) as executor,
    ):
        settings = RunSettings(
            repeat=repeats_for(request),
            retries=request.retries,
            score_mode=request.score_mode,
            agent_timeout_ms=request.agent_timeout_ms,
            max_concurrency=request.max_concurrency or executor.capacity,
            max_cost_usd=request.max_cost_usd,
            cluster=request.cluster,
        )
        run = plan_run(tasks, agents, settings, executor, observer)
        run = run.model_copy(update={"design": design_for(request)})
        refuse_undecidable(run)
        if request.until_decided or request.baseline:
            deciding = len(deciding_tasks(run))
            for warning in shortfalls(run.design, request.agents, deciding, settings.repeat):
                observer.tell(Notice(warning))
        with stored_new_run(runs, run, tasks) as stored:
            run_missing_trials(stored, run, by_name(agents), executor, observer)
    return stored


def preview(request: Comparison) -> tuple[list[PlannedTrial], Forecast]:
    """The most trials that would run, in their order, and what they are likely to take."""
    _, runs = check_request(request)
    design, tasks = design_for(request), [pack_file.pack.id for pack_file in request.packs]
    settings = RunSettings(
        repeat=repeats_for(request),
        max_concurrency=request.max_concurrency or 1,
        max_cost_usd=request.max_cost_usd,
    )
    trials = plan_trials(design, tasks, request.agents, settings.repeat)
    project = request.options.settings(places_of(request.packs[0], request.options).home)
    return trials, forecast(
        design, settings, len(tasks), request.agents, trials, runs=runs, project=project
    )


def preview_instructions(request: Comparison) -> list[Caveat]:
    """What the run would say of its variants' instructions. It takes snapshots and runs nothing."""
    agents, runs = check_request(request)
    options = replace(request.options, sandbox="off")
    home = places_of(request.packs[0], options).home
    packs = [
        pack_file
        for pack_file in request.packs
        if any(may_have_caveats(agent, pack_file.pack, home) for agent in agents)
    ]
    with frozen_tasks(packs, options, Observer(), runs=runs) as tasks:
        return instruction_caveats(agents, [each.task for each in tasks], home)


def check_request(request: Comparison) -> tuple[list[Agent], Path]:
    """Makes the checks that need nothing run. Returns the agents and the runs folder."""
    if not request.packs:
        raise ArenaError("There is no pack to run.")
    if not request.agents:
        raise ArenaError("No agent was named. Try demo-fast,demo-thorough.")
    if clash := _name_clash([pack_file.pack.id for pack_file in request.packs]):
        raise ArenaError(f"{clash} Give each pack its own id.")
    if clash := _name_clash(request.agents):
        raise ArenaError(clash, remedy=Remedy("repeat"))
    design_for(request)
    guards = Guards.from_options(replace(request.guarded_options, sandbox="off"))
    for pack_file in request.packs:
        places_of(pack_file, request.options)
        guards.check(pack_file)
    if "reference" in request.agents:
        _refuse_without_reference(request.packs)
    home = places_of(request.packs[0], request.options).home
    return agents_for(request.agents, home, request.options), runs_folder(home, request.output)


def check_seal(request: Comparison) -> None:
    """A cluster's workers check for themselves."""
    if request.network == "sealed" and not request.cluster:
        check_sealable_ahead((each.pack for each in request.packs), request.options.sandbox)


def agents_for(names: Sequence[str], home: Path, options: Options) -> list[Agent]:
    return resolve(names, options.settings(home))


def by_name(agents: Sequence[Agent]) -> dict[str, Agent]:
    return {agent.name: agent for agent in agents}


def _name_clash(names: Sequence[str]) -> str | None:
    for name, count in Counter(names).items():
        if count > 1:
            return f"{name} is named {count} times."
    return None


def _refuse_without_reference(packs: Sequence[PackFile]) -> None:
    if all(pack_file.pack.reference_solution is None for pack_file in packs):
        raise ArenaError(
            f"The agent `reference` applies the pack's referenceSolution, and {packs[0].path} "
            "has none. Add one, or choose another agent."
        )
