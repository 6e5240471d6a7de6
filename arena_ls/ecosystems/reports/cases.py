"""A test report, the same for every runner."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from arena_ls.ecosystems.reports.paths import ReportPaths

TestStatus = Literal["passed", "failed", "skipped"]

SEPARATOR = "::"
"""Between a file or package and a test in it, in every runner's ids."""

_WEIGHT = {"skipped": 0, "passed": 1, "failed": 2}


class ReportError(Exception):
    """What was found where a report should be, to follow "but" in a message."""


@dataclass(frozen=True)
class Case:
    id: str
    status: TestStatus
    names: tuple[str, ...] = ()
    """Other names that a pack may list: the full name first, the bare title last."""
    file: str | None = None
    """Where the test is defined, from the workspace root."""
    line: int | None = None
    message: str = ""
    detail: str = ""


@dataclass
class Report:
    cases: dict[str, Case] = field(default_factory=dict)
    problem: str | None = None
    """Why the run cannot be believed whatever its tests say, to follow "but" in a message."""
    remedy: str | None = None
    status_hides_failures: bool = False
    """Whether the runner was told to exit with 0 even if tests fail."""
    patched_by: Sequence[str] = ()
    """The files of the workspace that replaced a part of the runner."""
    strays: Sequence[str] = ()
    """The files that the tests imported from the user's checkout."""
    copies: Sequence[str] = ()
    """The real paths to which the runner also wrote this report."""
    built: Sequence[str] = ()
    """The ids that stand for what was built. Each is a case only if its build failed."""
    retried: dict[str, Case] = field(default_factory=dict)
    """The passes that followed a failure of the same test. They count if the command succeeds."""
    errors: dict[str, str] = field(default_factory=dict)
    """What else made the runner fail, beside its tests: each kind of error, with its message."""

    def add(self, case: Case) -> None:
        """Of tests that share an id, any failure wins."""
        other = self.cases.get(case.id)
        if other is None or _WEIGHT[case.status] > _WEIGHT[other.status]:
            self.cases[case.id] = case

    def merge(self, other: "Report") -> None:
        for case in other.cases.values():
            if case.status == "failed":
                self.retried.pop(case.id, None)
        failed = {case.id for case in self.having("failed")}
        self.retried |= {name: case for name, case in other.retried.items() if name not in failed}
        for case in other.cases.values():
            self.add(case)
        self.errors |= other.errors
        self.problem = self.problem or other.problem
        self.remedy = self.remedy or other.remedy

    def having(self, status: TestStatus) -> list[Case]:
        return [case for case in self.cases.values() if case.status == status]


@dataclass(frozen=True)
class ReportFormat:
    names: tuple[str, ...]
    """The values of a judge's `format` that ask for it."""
    is_in: Callable[[str], bool]
    parse: Callable[[str, ReportPaths], Report]


def passed_on_retry(attempts: Iterable[Case]) -> dict[str, Case]:
    """Of results in the order in which they ran, the tests that failed until they passed."""
    by_test: dict[str, list[Case]] = {}
    for case in attempts:
        by_test.setdefault(case.id, []).append(case)
    return {
        name: cases[-1]
        for name, cases in by_test.items()
        if [status for status, _ in groupby(case.status for case in cases)] == ["failed", "passed"]
        and len({case.file for case in cases}) == 1
    }


def merged(reports: Sequence[Report]) -> Report | None:
    whole = Report()
    for report in reports:
        whole.merge(report)
    return whole if reports else None
