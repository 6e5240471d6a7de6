"""What `arena history` answers with."""

from datetime import datetime
from typing import Any, Literal

from arena_ls.results.records.conclusions import Interval
from arena_ls.results.records.evidence import Caveat, Record
from arena_ls.results.usage import Quality


class Change(Record):
    """A setting that differs between two rows of history, or two runs."""

    field: str
    before: Any
    after: Any


class Figures(Record):
    """Rates, scores and medians cover the scored trials, and are None without one."""

    sample_size: int
    successes: int
    unscored: int
    success_rate: float | None
    interval: Interval | None
    first_pass_rate: float | None
    average_score: float | None
    median_duration_ms: float | None
    median_cost_usd: float | None
    """Over the known costs; over the estimated ones only where none is known."""
    cost_quality: Quality
    cost_sample_size: int
    """How many trials that median covers."""


class TrendPoint(Figures):
    """A row's trials in one run."""

    run_id: str
    folder: str
    """The name of the run's folder."""
    created_at: datetime
    won: bool | None


class HistoryRow(Figures):
    """All the trials of one experiment."""

    task: str
    agent: str
    identity: str
    score_mode: str
    settings: dict[str, Any]
    """The variant's lock, and the run's settings that bear on a trial."""
    changed: list[Change]
    scripted: bool
    passes_untouched: bool
    runs: int
    contests: int
    """The runs in which it was scored beside a rival."""
    win_rate: float | None
    """The share of contests in which its outcomes alone were the best, with a success."""
    first_seen_at: datetime
    last_seen_at: datetime
    latest_run: str
    trend: list[TrendPoint] | None = None
    """Oldest first, where it was asked for."""


class History(Record):
    schema_version: Literal["arena.history/v1"] = "arena.history/v1"
    runs: int
    rows: list[HistoryRow]
    """By task; within it the latest version of the task first, then by success rate."""
    caveats: list[Caveat]
