"""Success against cost, or against time where too few costs are known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.reports.view.overview.variants import SummaryRow
from arena_ls.results import wording
from arena_ls.results.records.conclusions import Interval
from arena_ls.text.phrases import listed

_SHORTEST_AXIS_MS = 1000
_CHEAPEST_AXIS_USD = 0.002
_HEADROOM = 1.1


@dataclass(frozen=True)
class PlotPoint:
    agent: str
    is_choice: bool
    along: float
    """From 0 to 1, on an axis that starts at zero so that a small gap looks small."""
    amount: str
    rate: float
    interval: Interval

    @property
    def description(self) -> str:
        success = f"{wording.percent(self.rate)} ({wording.interval(self.interval)})"
        return f"{self.agent}: {success} at {self.amount}"

    def bar(self, width: int, symbols: str = "·─●") -> str:
        """From 0 to 100%, with the symbols for the track, the interval and the rate."""
        ends = (self.interval.low, self.rate, self.interval.high)
        low, rate, high = (round(share * (width - 1)) for share in ends)
        return "".join(symbols[(low <= place <= high) + (place == rate)] for place in range(width))


@dataclass(frozen=True)
class Plot:
    title: str
    axis: str
    ticks: list[str]
    """Evenly spaced, from zero to the end of the axis."""
    points: list[PlotPoint]
    """Cheapest or quickest first."""
    note: str


def success_plot(rows: Sequence[SummaryRow]) -> Plot | None:
    """The cost is that of a trial, since a variant with no success has none per success."""
    scored = [row for row in rows if row.sample.trials]
    costs = {row: usd for row in scored if (usd := row.sample.cost_per_trial) is not None}
    unknown = listed([row.agent for row in scored if row not in costs], 3)
    if len(costs) > 1:
        end = _rounded_up(max(_CHEAPEST_AXIS_USD, _HEADROOM * max(costs.values())))
        labels = {row: wording.dollars(usd, row.sample.cost.quality) for row, usd in costs.items()}
        return Plot(
            "Success against cost",
            "cost per trial",
            ["$0", wording.dollars(end / 2), wording.dollars(end)],
            _points(costs, labels, end),
            unknown and f"Left out, as the cost is unknown: {unknown}.",
        )
    times = {row: ms for row in scored if (ms := row.sample.median_ms) is not None}
    if len(times) < 2:
        return None
    end = max(_SHORTEST_AXIS_MS, _HEADROOM * max(times.values()))
    return Plot(
        "Success against time",
        "median time",
        ["0s", wording.duration(end / 2), wording.duration(end)],
        _points(times, {row: row.time for row in times}, end),
        f"The cost of {unknown} is unknown." if costs else "No cost is known.",
    )


def _rounded_up(usd: float) -> float:
    """To an amount whose half is round too."""
    unit = 10.0 ** math.floor(math.log10(usd))
    return next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if step * unit >= usd)


def _points(
    amounts: dict[SummaryRow, float], labels: dict[SummaryRow, str], end: float
) -> list[PlotPoint]:
    # Amounts that read the same keep the table's order, which noise would otherwise shuffle.
    least = {labels[row]: amounts[row] for row in sorted(amounts, key=lambda row: -amounts[row])}
    return [
        PlotPoint(row.agent, row.is_choice, amounts[row] / end, labels[row], rate, interval)
        for row in sorted(amounts, key=lambda row: least[labels[row]])
        if (rate := row.sample.rate) is not None and (interval := row.sample.interval)
    ]
