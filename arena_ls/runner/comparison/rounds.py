"""Runs a comparison round by round, and weighs the evidence after each."""

from collections import Counter
from collections.abc import Collection, Mapping

from arena_ls.agents.protocol import Agent
from arena_ls.remedies import Remedy
from arena_ls.results.decision.deciding import decide
from arena_ls.results.design import PlannedTrial, is_fixed_size, is_settled, planned_trials
from arena_ls.results.records.run import JUDGED_ENDINGS, Ending, Run, spent_usd
from arena_ls.results.stops import is_worth_running_without, refused_trials
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.store.writer import finish_run
from arena_ls.runner.comparison.schedule import Schedule, has_ended
from arena_ls.runner.events import Notice, Observer, RoundEnded, RunStarted
from arena_ls.runner.executors.local import Executor
from arena_ls.text.phrases import counted, listed

_REDOS = 2
_PASSING_TROUBLE: frozenset[Ending] = frozenset({"outage", "rate-limit", "machine"})


def run_missing_trials(
    stored: StoredRun,
    run: Run,
    agents: Mapping[str, Agent],
    executor: Executor,
    observer: Observer,
    *,
    redo_unscored: bool = False,
) -> None:
    """The caller holds the run's lock."""
    schedule = Schedule(stored, run, agents, executor, observer)
    if is_fixed_size(run.design):
        _run_at_once(stored, schedule, observer, redo_unscored=redo_unscored)
    else:
        _run_in_rounds(stored, schedule, observer, redo_unscored=redo_unscored)
    state = schedule.stopped_for or "complete"
    if schedule.stopped_variants and state in ("complete", "interrupted"):
        state = "interrupted" if _missing(_weighed(schedule.run)) else "complete"
    finish_run(stored, state)


def trials_ahead(run: Run, *, redo_unscored: bool = False) -> list[PlannedTrial]:
    """The most that the run may still run. In rounds, the unscored ones come first."""
    run = _weighed(run)
    ahead = [*_to_redo(run, redo_unscored=redo_unscored), *_missing(run)]
    if not is_fixed_size(run.design):
        return ahead
    wanted = set(ahead)
    return [trial for trial in planned_trials(run) if trial in wanted]


def _run_at_once(
    stored: StoredRun, schedule: Schedule, observer: Observer, *, redo_unscored: bool
) -> None:
    trials = trials_ahead(schedule.run, redo_unscored=redo_unscored)
    if kept := set(_unjudged(schedule.run)).difference(trials):
        message = f"Resuming keeps {counted(len(kept), 'unscored trial')}."
        observer.tell(Notice(message, Remedy("redo-unscored")))
    observer.tell(RunStarted(stored, len(trials)))
    schedule.run_all(trials)


def _run_in_rounds(
    stored: StoredRun, schedule: Schedule, observer: Observer, *, redo_unscored: bool
) -> None:
    run, stopped = _weighed(schedule.run), schedule.stopped_variants
    redone = _to_redo(run, redo_unscored=redo_unscored)
    observer.tell(RunStarted(stored, len(redone) + len(_missing(run))))
    schedule.run_all(redone)
    run = _weighed(schedule.run)
    while not schedule.stopped_for and (missing := _missing(run, but=stopped)):
        if not is_worth_running_without(run, stopped):
            return
        number = min(trial.repeat for trial in missing)
        if stalled := [agent for agent in _stalled(run, number - 1) if agent not in stopped]:
            schedule.stopped_for = "interrupted"
            problem = (
                f"No trial of {listed(stalled)} could be scored in round {number - 1}, so the run "
                "stops before it spends more. Put that right first."
            )
            observer.tell(Notice(problem, Remedy("resume", str(stored.folder))))
            return
        trials = [trial for trial in missing if trial.repeat == number]
        schedule.run_all(trials)
        for _ in range(_REDOS):
            lost = _unjudged(schedule.run, _PASSING_TROUBLE)
            schedule.run_all([trial for trial in trials if trial in lost])
        run = _weighed(schedule.run)
        if set(trials) & set(_missing(run, but=stopped)):
            # Only a stop leaves a trial missing, or an agent that is no longer the same.
            schedule.stopped_for = schedule.stopped_for or "interrupted"
            return
        observer.tell(_round_ended(run, number, schedule.ended + len(_missing(run, but=stopped))))
    if is_settled(run) and not _missing(run):
        schedule.stopped_for = None


def _round_ended(run: Run, number: int, planned: int) -> RoundEnded:
    assert run.decision is not None
    is_priced = any(trial.cost.usd is not None for trial in run.trials)
    spent = spent_usd(run.trials) if is_priced else None
    return RoundEnded(number, run.settings.repeat, run.decision, spent, planned)


def _weighed(run: Run) -> Run:
    return run.model_copy(update={"decision": decide(run)})


def _missing(run: Run, *, but: Collection[str] = ()) -> list[PlannedTrial]:
    ended = {PlannedTrial(t.task, t.agent, t.repeat) for t in run.trials if has_ended(t)}
    return [each for each in planned_trials(run) if each not in ended and each.agent not in but]


def _to_redo(run: Run, *, redo_unscored: bool) -> list[PlannedTrial]:
    """A run in rounds that is still undecided redoes every unscored trial unasked."""
    if redo_unscored or not (is_fixed_size(run.design) or is_settled(run)):
        return _unjudged(run)
    return [PlannedTrial(trial.task, trial.agent, trial.repeat) for trial in refused_trials(run)]


def _unjudged(run: Run, endings: Collection[Ending] | None = None) -> list[PlannedTrial]:
    """Those that were lost through no fault of the agent's, less a dropped variant's."""
    dropped = {each.agent for each in run.decision.dropped} if run.decision else set()
    return [
        PlannedTrial(trial.task, trial.agent, trial.repeat)
        for trial in run.trials
        if has_ended(trial) and trial.ending not in JUDGED_ENDINGS and trial.agent not in dropped
        if endings is None or trial.ending in endings
    ]


def _stalled(run: Run, number: int) -> list[str]:
    """The variants of which a whole round was lost."""
    lost = Counter(trial.agent for trial in _unjudged(run) if trial.repeat == number)
    return [agent for agent, count in lost.items() if count == len(run.tasks)]
