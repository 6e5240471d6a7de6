"""What a comparison is likely to take, and what it can show, before anything is spent."""

from arena_ls.results.records.evidence import Record


class Forecast(Record):
    trials: int
    """How many would run. For a run that stops at its decision, the most that may."""
    cost_usd: float | None
    """Of those trials, from earlier runs. None unless each variant has a known cost there."""
    duration_ms: int | None
    """The agents' own time, given how many work at once. Setup and judging come on top."""
    smallest_gap: float | None
    """The gap in success rate that has about an even chance to be decided. None if none has."""
    plan: str
    """Who takes part, when the run stops, and what it is to decide."""
    summary: str
    """The figures in one line."""
    warnings: list[str] = []
    """Why the plan can decide nothing, or less than it sets out to."""
