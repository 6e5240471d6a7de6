"""What differs between two runs, and how their results moved. It tests nothing."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal

from arena_ls.results.history.rates import Sample, count_successes
from arena_ls.results.history.records import Change
from arena_ls.results.history.shared_tasks import Exclusion, TaskEdit, task_edits
from arena_ls.results.history.shifts import Shift, mean_shift, rate_shift
from arena_ls.results.records.evidence import Caveat, Record, Tally
from arena_ls.results.records.run import Run
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.usage import Quality

# These set how many trials there are or how they are scored, and no trial's chance.
_IDLE_SETTINGS = {"repeat", "max_cost_usd", "score_mode", "sandbox_note"}


class TaskMove(Record):
    """A variant's successes on a task where its rate changed."""

    task: str
    before: Tally
    after: Tally


class VariantShift(Record):
    """A variant in both runs. Its figures cover the shared tasks on which both scored it."""

    before: str
    after: str
    """Its name in each run."""
    changes: list[Change]
    tasks: list[str]
    success_rate: Shift | None = None
    """None, as are the other figures, with no such task."""
    cost_usd: Shift | None = None
    """Of a trial. None unless every trial has a cost."""
    cost_quality: Quality = "unavailable"
    duration_ms: Shift | None = None
    gained: list[TaskMove] = []
    lost: list[TaskMove] = []


class Handover(Record):
    """A task on which other variants now succeed most often. A list is empty if none succeeded."""

    task: str
    before: list[str]
    after: list[str]


class TaskLeftOut(Record):
    task: str
    reason: Exclusion


class RunDifferences(Record):
    """Two runs side by side."""

    before: str
    after: str
    """The runs' ids."""
    exploratory: Literal[True] = True
    """The runs were chosen with their results in sight, and much else may have changed."""
    same_work: bool
    """Whether they share trials, as a run does with its rejudging."""
    tasks: list[str]
    """Those that both runs scored with the same judges."""
    edited: dict[str, list[TaskEdit]]
    """What differs in some of them."""
    left_out: list[TaskLeftOut]
    settings: list[Change]
    variants: list[VariantShift]
    removed: list[str]
    added: list[str]
    """The variants that only one run has."""
    handovers: list[Handover]
    caveats: list[Caveat]
    """Those of either run that make it a poor basis: it is unfinished or damaged."""


def compare_runs(before: StoredRun, after: StoredRun) -> RunDifferences:
    old, new = before.load(), after.load()
    names = _paired(old, new)
    found = _tasks(before, old, after, new)
    alike = {task: edits for task, edits in found.items() if isinstance(edits, list)}
    samples = {was: _samples(old, was, new, now, alike) for was, now in names.items()}
    tasks = [task for task in alike if any(task in pair[0].by_task for pair in samples.values())]
    work = {(trial.task, trial.agent, trial.repeat, trial.started_at) for trial in old.trials}
    settings = (run.settings.model_dump(mode="json", exclude=_IDLE_SETTINGS) for run in (old, new))
    return RunDifferences(
        before=old.run_id,
        after=new.run_id,
        same_work=any((t.task, t.agent, t.repeat, t.started_at) in work for t in new.trials),
        tasks=tasks,
        edited={task: alike[task] for task in tasks if alike[task]},
        left_out=[
            TaskLeftOut(task=task, reason="not-scored" if isinstance(why, list) else why)
            for task, why in found.items()
            if task not in tasks
        ],
        settings=_changes(*settings) + _changes(_images(old, new), _images(new, old)),
        variants=[_shift(old, was, new, now, *samples[was]) for was, now in names.items()],
        removed=[each.agent for each in old.variants if each.agent not in names],
        added=[each.agent for each in new.variants if each.agent not in names.values()],
        handovers=_handovers(tasks, samples, names),
        caveats=[
            caveat.model_copy(update={"message": f"{run.run_id}: {caveat.message}"})
            for run in (old, new)
            for caveat in run.caveats
            if caveat.code in ("run-incomplete", "run-damaged")
        ],
    )


def _paired(old: Run, new: Run) -> dict[str, str]:
    """By name. If each run then has just one variant left, one took the other's place."""
    was, now = ([variant.agent for variant in run.variants] for run in (old, new))
    names = {agent: agent for agent in was if agent in now}
    gone, come = ([agent for agent in side if agent not in names] for side in (was, now))
    return names | ({gone[0]: come[0]} if len(gone) == len(come) == 1 else {})


def _tasks(
    before: StoredRun, old: Run, after: StoredRun, new: Run
) -> dict[str, list[TaskEdit] | Exclusion]:
    later = {task.task: task for task in new.tasks}
    found: dict[str, list[TaskEdit] | Exclusion] = {}
    for task in old.tasks:
        twin = later.pop(task.task, None)
        found[task.task] = task_edits(before, task, after, twin) if twin else "only-before"
    for name in later:
        found[name] = "only-after"
    return found


def _samples(
    old: Run, was: str, new: Run, now: str, tasks: Collection[str]
) -> tuple[Sample, Sample]:
    first = Sample.of(trial for trial in old.trials if trial.agent == was).by_task
    second = Sample.of(trial for trial in new.trials if trial.agent == now).by_task
    shared = [task for task in tasks if task in first and task in second]
    return Sample({t: first[t] for t in shared}), Sample({t: second[t] for t in shared})


def _shift(old: Run, was: str, new: Run, now: str, before: Sample, after: Sample) -> VariantShift:
    changes = _changes(_settings_of(old, was), _settings_of(new, now))
    if not before.trials:
        return VariantShift(before=was, after=now, changes=changes, tasks=[])
    moves = {task: after.task_rates[task] - rate for task, rate in before.task_rates.items()}
    widest_first = sorted(moves, key=lambda task: -abs(moves[task]))
    spent = before.cost + after.cost
    return VariantShift(
        before=was,
        after=now,
        changes=changes,
        tasks=list(moves),
        success_rate=rate_shift(before, after),
        cost_usd=None if spent.usd is None else mean_shift(before, after, lambda t: t.cost.usd),
        cost_quality=spent.quality,
        duration_ms=mean_shift(before, after, lambda trial: trial.duration_ms),
        gained=[_move(task, before, after) for task in widest_first if moves[task] > 0],
        lost=[_move(task, before, after) for task in widest_first if moves[task] < 0],
    )


def _settings_of(run: Run, agent: str) -> dict[str, Any]:
    lock = next(variant.lock for variant in run.variants if variant.agent == agent)
    # A provider can change the model behind a name that stays the same.
    models = sorted({trial.model for trial in run.trials if trial.agent == agent and trial.model})
    settings = lock.model_dump(mode="json") | {"reportedModel": ", ".join(models) or None}
    # What one run did not record is not known to differ.
    unknown = [name for name in ("code", "reportedModel") if settings[name] is None]
    return {name: value for name, value in settings.items() if name not in unknown}


def _images(run: Run, other: Run) -> dict[str, Any]:
    shared = {task.task for task in other.tasks}
    return {"images": {t.task: t.image.id for t in run.tasks if t.image and t.task in shared}}


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Change]:
    return [
        Change(field=name, before=value, after=after[name])
        for name, value in before.items()
        if after.get(name, value) != value
    ]


def _move(task: str, before: Sample, after: Sample) -> TaskMove:
    old, new = (
        Tally(passed=count_successes(trials), total=len(trials))
        for trials in (before.by_task[task], after.by_task[task])
    )
    return TaskMove(task=task, before=old, after=new)


def _handovers(
    tasks: Sequence[str], samples: Mapping[str, tuple[Sample, Sample]], names: Mapping[str, str]
) -> list[Handover]:
    handovers = []
    for task in tasks:
        pairs = {agent: pair for agent, pair in samples.items() if task in pair[0].by_task}
        old, new = (
            _leaders({agent: pair[side].task_rates[task] for agent, pair in pairs.items()})
            for side in (0, 1)
        )
        if len(pairs) > 1 and old != new:
            handovers.append(Handover(task=task, before=old, after=[names[each] for each in new]))
    return handovers


def _leaders(rates: Mapping[str, Fraction]) -> list[str]:
    return [agent for agent, rate in rates.items() if 0 < rate == max(rates.values())]
