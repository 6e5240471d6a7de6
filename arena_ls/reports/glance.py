"""A run in the room of a status bar or a list's row. Variants are never added together."""

from typing import Literal

from arena_ls.reports.overview import verdict_of
from arena_ls.results.conclusions import Standing, SuiteStanding
from arena_ls.results.records import JUDGED_ENDINGS, Run
from arena_ls.results.wording import counted, standing_result

Action = Literal["resume", "rerun", "rejudge"]

_BRIEF_LENGTH = 64


def brief(run: Run) -> str:
    """The conclusion, then every variant's result if all fit: naming some would favour them."""
    ranked = _ranked(run)
    if run.state != "complete":
        ended = sum(trial.outcome != "cancelled" for trial in run.trials)
        planned = len(run.tasks) * len(run.variants) * run.settings.repeat
        state = "Stopped at the cost limit" if run.state == "cost-limit" else run.state.capitalize()
        return f"{state} · {ended} of {counted(planned, 'trial')} done"
    verdict = verdict_of(run)
    conclusion = verdict.headline if verdict.finding == "winner" else "No winner"
    results = [f"{each.agent} {_short_result(each)}" for each in ranked]
    if verdict.finding == "passes-untouched":
        return verdict.headline
    whole = " · ".join([conclusion, *results] if len(ranked) > 1 else results)
    if 0 < len(whole) <= _BRIEF_LENGTH:
        return whole
    return f"{conclusion} · {counted(len(run.variants), 'agent')}"


def standings(run: Run) -> list[tuple[str, str]]:
    """Each variant and how it did, in the order of the ranking."""
    return [(each.agent, _result(each)) for each in _ranked(run)]


def actions_for(run: Run) -> list[Action]:
    """What can be done with the run now."""
    if run.state == "running":
        return []
    possible: dict[Action, bool] = {
        "resume": not run.rejudge_of and (run.state != "complete" or unjudged_trials(run) > 0),
        "rerun": True,
        "rejudge": any(trial.ending in JUDGED_ENDINGS for trial in run.trials),
    }
    return [action for action, is_possible in possible.items() if is_possible]


def unjudged_trials(run: Run) -> int:
    """Those lost to an outage, a limit or the like. Resuming tries them again only if asked to."""
    return sum(trial.ending not in {*JUDGED_ENDINGS, "cancelled"} for trial in run.trials)


def _ranked(run: Run) -> list[Standing | SuiteStanding]:
    statistics = run.statistics or (run.tasks[0].statistics if run.tasks else None)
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
        return f"{standing.success_rate:.0%}"
    if standing.scored == 1:
        return "succeeded" if standing.successes else "failed"
    return f"{standing.successes} of {standing.scored}"
