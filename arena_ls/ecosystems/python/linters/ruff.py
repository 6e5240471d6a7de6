"""The output of `ruff check --output-format json`."""

from typing import Any

from arena_ls.ecosystems.reports.findings import Linter, LintReport, finding
from arena_ls.ecosystems.reports.paths import ReportPaths


def is_report(document: Any) -> bool:
    return isinstance(document, list) and all(
        isinstance(item, dict) and {"filename", "message"} <= item.keys() for item in document
    )


def parse(document: Any, paths: ReportPaths) -> LintReport:
    report = LintReport([], [])
    for item in document:
        start, path = item.get("location") or {}, paths.path(item["filename"])
        found = finding(
            item.get("code"), item["message"], path, start.get("row"), start.get("column")
        )
        (report.warnings if item.get("severity") == "warning" else report.errors).append(found)
    return report


RUFF = Linter(
    "ruff", "ruff check --output-format json", ("--output-format",), is_report, parse, "check"
)
