"""A test report, the same for every runner."""

from dataclasses import dataclass, field

from arena_ls.results.records.evidence import Evidence, TestStatus

SEPARATOR = "::"
"""Between a file or package and a test in it, in every runner's ids."""

_WEIGHT = {"skipped": 0, "passed": 1, "failed": 2}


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
    notes: list[Evidence] = field(default_factory=list)
    """Evidence that is kept whatever the verdict."""

    def add(self, case: Case) -> None:
        """Of tests that share an id, any failure wins."""
        other = self.cases.get(case.id)
        if other is None or _WEIGHT[case.status] > _WEIGHT[other.status]:
            self.cases[case.id] = case

    def merge(self, other: "Report") -> None:
        for case in other.cases.values():
            self.add(case)
        self.problem = self.problem or other.problem
        self.remedy = self.remedy or other.remedy

    def having(self, status: TestStatus) -> list[Case]:
        return [case for case in self.cases.values() if case.status == status]
