"""Intervals and exact tests on counts of successes."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from arena_ls.results.records.conclusions import Interval, Spread

MOST_SUGGESTED = 500
"""Beyond this many trials or tasks, an estimate of how many are needed is no use to anyone."""

# Intervals are always 95% ones. They describe a rate, and decide no winner.
_Z = statistics.NormalDist().inv_cdf(0.975)


def wilson_interval(successes: float, trials: float) -> Interval:
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Interval(
        low=centre - reach if successes else 0.0,
        high=centre + reach if successes < trials else 1.0,
    )


def pass_at_k(successes: int, trials: int, k: int) -> float:
    """The unbiased estimate of the chance that at least one of k trials succeeds."""
    return 1 - pass_all_k(trials - successes, trials, k)


def pass_all_k(successes: int, trials: int, k: int) -> float:
    """The unbiased estimate of the chance that all of k trials succeed."""
    return math.comb(successes, k) / math.comb(trials, k)


def spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    return Spread(
        count=len(values),
        mean=statistics.mean(values),
        median=statistics.median(values),
        low=min(values),
        high=max(values),
        deviation=statistics.stdev(values) if len(values) > 1 else None,
    )


@lru_cache(maxsize=4096)
def fisher_exact(successes: int, trials: int, rival_successes: int, rival_trials: int) -> float:
    """The two-sided p-value that two variants have the same chance of success."""
    total = successes + rival_successes
    ways = [
        math.comb(trials, own) * math.comb(rival_trials, total - own)
        for own in range(min(trials, total) + 1)
    ]
    return sum(count for count in ways if count <= ways[successes]) / sum(ways)


def sign_test(won: int, lost: int) -> float:
    """The two-sided p-value that either variant is as likely as the other to lead on a task."""
    tail = sum(math.comb(won + lost, count) for count in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << (won + lost)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts p-values so that the level holds for all of the tests together."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - done) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def trials_to_settle(
    test: Callable[[int, int, int, int], float],
    rate: float,
    rival_rate: float,
    have: int,
    level: float,
) -> int | None:
    """How many more trials each would make the same two rates differ at `level`."""
    if rate == rival_rate:
        return None
    for size in sizes_above(have):
        if test(round(rate * size), size, round(rival_rate * size), size) <= level:
            return size - have
    return None


def tasks_to_settle(
    test: Callable[[int, int], float], won: int, lost: int, tasks: int, level: float
) -> int | None:
    """How many more tasks, won and lost in the same shares, would differ at `level`."""
    if won <= lost:
        return None
    for size in sizes_above(tasks):
        if test(round(won * size / tasks), round(lost * size / tasks)) <= level:
            return size - tasks
    return None


def sizes_above(have: int) -> Iterator[int]:
    more = 1
    while more <= MOST_SUGGESTED:
        yield have + more
        more += 1 if more < 20 else 5 if more < 100 else 50
