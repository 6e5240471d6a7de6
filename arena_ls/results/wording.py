"""Words and figures as the terminal, the editor and the pages all show them."""

from arena_ls.results.design import UNTIL_DECIDED, is_fixed_size, level_that_holds, planned_trials
from arena_ls.results.records.conclusions import Interval, Standing
from arena_ls.results.records.design import Design
from arena_ls.results.records.run import Ending, LastingError, Outcome, Run, Trial
from arena_ls.results.scoring.outcomes import OUTCOMES
from arena_ls.results.usage import Cost, Quality, Tokens
from arena_ls.text.phrases import counted

OUTCOME_LABELS: dict[Outcome, str] = {
    "passed": "passed",
    "partial": "passed in part",
    "critical-failed": "failed a critical judge",
    "failed": "failed",
    "unscored": "unscored",
    "cancelled": "cancelled",
}
ENDING_LABELS: dict[Ending, str] = {
    "finished": "finished",
    "crashed": "crashed",
    "timed-out": "ran out of time",
    "out-of-turns": "ran out of turns",
    "preflight": "did not pass preflight",
    "login": "was not logged in",
    "rate-limit": "hit a rate limit",
    "outage": "met an outage",
    "machine": "was let down by the machine",
    "agent-changed": "changed after the run began",
    "cancelled": "was cancelled",
}
_LASTING_ERROR_LABELS: dict[LastingError | None, str] = {
    "billing": "had no credit left",
    "usage-limit": "reached a usage limit",
    "unknown-model": "could not use its model",
}
LASTING_ERROR_STEPS: dict[str, str] = {
    "login": "Log in again, or renew the key.",
    "billing": "Add credit, or raise the spending limit with the provider.",
    "usage-limit": "Wait for the limit to reset, or raise it with the provider.",
    "unknown-model": "Check the model's name, and that the account may use it.",
}
COMPONENT_LABELS = {
    "status": "success",
    "tests": "tests",
    "criticalJudges": "critical judges",
    "nonCriticalJudges": "other judges",
    "precision": "precision",
    "lint": "lint",
    "duration": "speed",
    "cost": "cost",
    "resolutionRate": "resolution",
    "failToPassTests": "fail-to-pass tests",
    "passToPassTests": "pass-to-pass tests",
    "tokenEfficiency": "token efficiency",
}
UNKNOWN = "unknown"
UPGRADE = "No winner is named: upgrade arena-ls to see the result."
EXPLORATORY = (
    "This is exploratory: the judges were chosen with the results in sight, so confirm it in a "
    "new run."
)


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return UNKNOWN
    if milliseconds < 50:
        return "<0.1s"
    if milliseconds < 9950:
        return f"{milliseconds / 1000:.1f}s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"


def dollars(usd: float | None, quality: Quality = "known") -> str:
    """An estimate starts with `~`."""
    if usd is None or quality == "unavailable":
        return UNKNOWN
    if 0 < usd < 0.0005:
        return "<$0.001" if quality == "known" else "~$0.001"
    amount = f"${usd:.3f}" if 0 < usd < 0.0995 else f"${usd:,.2f}"
    return amount if quality == "known" else f"~{amount}"


def cost(spent: Cost) -> str:
    return dollars(spent.usd, spent.quality)


def tokens(used: Tokens) -> str:
    if used.total is None:
        return UNKNOWN
    return f"{'~' if used.quality == 'estimated' else ''}{used.total:,}"


def percent(rate: float | None) -> str:
    """Shows 0% and 100% only for exactly that."""
    if rate is None:
        return UNKNOWN
    return f"{min(99, max(1, round(rate * 100))) if 0 < rate < 1 else round(rate * 100)}%"


def points(difference: float) -> str:
    """A difference between two rates."""
    figure = f"{round(difference * 100, 6):g}"
    return f"{figure} point" if figure == "1" else f"{figure} points"


def interval(bounds: Interval | None) -> str:
    return f"{percent(bounds.low)[:-1]}-{percent(bounds.high)}" if bounds else UNKNOWN


def score(value: float | None) -> str:
    return "no score" if value is None else f"{value + 1e-9:.1f}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def untested(design: Design) -> str:
    """Why the tests for a fixed size were not made."""
    if is_fixed_size(design):
        return "No winner until the run is finished."
    why = "stops by its evidence" if design.stopping_rule == UNTIL_DECIDED else "was extended"
    return f"The run {why}, so tests for a fixed size do not hold: see its decision."


def second_look(design: Design) -> str:
    """Empty for a first look."""
    if not design.earlier_looks:
        return ""
    look = "second" if design.earlier_looks == 1 else "further"
    holds, first = (f"{level * 100:g}%" for level in (level_that_holds(design), design.level))
    return f"This is a {look} look at the run, so the level that holds is {holds}, not {first}."


def trials_done(run: Run, task: str | None = None) -> str:
    done = sum(trial.outcome != "cancelled" for trial in run.trials if task in (None, trial.task))
    return f"{done} of {counted(len(planned_trials(run, task)), 'trial')} done"


def ending_label(trial: Trial) -> str:
    """A lasting error is stored under an ending that suggests a short wait would do."""
    return _LASTING_ERROR_LABELS.get(trial.lasting_error) or ENDING_LABELS[trial.ending]


def cause_of(trial: Trial) -> str:
    """Why the trial has its outcome. Empty if the judges' verdicts are the cause."""
    if trial.ending != "finished":
        return "" if trial.ending == "cancelled" else ending_label(trial)
    if trial.outcome != "unscored":
        return ""
    broke = any(judge.critical and judge.verdict == "error" for judge in trial.judges)
    return "a critical judge could not run" if broke else "no judge applied"


def trial_result(trial: Trial) -> str:
    """The outcome, with its cause where the judges' verdicts are not the cause."""
    label = OUTCOME_LABELS[trial.outcome]
    if cause := cause_of(trial):
        return f"{label}: {cause}"
    if trial.retries and trial.ending == "finished":
        return f"{label} after {counted(trial.retries, 'retry', 'retries')}"
    return label


def retried_successes(standing: Standing) -> int:
    return standing.successes - round((standing.first_pass_rate or 0) * standing.scored)


def after_retries(standing: Standing) -> str:
    """What to add to a count of successes, so that it is not taken for first passes."""
    if not (retried := retried_successes(standing)):
        return ""
    return f" ({retried} on a retry)" if standing.scored > 1 else " on a retry"


def standing_result(standing: Standing) -> str:
    """`passed` for one trial; `3 of 5 succeeded, 1 unscored` for more."""
    outcomes = {o: standing.outcomes[o] for o in OUTCOMES if o in standing.outcomes}
    if not outcomes:
        return "did not run"
    if sum(outcomes.values()) == 1:
        return OUTCOME_LABELS[next(iter(outcomes))] + after_retries(standing)
    succeeded = f"{standing.successes} of {standing.scored} succeeded{after_retries(standing)}"
    parts = [succeeded] if standing.scored else []
    parts += [f"{outcomes[o]} {o}" for o in OUTCOMES[-2:] if o in outcomes]
    return ", ".join(parts)
