"""Scores: the outcome picks the band, and the components place a trial inside it."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from arena_ls.results.records.conclusions import (
    DroppedComponent,
    Interval,
    ScoreBreakdown,
    ScoreComponent,
)
from arena_ls.results.records.run import SUCCESSES, Outcome, ScoreMode, TaskRecord, Trial
from arena_ls.results.scoring.components import EFFICIENCY, OUTSIDE_C, WEIGHTS, Values, measure
from arena_ls.results.scoring.outcomes import SCORED, passes_untouched


class Band(NamedTuple):
    low: int
    base: int
    span: int
    basis: Literal["W", "C"]
    formula: str


BANDS: dict[Outcome, Band] = {
    "passed": Band(80, 0, 100, "W", "100 W, at least 80"),
    "partial": Band(70, 70, 10, "W", "70 + 10 W"),
    "critical-failed": Band(50, 50, 20, "C", "50 + 20 C"),
    "failed": Band(10, 10, 30, "C", "10 + 30 C"),
}

_NOBODY_HAS = {
    "tests": "no test judge gave a verdict",
    "criticalJudges": "no critical judge gave a verdict",
    "nonCriticalJudges": "no non-critical judge gave a verdict",
    "precision": "the pack names no expected paths",
    "lint": "no lint judge gave a verdict",
    "resolutionRate": "no patch-validation judge gave a verdict",
    "failToPassTests": "no fail-to-pass tests were checked",
    "passToPassTests": "no pass-to-pass tests were checked",
    "duration": "no real agent succeeded",
    "cost": "no success has a known cost",
    "tokenEfficiency": "there is no token budget, or no known token count",
}


def score_trials(
    task: TaskRecord, trials: Sequence[Trial], mode: ScoreMode, scripted: frozenset[str]
) -> list[Trial]:
    """Scores one task's trials against each other, all on the same weights."""
    scored = [trial for trial in trials if trial.outcome in SCORED]
    values = measure(task, scored, scripted)
    dropped = [
        DroppedComponent(name=name, reason=reason)
        for name in WEIGHTS[mode]
        if (reason := _reason_to_drop(name, task, scored, values))
    ]
    breakdowns = (
        _breakdown(mode, trial.outcome, own, dropped)
        for trial, own in zip(scored, values, strict=True)
    )
    return [
        _with_score(trial, next(breakdowns) if trial.outcome in SCORED else None)
        for trial in trials
    ]


def round_score(score: float) -> float:
    """Half up to one decimal, forgiving the last bits of floating point."""
    return math.floor(score * 10 + 0.5 + 1e-9) / 10


def _reason_to_drop(
    name: str, task: TaskRecord, trials: Sequence[Trial], values: Sequence[Values]
) -> str | None:
    if name in EFFICIENCY and passes_untouched(task.baseline):
        return "the task passes untouched, so doing least would win"
    if all(own[name] is None for own in values):
        return _NOBODY_HAS.get(name)
    lacking = dict.fromkeys(
        trial.agent
        for trial, own in zip(trials, values, strict=True)
        if trial.outcome in SUCCESSES and own[name] is None
    )
    if not lacking:
        return None
    gap = "unknown, estimated or zero" if name in EFFICIENCY else "not measured"
    return f"{gap} for {', '.join(lacking)}"


def _breakdown(
    mode: ScoreMode, outcome: Outcome, values: Values, dropped: list[DroppedComponent]
) -> ScoreBreakdown:
    band = BANDS[outcome]
    gone = {component.name for component in dropped}
    weights = {name: weight for name, weight in WEIGHTS[mode].items() if name not in gone}
    counted = [name for name in weights if band.basis == "W" or name not in OUTSIDE_C]
    counted_weight = sum(weights[name] for name in counted)
    shares = {name: (values[name] or 0) * weights[name] / counted_weight for name in counted}
    return ScoreBreakdown(
        mode=mode,
        band=Interval(low=band.low, high=band.base + band.span),
        formula=band.formula,
        basis=band.basis,
        mean=min(1.0, sum(shares.values())),
        base=band.base,
        components=[
            ScoreComponent(
                name=name,
                value=values[name],
                weight=weight / sum(weights.values()),
                points=band.span * shares[name] if name in shares else None,
            )
            for name, weight in weights.items()
        ],
        dropped=dropped,
    )


def _with_score(trial: Trial, breakdown: ScoreBreakdown | None) -> Trial:
    score = None
    if breakdown:
        band = BANDS[trial.outcome]
        score = round_score(max(band.low, band.base + band.span * breakdown.mean))
    return trial.model_copy(update={"score": score, "breakdown": breakdown})
