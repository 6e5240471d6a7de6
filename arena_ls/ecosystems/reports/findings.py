"""A lint report, the same for every linter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from arena_ls.ecosystems.reports.paths import ReportPaths


@dataclass(frozen=True)
class LintFinding:
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True)
class LintReport:
    errors: list[LintFinding]
    warnings: list[LintFinding]
    counted: tuple[int, int] = (0, 0)
    """The linter's own count of errors and warnings, since it may list only some."""

    @property
    def counts(self) -> tuple[int, int]:
        errors, warnings = self.counted
        return max(errors, len(self.errors)), max(warnings, len(self.warnings))


@dataclass(frozen=True)
class Linter:
    name: str
    """Its program, and its `format` in a pack."""
    example: str
    """A command that prints JSON, for advice."""
    format_options: tuple[str, ...]
    """The first is given `=json`."""
    is_report: Callable[[Any], bool]
    parse: Callable[[Any, ReportPaths], LintReport]
    subcommand: str | None = None
    """Set if only this subcommand takes the option."""


def finding(rule: Any, message: Any, path: str | None, line: Any, column: Any) -> LintFinding:
    text = f"{rule}: {message}" if rule else str(message)
    return LintFinding(text, path, number(line) or None, number(column) or None)


def number(value: Any) -> int:
    return value if type(value) is int else 0
