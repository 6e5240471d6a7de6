"""A run's results as complete rounds, and two variants' trials as pairs."""

from collections.abc import Mapping, Sequence
from itertools import count, product, takewhile
from typing import NamedTuple

from arena_ls.results.records.run import SUCCESSES, Run, Trial
from arena_ls.results.scoring.outcomes import SCORED, passes_untouched

Round = Sequence[bool | None]
"""Whether a variant succeeded on each task. None for an unscored trial."""
Results = Mapping[str, Sequence[Round]]
"""Each variant's rounds, up to the first in which it lacks a trial."""


class Pairs(NamedTuple):
    won: int
    lost: int
    tied: int


def deciding_tasks(run: Run) -> list[str]:
    """A tie on a task that passes untouched would count as evidence that variants are as good."""
    return [task.task for task in run.tasks if not passes_untouched(task.baseline)]


def complete_rounds(run: Run) -> dict[str, list[list[Trial]]]:
    """By variant, then round, then deciding task.

    What a stopped variant did not run counts as unscored, so that the others can be weighed.
    """
    tasks = deciding_tasks(run)
    ended = {(t.agent, t.repeat, t.task): t for t in run.trials if t.outcome != "cancelled"}

    def rounds_of(agent: str) -> list[list[Trial]]:
        rounds = (
            [ended[key] for task in tasks if (key := (agent, repeat, task)) in ended]
            for repeat in count(1)
        )
        return list(takewhile(lambda trials: 0 < len(trials) == len(tasks), rounds))

    if refused := [trial for trial in run.trials if trial.lasting_error]:
        reached = max(len(rounds_of(variant.agent)) for variant in run.variants)
        for trial, repeat, task in product(refused, range(1, reached + 1), tasks):
            ended.setdefault((trial.agent, repeat, task), trial)
    return {variant.agent: rounds_of(variant.agent) for variant in run.variants}


def results_of(rounds: Mapping[str, Sequence[Sequence[Trial]]]) -> Results:
    return {
        agent: [
            [trial.outcome in SUCCESSES if trial.outcome in SCORED else None for trial in trials]
            for trials in own
        ]
        for agent, own in rounds.items()
    }


def pairs_of(own: Sequence[Round], rival: Sequence[Round]) -> Pairs:
    """An unscored trial is the variant's own failure, or its rival's success."""
    differences = [
        (mine is True) - (theirs is not False)
        for one, other in zip(own, rival, strict=True)
        for mine, theirs in zip(one, other, strict=True)
    ]
    return Pairs(differences.count(1), differences.count(-1), differences.count(0))


def successes_by_task(rounds: Sequence[Round], *, unscored_too: bool = False) -> list[int]:
    return [
        trials.count(True) + unscored_too * trials.count(None)
        for trials in zip(*rounds, strict=True)
    ]


def scored_count(rounds: Sequence[Round]) -> int:
    return sum(result is not None for each in rounds for result in each)


def success_rate(rounds: Sequence[Round]) -> float:
    """For putting variants in order. One with no scored trial comes last."""
    scored = scored_count(rounds)
    return sum(successes_by_task(rounds)) / scored if scored else -1
