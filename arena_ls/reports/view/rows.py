"""One variant's figures, on one task, as every table shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena_ls.results import wording
from arena_ls.results.records.conclusions import (
    Contrast,
    Spread,
    Standing,
    SuiteContrast,
)
from arena_ls.results.records.run import SUCCESSES, TaskRecord
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.results.statistics.standings import outcome_key
from arena_ls.text.phrases import counted

_TEST_NAMES = {
    "fisher-exact": "Fisher's exact test on successes",
    "paired-sign": "the exact sign test",
}


class Figure(NamedTuple):
    """A mean or median, and the range around it."""

    middle: str
    low: str
    high: str
    summary: str


class PairRow(NamedTuple):
    """The test between two variants."""

    pair: str
    verdict: str
    p_value: str


@dataclass(frozen=True)
class VariantRow:
    """One variant on one task. A figure is None where it is unknown."""

    standing: Standing
    place: int | None
    """Shared by variants with the same outcomes. None with no scored trial."""

    @property
    def agent(self) -> str:
        return self.standing.agent

    @property
    def result(self) -> str:
        return wording.standing_result(self.standing)

    @property
    def successes(self) -> str:
        return f"{self.standing.successes} of {self.standing.scored}"

    @property
    def short_result(self) -> str:
        if not self.standing.scored:
            return "not scored"
        if self.standing.scored == 1:
            return "succeeded" if self.standing.successes else "failed"
        return f"succeeded {self.successes}"

    @property
    def interval(self) -> str:
        return wording.interval(self.standing.interval) if self.standing.interval else ""

    @property
    def score(self) -> Figure | None:
        scores = self.standing.score
        return _figure(scores, wording.score, scores.mean) if scores else None

    @property
    def time(self) -> Figure | None:
        times = self.standing.duration_ms
        return _figure(times, wording.duration, times.median) if times else None

    @property
    def cost(self) -> Figure | None:
        costs, quality = self.standing.cost_usd, self.standing.cost_quality
        if costs is None:
            return None
        return _figure(costs, lambda usd: wording.dollars(usd, quality), costs.median)

    @property
    def first_pass(self) -> str:
        return wording.percent(self.standing.first_pass_rate)

    @property
    def pass_at_k(self) -> dict[int, str]:
        return _by_k(self.standing.pass_at_k)

    @property
    def pass_all_k(self) -> dict[int, str]:
        return _by_k(self.standing.pass_all_k)


def shared_mark(outcomes: Mapping[Any, int]) -> str:
    """The outcome that the trials share, or `mixed`, from how many had each."""
    if len(outcomes) == 1:
        return str(next(iter(outcomes)))
    scored = SCORED & outcomes.keys()
    if not scored:
        return "unscored" if outcomes else "cancelled"
    return "passed" if scored <= SUCCESSES else "mixed" if scored & SUCCESSES else "failed"


def places(task: TaskRecord) -> dict[str, int]:
    """From 1, by outcomes alone. The stored rank also goes by score, and so by timing noise."""
    standings = task.statistics.standings if task.statistics else []
    keys = {standing.agent: outcome_key(standing) for standing in standings if standing.scored}
    return {agent: 1 + sum(other < key for other in keys.values()) for agent, key in keys.items()}


def pair_rows(contrasts: Sequence[Contrast]) -> list[PairRow]:
    return [
        PairRow(
            _pair(contrast),
            "told apart" if contrast.told_apart else "not told apart",
            wording.p_value(contrast.adjusted_p_value),
        )
        for contrast in contrasts
    ]


def describe_test(test: str) -> str:
    return f"{_TEST_NAMES.get(test, test)}, corrected for the number of pairs"


def _pair(contrast: Contrast) -> str:
    if not isinstance(contrast, SuiteContrast):
        return f"{contrast.first} and {contrast.second}"
    return (
        f"{contrast.first} succeeded more often than {contrast.second} on "
        f"{counted(contrast.won, 'task')}, less often on {contrast.lost} and as often on "
        f"{contrast.level}"
    )


def _figure(spread: Spread, show: Callable[[float], str], middle: float) -> Figure:
    low, high = show(spread.low), show(spread.high)
    summary = f"{low} to {high}, median {show(spread.median)}"
    if spread.deviation is not None:
        summary += f", deviation {show(spread.deviation)}"
    return Figure(show(middle), low, high, f"{low} each time" if low == high else summary)


def _by_k(chances: Sequence[float]) -> dict[int, str]:
    shown = sorted(k for k in {1, 2, 3, 5, 10, len(chances)} if 0 < k <= len(chances))
    return {k: wording.percent(chances[k - 1]) for k in shown}
