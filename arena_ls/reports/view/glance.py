"""A run in the room of a status bar or a list's row. Variants are never added together."""

from typing import Literal

from arena_ls.reports.view.overview import verdict_of
from arena_ls.results.records.conclusions import (
    Standing,
    SuiteStanding,
    SuiteStatistics,
    TaskStatistics,
)
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, TaskRecord
from arena_ls.results.wording import standing_result
from arena_ls.text.phrases import counted

RunAction = Literal["resume", "rerun", "rejudge"]

_BRIEF_LENGTH = 80


def brief(run: Run, task: TaskRecord | None = None) -> str:
    """The conclusion, then every variant's result if all fit: naming some would favour them."""
    ranked = _ranked(run, task)
    if run.state != "complete":
        progress = (
            f"{ended_trials(run, task)} of {counted(planned_trials(run, task), 'trial')} done"
        )
        state = "Stopped at the cost limit" if run.state == "cost-limit" else run.state.capitalize()
        return progress if task else f"{state} · {progress}"
    results = [f"{each.agent} {_short_result(each)}" for each in ranked]
    conclusion = _conclusion(run, task)
    whole = " · ".join(filter(None, [conclusion, *results]))
    if len(whole) <= _BRIEF_LENGTH:
        return whole
    return " · ".join(filter(None, [conclusion, counted(len(run.variants), "agent")]))


def standings(run: Run, task: TaskRecord | None = None) -> list[tuple[str, str]]:
    """Each variant and how it did, in the order of the ranking."""
    return [(each.agent, _result(each)) for each in _ranked(run, task)]


def planned_trials(run: Run, task: TaskRecord | None = None) -> int:
    return (1 if task else len(run.tasks)) * len(run.variants) * run.settings.repeat


def ended_trials(run: Run, task: TaskRecord | None = None) -> int:
    trials = (trial for trial in run.trials if task is None or trial.task == task.task)
    return sum(trial.outcome != "cancelled" for trial in trials)


def actions_for(run: Run) -> list[RunAction]:
    """What can be done with the run now."""
    if run.state == "running":
        return []
    possible: dict[RunAction, bool] = {
        "resume": not run.rejudge_of and (run.state != "complete" or unjudged_trials(run) > 0),
        "rerun": True,
        "rejudge": any(trial.ending in JUDGED_ENDINGS for trial in run.trials),
    }
    return [action for action, is_possible in possible.items() if is_possible]


def unjudged_trials(run: Run) -> int:
    """Those lost to an outage, a limit or the like. Resuming tries them again only if asked to."""
    return sum(trial.ending not in {*JUDGED_ENDINGS, "cancelled"} for trial in run.trials)


def _conclusion(run: Run, task: TaskRecord | None) -> str:
    """Empty for a variant with no rival, whose result says it all."""
    statistics = _statistics(run, task)
    if statistics and statistics.finding == "passes-untouched":
        return "No winner: passes with no work done"
    if statistics and statistics.finding == "winner":
        return f"{task.winner} wins this task" if task else verdict_of(run).headline
    return "No winner" if len(run.variants) > 1 else ""


def _statistics(run: Run, task: TaskRecord | None) -> TaskStatistics | SuiteStatistics | None:
    if task:
        return task.statistics
    return run.statistics or (run.tasks[0].statistics if run.tasks else None)


def _ranked(run: Run, task: TaskRecord | None) -> list[Standing | SuiteStanding]:
    statistics = _statistics(run, task)
    return [*statistics.standings] if statistics else []


def _result(standing: Standing | SuiteStanding) -> str:
    if isinstance(standing, Standing):
        return standing_result(standing)
    if standing.success_rate is None:
        return "not scored"
    return f"{standing.success_rate:.0%} success over {counted(standing.tasks, 'task')}"


def _short_result(standing: Standing | SuiteStanding) -> str:
    if standing.success_rate is None:
        return "not scored"
    if isinstance(standing, SuiteStanding):
        return f"{standing.success_rate:.0%} success"
    if standing.scored == 1:
        return "succeeded" if standing.successes else "failed"
    return f"succeeded {standing.successes} of {standing.scored}"
