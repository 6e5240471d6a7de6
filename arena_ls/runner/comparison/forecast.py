"""The forecast for a new run or an extension. It runs nothing."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from arena_ls.results import wording
from arena_ls.results.decision import reach
from arena_ls.results.design import UNTIL_DECIDED, PlannedTrial, is_fixed_size
from arena_ls.results.history.digest import TrialDigest, VariantDigest
from arena_ls.results.history.index import read_digests
from arena_ls.results.records.design import Design
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.run import RunSettings
from arena_ls.settings.project import ProjectSettings
from arena_ls.text.phrases import counted, listed

_LATEST_TRIALS = 20
"""Of one variant on one task. Older ones say more of earlier versions and prices."""

_EarlierTrials = Mapping[str, Mapping[str, Sequence[TrialDigest]]]
"""By agent and then by task, the latest first."""


def forecast(
    design: Design,
    settings: RunSettings,
    tasks: int,
    agents: Sequence[str],
    trials: Sequence[PlannedTrial],
    *,
    runs: Path,
    project: ProjectSettings,
    spent_usd: float = 0,
) -> Forecast:
    """`trials` are those still to run. What can be shown depends on the whole plan."""
    earlier = _earlier_trials(runs, agents, project)
    cost = _total(trials, earlier, lambda trial: trial.usd)
    duration = _total(trials, earlier, lambda trial: trial.duration_ms)
    if duration is not None:
        duration /= max(1, min(settings.max_concurrency, len(trials)))
    gap = None
    if len(agents) > 1 and tasks:
        gap = reach.smallest_gap(design, agents, tasks, settings.repeat)
    warnings = list(shortfalls(design, agents, tasks, settings.repeat))
    limit = settings.max_cost_usd
    if limit is not None and cost is not None and spent_usd + cost > limit:
        outcome = "may leave it undecided"
        if is_fixed_size(design) and tasks > 1:
            outcome = "leaves a run of fixed size undecided"
        warnings.append(
            f"The cost limit of {wording.dollars(limit)} is likely to be reached before the last "
            f"trial, which {outcome}."
        )
    if limit is not None and cost is None:
        warnings.append("The cost limit counts only trials whose cost is known.")
    warnings += filter(None, [wording.second_look(design)])
    return Forecast(
        trials=len(trials),
        cost_usd=None if cost is None else round(cost, 6),
        duration_ms=None if duration is None else round(duration),
        smallest_gap=gap,
        plan=_plan(design, settings, agents, spent_usd),
        summary=_summary(design, len(trials), cost, duration, gap),
        warnings=warnings,
    )


def likely_cost(agent: str, task: str, runs: Path, project: ProjectSettings) -> float | None:
    """Of one trial, in dollars. None if no earlier run knows what the agent costs."""
    earlier = _earlier_trials(runs, [agent], project)
    return _total([PlannedTrial(task, agent, 1)], earlier, lambda trial: trial.usd)


def shortfalls(design: Design, agents: Sequence[str], tasks: int, repeats: int) -> Iterator[str]:
    """What the plan cannot show, whatever its results."""
    if len(agents) == 1 or not tasks:
        lack = "it has only one variant" if tasks else "every task passes untouched"
        yield f"This plan can decide nothing: {lack}."
        return
    for_gap = reach.fewest_repeats(design, agents, tasks)
    if for_gap is None or for_gap > repeats:
        yield (
            f"This plan {'cannot show a gap' if design.margin else 'can decide nothing'}, even if "
            f"one variant always succeeds and the rest never do. {_it_takes(for_gap)}"
        )
    if design.margin:
        for_margin = reach.fewest_repeats_for_margin(design, len(agents), tasks)
        if for_margin is None or for_margin > repeats:
            yield (
                f"This plan cannot show a margin of {wording.points(design.margin)}, even if a "
                f"variant ties with the baseline in every trial. {_it_takes(for_margin)}"
            )


def _it_takes(repeats: int | None) -> str:
    if repeats is None:
        return "That takes many more tasks."
    return f"That takes at least {counted(repeats, 'repeat')}, or more tasks."


def _plan(design: Design, settings: RunSettings, agents: Sequence[str], spent_usd: float) -> str:
    size = f"with {counted(settings.repeat, 'repeat')} of each task"
    if design.stopping_rule == UNTIL_DECIDED:
        size = f"until decided, for at most {counted(settings.repeat, 'round')}"
    parts = [f"{listed(agents)} {'runs' if len(agents) == 1 else 'run'} {size}."]
    if design.baseline:
        margin = f", and up to {wording.points(design.margin or 0)} below it counts as good"
        parts.append(f"The baseline is {design.baseline}{margin if design.margin else ''}.")
    if settings.max_cost_usd is None:
        parts.append("There is no cost limit.")
    else:
        spent = f", of which {wording.dollars(spent_usd)} is spent" if spent_usd else ""
        parts.append(f"The cost limit is {wording.dollars(settings.max_cost_usd)}{spent}.")
    return " ".join(parts)


def _summary(
    design: Design, trials: int, cost: float | None, duration: float | None, gap: float | None
) -> str:
    most = "Up to " if design.stopping_rule == UNTIL_DECIDED and trials else ""
    parts = [
        f"{most}{counted(trials, 'trial')}",
        "cost unknown" if cost is None else f"about {wording.dollars(cost)}",
        "time unknown"
        if duration is None
        else f"about {wording.duration(duration)} of agents' time",
    ]
    if gap is not None:
        parts.append(f"can show a gap of about {wording.points(gap)} or more")
    return ", ".join(parts) + "."


def _earlier_trials(runs: Path, agents: Sequence[str], project: ProjectSettings) -> _EarlierTrials:
    found: dict[str, dict[str, list[TrialDigest]]] = {agent: defaultdict(list) for agent in agents}
    for run in sorted(read_digests(runs), key=lambda run: run.created_at, reverse=True):
        for entry in () if run.rejudged else run.entries:
            if entry.agent in found and _is_still_the_same(entry, project):
                scored = (trial for trial in entry.trials if trial.score is not None)
                found[entry.agent][entry.task] += scored
    return found


def _is_still_the_same(entry: VariantDigest, project: ProjectSettings) -> bool:
    """A name in arena.toml may since have been given to another agent or model."""
    variant = project.agents.get(entry.agent)
    if variant is None:
        return True
    lock = json.loads(entry.experiment)
    return bool(lock["adapter"] == variant.adapter and variant.model in (None, lock["model"]))


def _total(
    trials: Sequence[PlannedTrial],
    earlier: _EarlierTrials,
    measure: Callable[[TrialDigest], float | None],
) -> float | None:
    """A task that a variant has not tried is taken to be like those that it has."""
    means: dict[str, dict[str, float]] = {agent: {} for agent in earlier}
    for agent, by_task in earlier.items():
        for task, own in by_task.items():
            if known := [v for v in map(measure, own[:_LATEST_TRIALS]) if v is not None]:
                means[agent][task] = fmean(known)
    if not all(means[trial.agent] for trial in trials):
        return None
    usual = {agent: fmean(by_task.values()) for agent, by_task in means.items() if by_task}
    return sum(means[trial.agent].get(trial.task, usual[trial.agent]) for trial in trials)
