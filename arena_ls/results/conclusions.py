"""What is concluded from a run's facts: scores and statistics."""

from arena_ls.results.evidence import Record


class ScoreBreakdown(Record):
    """A score, opened into its components, weights and band."""


class TaskStatistics(Record):
    """How the variants did on one task."""


class SuiteStatistics(Record):
    """How the variants did over several tasks."""
