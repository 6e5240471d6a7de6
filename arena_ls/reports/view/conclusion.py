"""What a run, or one task of it, concludes: in full, and short enough for a status bar."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.reports.view.overview.variants import SummaryRow
from arena_ls.reports.view.rows import VariantRow
from arena_ls.results.records.conclusions import StatisticalFinding
from arena_ls.results.records.decision import Decision
from arena_ls.results.records.run import RunState
from arena_ls.text.phrases import counted

SHORT_LINE = 80
"""An editor may cut off a line that is longer than this."""
STATE_LABELS: dict[RunState, str] = {
    "complete": "",
    "running": "Still running",
    "cancelled": "Cancelled",
    "interrupted": "Interrupted",
    "cost-limit": "Stopped at the cost limit",
}
_HEADLINES: dict[StatisticalFinding, str] = {
    "winner": "{} wins",
    "inconclusive": "No winner: the evidence is inconclusive",
    "no-rival": "No winner: only one variant was scored",
    "no-evidence": "No result: nothing was scored",
    "passes-untouched": "No winner: the judges pass with no work done",
    "unknown-design": "No winner: this version does not know the run's design",
}


@dataclass(frozen=True)
class Conclusion:
    finding: StatisticalFinding
    sentence: str
    headline: str
    winner: str | None = None
    without_winner: str = "No winner"
    remarks: str = ""

    @property
    def in_full(self) -> str:
        return f"{self.sentence} {self.remarks}".strip()


def of_statistics(finding: StatisticalFinding, sentence: str, winner: str | None) -> Conclusion:
    return Conclusion(finding, sentence, _HEADLINES[finding].format(winner), winner)


def of_decision(decision: Decision) -> Conclusion:
    alike: dict[str | None, StatisticalFinding] = {finding: finding for finding in _HEADLINES}
    return Conclusion(
        "winner" if decision.choice else alike.get(decision.obstacle, "inconclusive"),
        decision.sentence,
        decision.headline,
        decision.choice,
        without_winner="Undecided",
        remarks=" ".join(decision.remarks),
    )


def brief(conclusion: Conclusion, rows: Sequence[VariantRow | SummaryRow], scope: str = "") -> str:
    """The conclusion, then every variant's result if all fit: naming some would favour them."""
    opening = []
    if conclusion.winner:
        opening = [conclusion.headline + scope]
    elif conclusion.finding == "passes-untouched":
        opening = [f"{conclusion.without_winner}: passes with no work done"]
    elif len(rows) > 1:
        opening = [conclusion.without_winner]
    whole = " · ".join([*opening, *(f"{row.agent} {row.short_result}" for row in rows)])
    if len(whole) <= SHORT_LINE:
        return whole
    return " · ".join([*opening, counted(len(rows), "agent")])
