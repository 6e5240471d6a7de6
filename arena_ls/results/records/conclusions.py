"""What is concluded from a run's facts: scores and statistics."""

from typing import Literal

from arena_ls.results.records.evidence import Record
from arena_ls.results.usage import Quality

StatisticalFinding = Literal[
    "winner", "inconclusive", "no-rival", "no-evidence", "passes-untouched", "unknown-design"
]


class Interval(Record):
    low: float
    high: float


class ScoreComponent(Record):
    name: str
    value: float | None
    """From 0 to 1. None where it was not measured for this trial."""
    weight: float
    """Its share of W, the same for every trial of the task."""
    points: float | None
    """What it added to the score. None for a component that C leaves out."""


class DroppedComponent(Record):
    name: str
    reason: str


class ScoreBreakdown(Record):
    """A score, broken down into its components, weights and band."""

    mode: str
    band: Interval
    formula: str
    basis: Literal["W", "C"]
    mean: float
    """The value of W or C."""
    base: float
    """The score is this plus the components' points, and at least the band's low end."""
    components: list[ScoreComponent]
    dropped: list[DroppedComponent]


class Spread(Record):
    count: int
    mean: float
    median: float
    low: float
    high: float
    deviation: float | None
    """The sample standard deviation; None for a single value."""


class Standing(Record):
    """How one variant did on one task. Rates and spreads cover its scored trials."""

    agent: str
    rank: int | None
    """From 1, shared by tied variants. None with no scored trial."""
    outcomes: dict[str, int]
    """How many trials had each outcome, best first, unscored ones included."""
    scored: int
    successes: int
    success_rate: float | None
    interval: Interval | None
    """The 95% Wilson interval of the success rate."""
    first_pass_rate: float | None
    pass_at_k: list[float]
    """pass@k for k from 1 to `scored`: the chance that at least one of k trials succeeds."""
    pass_all_k: list[float]
    """pass^k for k from 1 to `scored`: the chance that all of k trials succeed."""
    score: Spread | None
    duration_ms: Spread | None
    cost_usd: Spread | None
    """None unless every scored trial has a cost."""
    cost_quality: Quality


class Flakiness(Record):
    """How steady one judge's verdict was over one variant's repeats."""

    judge: str
    agent: str
    passed: int
    failed: int
    rate: float
    """The chance that two of the repeats disagree."""
    same_patch: bool
    """Whether it disagreed with itself on the very same work."""


class Contrast(Record):
    """An exact test between two variants, of which `first` did at least as well."""

    first: str
    second: str
    p_value: float
    adjusted_p_value: float
    """After the design's correction for the number of pairs."""
    told_apart: bool


class TaskStatistics(Record):
    """How the variants did on one task."""

    finding: StatisticalFinding
    sentence: str
    standings: list[Standing]
    """In the order of the ranking."""
    test: str = "fisher-exact"
    level: float
    contrasts: list[Contrast] = []
    more_trials: int | None = None
    """About how many more trials of each variant would settle it, if the rates held."""
    flakiness: list[Flakiness] = []


class SuiteStanding(Record):
    agent: str
    tasks: int
    """The tasks on which it has a scored trial."""
    solved: int
    """The tasks on which it succeeded at least once."""
    success_rate: float | None
    """The mean of its success rates, each task counting once."""


class SuiteContrast(Contrast):
    """The tasks on which `first` succeeded more often, less often and as often."""

    won: int
    lost: int
    level: int


class SuiteStatistics(Record):
    """How the variants did over several tasks. Scores of different tasks are never added."""

    finding: StatisticalFinding
    sentence: str
    winner: str | None = None
    standings: list[SuiteStanding]
    test: str = "paired-sign"
    level: float
    contrasts: list[SuiteContrast] = []
    more_tasks: int | None = None
    left_out: list[str] = []
    """Tasks that pass untouched, and so say nothing about anyone."""
