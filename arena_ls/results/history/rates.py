"""One variant's success rate and spending over several tasks."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from arena_ls.results.records.conclusions import Interval
from arena_ls.results.records.run import SUCCESSES, Trial
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.results.statistics.binomial import wilson_interval
from arena_ls.results.usage import Cost


@dataclass(frozen=True, eq=False)
class Sample:
    """A variant's scored trials, by task. Each task counts once, however many trials it has."""

    by_task: dict[str, list[Trial]]

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Sample":
        by_task: dict[str, list[Trial]] = {}
        for trial in trials:
            if trial.outcome in SCORED:
                by_task.setdefault(trial.task, []).append(trial)
        return cls(by_task)

    @cached_property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.by_task.values() for trial in trials]

    @property
    def successes(self) -> int:
        return count_successes(self.trials)

    @cached_property
    def task_rates(self) -> dict[str, Fraction]:
        return {
            task: Fraction(count_successes(trials), len(trials))
            for task, trials in self.by_task.items()
        }

    @property
    def rate(self) -> float | None:
        return float(statistics.mean(self.task_rates.values())) if self.trials else None

    @property
    def is_balanced(self) -> bool:
        """Whether the rate is simply the successes over the trials."""
        return len({len(trials) for trials in self.by_task.values()}) < 2

    @property
    def interval(self) -> Interval | None:
        """Wilson's 95% interval on these tasks. Tasks of mixed difficulty make it cautious."""
        if self.rate is None:
            return None
        # Kish's effective size: a task with few trials weighs as much as the others.
        size = len(self.by_task) ** 2 / math.fsum(1 / len(own) for own in self.by_task.values())
        return wilson_interval(self.rate * size, size)

    @cached_property
    def cost(self) -> Cost:
        """In all. It is unavailable if any trial's is, since a part would pass for the whole."""
        costs = [trial.cost for trial in self.trials]
        if not costs or any(cost.quality == "unavailable" for cost in costs):
            return Cost()
        return sum(costs[1:], costs[0])

    @property
    def cost_per_trial(self) -> float | None:
        return None if self.cost.usd is None else self.cost.usd / len(self.trials)

    @property
    def cost_per_success(self) -> float | None:
        """The failures are paid for too. None with no success, as with an unknown cost."""
        if self.cost.usd is None or not self.successes:
            return None
        return self.cost.usd / self.successes

    @property
    def median_ms(self) -> float | None:
        times = [trial.duration_ms for trial in self.trials if trial.duration_ms is not None]
        return statistics.median(times) if times else None


def count_successes(trials: Sequence[Trial]) -> int:
    return sum(trial.outcome in SUCCESSES for trial in trials)
