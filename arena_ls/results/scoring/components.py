"""The parts of a score: what each is worth in each mode, and its value for a trial."""

from collections.abc import Sequence

from arena_ls.results.records.evidence import JudgeResult, Tally
from arena_ls.results.records.run import SUCCESSES, ScoreMode, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import has_verdict, tests_at_stake

# The format's `categoryScore` only repeats `status`, so its weight is part of that one here.
# Its `acceptanceRate` is never produced, so it is absent.
WEIGHTS: dict[ScoreMode, dict[str, float]] = {
    "practical": {
        "status": 0.24,
        "tests": 0.26,
        "criticalJudges": 0.20,
        "nonCriticalJudges": 0.08,
        "precision": 0.05,
        "lint": 0.03,
        "duration": 0.08,
        "cost": 0.06,
    },
    "balanced": {
        "status": 0.30,
        "tests": 0.25,
        "criticalJudges": 0.10,
        "nonCriticalJudges": 0.05,
        "precision": 0.10,
        "lint": 0.10,
        "duration": 0.06,
        "cost": 0.04,
    },
    "issue-resolution": {
        "status": 0.15,
        "resolutionRate": 0.45,
        "failToPassTests": 0.20,
        "passToPassTests": 0.15,
        "duration": 0.05,
    },
    "efficiency-first": {
        "status": 0.20,
        "tests": 0.15,
        "criticalJudges": 0.15,
        "duration": 0.10,
        "cost": 0.05,
        "tokenEfficiency": 0.25,
    },
    "rotating-tasks": {
        "status": 0.40,
        "tests": 0.20,
        "criticalJudges": 0.20,
        "duration": 0.10,
        "cost": 0.10,
    },
    "comprehensive": {
        "status": 0.20,
        "tests": 0.15,
        "criticalJudges": 0.10,
        "nonCriticalJudges": 0.05,
        "precision": 0.05,
        "lint": 0.05,
        "resolutionRate": 0.12,
        "duration": 0.15,
        "cost": 0.15,
        "tokenEfficiency": 0.08,
    },
}
EFFICIENCY = frozenset({"duration", "cost", "tokenEfficiency"})
OUTSIDE_C = EFFICIENCY | {"status"}

# Below this, a duration measures how quickly a process starts, and nothing about the agent.
SHORTEST_DURATION_MS = 100

Values = dict[str, float | None]


def measure(task: TaskRecord, trials: Sequence[Trial], scripted: frozenset[str]) -> list[Values]:
    """Every component's value for each of a task's scored trials; None where it is unknown."""
    references = [
        trial for trial in trials if trial.outcome in SUCCESSES and trial.agent not in scripted
    ]
    fastest = min(filter(None, map(_duration, references)), default=None)
    cheapest = min(filter(None, map(_cost, references)), default=None)
    return [
        _of_the_work(task, trial)
        | {
            "status": float(trial.outcome in SUCCESSES),
            # A scripted agent's milliseconds are noise, so all of them are equally quick.
            "duration": _ratio(fastest, fastest if trial.agent in scripted else _duration(trial)),
            "cost": _ratio(cheapest, _cost(trial)),
            "tokenEfficiency": _ratio(task.token_budget, _tokens(trial)),
        }
        for trial in trials
    ]


def _of_the_work(task: TaskRecord, trial: Trial) -> Values:
    judges = [judge for judge in trial.judges if has_verdict(judge)]
    validations = [judge for judge in judges if judge.type == "patch-validation"]
    validation = _first(trial, "patch-validation")
    return {
        "tests": _tests(task, judges),
        "criticalJudges": _passed_weight([judge for judge in judges if judge.critical]),
        "nonCriticalJudges": _passed_weight([judge for judge in judges if not judge.critical]),
        "precision": trial.precision,
        "lint": _lint(_first(trial, "lint-check")),
        "resolutionRate": float(validation.verdict == "passed") if validation else None,
        "failToPassTests": _share([judge.fail_to_pass for judge in validations]),
        "passToPassTests": _share([judge.pass_to_pass for judge in validations]),
    }


def _tests(task: TaskRecord, judges: Sequence[JudgeResult]) -> float | None:
    before = {judge.id: judge for judge in task.baseline}
    tallies = [
        tests_at_stake(judge, before.get(judge.id))
        for judge in judges
        if judge.type in ("test-result", "patch-validation")
    ]
    if not tallies:
        return None
    share = _share(tallies)
    return 1.0 if share is None else share


def _share(tallies: Sequence[Tally | None]) -> float | None:
    total = sum(tally.total for tally in tallies if tally)
    return sum(tally.passed for tally in tallies if tally) / total if total else None


def _passed_weight(judges: Sequence[JudgeResult]) -> float | None:
    total = sum(judge.weight for judge in judges)
    passed = sum(judge.weight for judge in judges if judge.verdict == "passed")
    return passed / total if total else None


def _first(trial: Trial, judge_type: str) -> JudgeResult | None:
    judge = next((judge for judge in trial.judges if judge.type == judge_type), None)
    return judge if judge and has_verdict(judge) else None


def _lint(judge: JudgeResult | None) -> float | None:
    if judge is None:
        return None
    counts = judge.lint
    if counts is None or not (counts.errors or counts.warnings):
        # A linter that failed without findings wrote no usable report, which is not a clean one.
        return float(judge.verdict == "passed")
    return 1 / (1 + 10 * counts.errors + counts.warnings)


def _duration(trial: Trial) -> int | None:
    return None if trial.duration_ms is None else max(trial.duration_ms, SHORTEST_DURATION_MS)


def _cost(trial: Trial) -> float | None:
    return trial.cost.usd if trial.cost.quality == "known" else None


def _tokens(trial: Trial) -> int | None:
    return trial.tokens.total if trial.tokens.quality == "known" else None


def _ratio(best: float | None, own: float | None) -> float | None:
    return min(1.0, best / own) if best and own else None
