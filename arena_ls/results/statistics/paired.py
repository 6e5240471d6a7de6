"""Tests of two variants' mean success over the same tasks, in which repeats count."""

import math
from collections.abc import Sequence
from functools import lru_cache

MOST_EVIDENCE = 1e12
"""Evidence is cut off here, so that it stays a finite number in JSON."""

# Shares of the largest stake that cannot lose more than everything. Stored designs rest on them.
_STAKES = (0.15, 0.35, 0.55, 0.7, 0.85, 0.99)


def betting_evidence(won: float, lost: float, tied: float, margin: float = 0) -> float:
    """An e-value against "on average the variant is worse by `margin` or more".

    Each pair of trials multiplies a bettor's wealth by 1 + stake * (difference + margin). A stake
    is the same on every task, so by the inequality of the means a whole round is at best a fair
    bet, even where the variants win different tasks. By Ville's inequality, the wealth after a
    round then ever reaches 1 / level with a chance of at most the level.
    """
    wealth = 0.0
    for share in _STAKES:
        stake = share / (1 - margin)
        growth = (
            won * math.log1p(stake * (margin + 1))
            + tied * math.log1p(stake * margin)
            + lost * math.log1p(-share)
        )
        wealth += math.exp(min(growth, 2 * math.log(MOST_EVIDENCE)))
    return min(wealth / len(_STAKES), MOST_EVIDENCE)


def stratified_exact(
    successes: Sequence[int], rival_successes: Sequence[int], trials: int
) -> float:
    """The two-sided p-value of a variant's lead, from its successes in `trials` on each task.

    Each task's successes are dealt between the two variants in every possible way. On one task
    that is Fisher's exact test, and with one trial on each it is the sign test.
    """
    if sum(successes) <= sum(rival_successes):
        return 1.0
    totals = [own + rival for own, rival in zip(successes, rival_successes, strict=True)]
    fewest, chances = _deals(tuple(sorted(totals)), trials)
    tail = math.fsum(chances[max(0, sum(successes) - fewest) :])
    # A p-value of exactly the level must not miss it by a rounding error.
    return min(1.0, float(f"{2 * tail:.11g}"))


@lru_cache(maxsize=256)
def _deals(totals: tuple[int, ...], trials: int) -> tuple[int, list[float]]:
    """The fewest successes that a variant may be dealt, and the chance of each count from there."""
    fewest, chances = 0, [1.0]
    for total in totals:
        least, on_task = _deals_on_task(total, trials)
        combined = [0.0] * (len(chances) + len(on_task) - 1)
        for own, chance in enumerate(on_task):
            for count, before in enumerate(chances, own):
                combined[count] += before * chance
        cut, chances = _without_tails(combined)
        fewest += least + cut
    return fewest, chances


@lru_cache(maxsize=256)
def _deals_on_task(total: int, trials: int) -> tuple[int, list[float]]:
    ways = math.comb(2 * trials, total)
    return _without_tails(
        [math.comb(trials, own) * math.comb(trials, total - own) / ways for own in range(total + 1)]
    )


def _without_tails(chances: list[float]) -> tuple[int, list[float]]:
    """Chances far too small to show in the evidence would make a large run slow to open."""
    kept = [count for count, chance in enumerate(chances) if chance > 1e-9 / MOST_EVIDENCE]
    return kept[0], chances[kept[0] : kept[-1] + 1]
