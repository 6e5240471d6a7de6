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
    fewest = sum(max(0, total - trials) for total in totals)
    # A task's successes and its failures can be dealt in the same number of ways.
    ways = _deals(tuple(sorted(min(total, 2 * trials - total) for total in totals)), trials)
    return min(1.0, 2 * sum(ways[sum(successes) - fewest :]) / sum(ways))


@lru_cache(maxsize=256)
def _deals(totals: tuple[int, ...], trials: int) -> list[int]:
    """For each number of successes that one variant could be dealt, in how many ways."""
    ways = [1]
    for total in filter(None, totals):
        combined = [0] * (len(ways) + total)
        for own in range(total + 1):
            on_task = math.comb(trials, own) * math.comb(trials, total - own)
            for before, count in enumerate(ways, own):
                combined[before] += count * on_task
        ways = combined
    return ways
