"""Which variant to use, judged by success on a run's own tasks."""

from typing import Literal

from arena_ls.results.records.evidence import Record

Finding = Literal["better", "as-good", "undecided"]
Obstacle = Literal[
    "no-rival",
    "no-evidence",
    "passes-untouched",
    "unknown-design",
    "unfinished",
    "unscored",
    "no-success",
    "too-close",
]


class Claim(Record):
    """The evidence that `agent` is better than `rival`, or at most the margin worse."""

    agent: str
    rival: str
    finding: Literal["better", "as-good"]
    rounds: int
    evidence: float
    """An e-value, or one over an adjusted p-value. Unscored trials count against it."""
    threshold: float
    """The evidence that shows the claim, given the level and the number of claims."""
    shown: bool


class DroppedVariant(Record):
    agent: str
    beaten_by: str
    round: int
    """The last round that it took part in."""


class Gap(Record):
    """How `agent` did against `rival`, over the complete rounds that both took part in."""

    agent: str
    rival: str
    successes: int
    scored: int
    rival_successes: int
    rival_scored: int
    ahead_on: list[str]
    """The tasks on which it succeeded more often, which carry the gap. The widest comes first."""
    behind_on: list[str]
    cost_ratio: float | None = None
    """Its cost over the rival's. Observed, not tested; None unless the costs are comparable."""


class Decision(Record):
    """About mean success on these tasks, in which repeats count. `winner` is about any task."""

    finding: Finding
    choice: str | None = None
    """The variant to use. It is the baseline if all the others are shown worse."""
    headline: str
    """A few words, for a title or a status bar."""
    sentence: str
    """One sentence."""
    remarks: list[str] = []
    """What it leaves out, what else is shown, and how to go on. A sentence each."""
    obstacle: Obstacle | None = None
    """Why it is undecided."""
    test: str
    level: float
    """How often, at most, equal variants are told apart. Each earlier look adds to it."""
    second_look: bool = False
    exploratory: bool = False
    """Whether the judges were chosen with the results in sight, so that no level holds."""
    baseline: str | None = None
    margin: float | None = None
    rounds: int = 0
    """How many complete rounds it rests on. A round is one trial of each variant on each task."""
    tasks: list[str] = []
    """The tasks that it speaks of: all but those that pass untouched."""
    unscored: int = 0
    """The unscored trials in those rounds."""
    gap: Gap | None = None
    """The choice, or else the leader, against its closest rival or the baseline."""
    claims: list[Claim] = []
    """The first is the one that the sentence is about."""
    dropped: list[DroppedVariant] = []
    repeats_to_decide: int | None = None
    """About how many repeats in all would decide it, if the rates held."""
