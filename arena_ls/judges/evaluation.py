"""What a judge decides. The registry adds the judge's name and tidies the text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena_ls.results.records.evidence import Evidence, LintCounts, Tally, TestStatus, Verdict


@dataclass(frozen=True)
class Evaluation:
    verdict: Verdict
    message: str
    evidence: Sequence[Evidence] = ()
    remedy: str | None = None
    tests: dict[str, TestStatus] | None = None
    test_files: dict[str, str] = field(default_factory=dict)
    run_errors: list[str] | None = None
    fail_to_pass: Tally | None = None
    pass_to_pass: Tally | None = None
    lint: LintCounts | None = None


class FailedError(Exception):
    """Ends a judge early, as failed: what it needs to look at is missing or unreadable."""

    def __init__(self, message: str, *evidence: Evidence, remedy: str | None = None) -> None:
        super().__init__(message)
        self.evaluation = Evaluation("failed", message, evidence, remedy)


class MachineError(Exception):
    """Ends a judge with `error`. Never raise it for something that a patch can cause."""
