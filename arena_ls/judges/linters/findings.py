"""A lint report, the same for every linter."""

from dataclasses import dataclass
from typing import Any

from arena_ls.results.records.evidence import Evidence, LintCounts


@dataclass(frozen=True)
class LintReport:
    errors: list[Evidence]
    warnings: list[Evidence]
    counted: tuple[int, int] = (0, 0)
    """The linter's own count of errors and warnings, since it may list only some."""

    @property
    def counts(self) -> LintCounts:
        errors, warnings = self.counted
        return LintCounts(
            errors=max(errors, len(self.errors)), warnings=max(warnings, len(self.warnings))
        )


def finding(rule: Any, message: Any, path: str | None, line: Any, column: Any) -> Evidence:
    return Evidence(
        kind="lint",
        message=f"{rule}: {message}" if rule else str(message),
        path=path,
        line=number(line) or None,
        column=number(column) or None,
    )


def number(value: Any) -> int:
    return value if type(value) is int else 0
