"""How far a variant's figures moved between two runs of the same tasks, with 95% intervals."""

import math
import statistics
from collections.abc import Callable, Sequence

from arena_ls.results.history.rates import Sample
from arena_ls.results.records.conclusions import Interval
from arena_ls.results.records.evidence import Record
from arena_ls.results.records.run import Trial

_Z = statistics.NormalDist().inv_cdf(0.975)
_T_FOR_FEW = {1: 12.706, 2: 4.303, 3: 3.182}
_Pairs = Sequence[tuple[list[float], list[float]]]


class Shift(Record):
    """A mean in which each task counts once, in both runs."""

    before: float
    after: float
    change: float
    interval: Interval | None
    """The 95% interval of the change. None where one task with one trial shows no spread."""


def rate_shift(before: Sample, after: Sample) -> Shift | None:
    """Newcombe's interval, which joins the two Wilson intervals and so holds at 0% and 100%."""
    old, new, was, now = before.rate, after.rate, before.interval, after.interval
    if old is None or new is None or was is None or now is None:
        return None
    low = new - old - math.hypot(new - now.low, was.high - old)
    high = new - old + math.hypot(now.high - new, old - was.low)
    return Shift(before=old, after=new, change=new - old, interval=Interval(low=low, high=high))


def mean_shift(
    before: Sample, after: Sample, read: Callable[[Trial], float | None]
) -> Shift | None:
    """Takes samples of the same tasks. None if the amount is unknown for any trial."""
    if any(read(trial) is None for trial in (*before.trials, *after.trials)):
        return None

    def amounts(trials: list[Trial]) -> list[float]:
        return [amount for amount in map(read, trials) if amount is not None]

    pairs = [(amounts(own), amounts(after.by_task[task])) for task, own in before.by_task.items()]
    old, new = (statistics.fmean(map(statistics.fmean, side)) for side in zip(*pairs, strict=True))
    is_repeated = all(len(side) > 1 for pair in pairs for side in pair)
    reach = _reach_within_tasks(pairs) if is_repeated else _reach_between_tasks(pairs)
    interval = None if reach is None else Interval(low=new - old - reach, high=new - old + reach)
    return Shift(before=old, after=new, change=new - old, interval=interval)


def _reach_within_tasks(pairs: _Pairs) -> float:
    """Welch's interval, so that a dear task beside a cheap one is not taken for noise."""
    parts = [(statistics.variance(side) / len(side), len(side)) for pair in pairs for side in pair]
    variance = sum(part for part, _ in parts)
    if not variance:
        return 0.0
    freedom = 1 / sum((part / variance) ** 2 / (size - 1) for part, size in parts)
    return _student(freedom) * math.sqrt(variance) / len(pairs)


def _reach_between_tasks(pairs: _Pairs) -> float | None:
    """Without repeats, only the tasks' changes have a spread: the paired t interval."""
    changes = [statistics.fmean(new) - statistics.fmean(old) for old, new in pairs]
    if len(changes) < 2:
        return None
    return _student(len(changes) - 1) * statistics.stdev(changes) / math.sqrt(len(changes))


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t, by Fisher's expansion where that is within 0.5%."""
    if freedom < 4:
        return _T_FOR_FEW[max(1, int(freedom))]
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
