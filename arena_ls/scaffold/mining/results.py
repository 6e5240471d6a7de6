"""What mining came to, worded once for the terminal and the editor."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from arena_ls.results.records.strength import Strength
from arena_ls.scaffold.mining.candidates import Candidate
from arena_ls.scaffold.writing import Scaffolded
from arena_ls.text.phrases import counted

Ending = Literal["complete", "no-more-candidates", "cost-limit", "cancelled"]


@dataclass(frozen=True)
class BuildResult:
    candidate: Candidate
    made: Scaffolded | None = None
    reason: str | None = None
    """Why no pack was made."""
    message: str = ""
    strength: Strength | None = None

    @property
    def weakness(self) -> tuple[bool, bool, float]:
        """For sorting: by the share of survivors, then packs with no mutants, then refusals."""
        tried = self.strength.mutants if self.strength else 0
        share = len(self.strength.survivors) / tried if self.strength and tried else 0
        return self.made is None, not tried, share


@dataclass
class MiningResult:
    wanted: int
    candidates: list[Candidate]
    tried: list[BuildResult] = field(default_factory=list)
    skipped: list[BuildResult] = field(default_factory=list)
    """As `exists`, `duplicate` or `refused-earlier`. Nothing was run for these."""
    ending: Ending = "complete"

    @property
    def packs(self) -> list[Scaffolded]:
        return [each.made for each in self.ranked if each.made]

    @property
    def ranked(self) -> list[BuildResult]:
        """What was tried, the strongest pack first."""
        return sorted(self.tried, key=lambda each: each.weakness)

    @property
    def missing(self) -> int:
        return self.wanted - len(self.packs)

    @property
    def headline(self) -> str:
        proven, tried = len(self.packs), len(self.tried)
        share = f" ({proven / tried:.0%})" if tried else ""
        found = counted(len(self.candidates), "candidate")
        return f"{found}, {tried} tried, {proven} proven{share}"

    @property
    def reasons(self) -> list[str]:
        groups = {"Refused": _by_reason(self.tried), "Skipped": _by_reason(self.skipped)}
        return [f"{title}: {text}." for title, text in groups.items() if text]

    @property
    def shortfall(self) -> str:
        """Why there are fewer packs than were asked for, if there are."""
        causes: dict[Ending, str] = {
            "no-more-candidates": "The candidates ran out",
            "cost-limit": "The cost limit stopped it",
            "cancelled": "It was stopped",
        }
        cause = causes.get(self.ending)
        made = f"{len(self.packs)} of {counted(self.wanted, 'new pack')}"
        return f"{cause} at {made}." if cause else ""


def _by_reason(results: Iterable[BuildResult]) -> str:
    reasons = Counter(each.reason for each in results if each.reason)
    return ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
