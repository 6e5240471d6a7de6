"""The output of `ruff check --output-format json`."""

from typing import Any

from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.linters.findings import LintReport, finding


def is_report(document: Any) -> bool:
    return isinstance(document, list) and all(
        isinstance(item, dict) and {"filename", "message"} <= item.keys() for item in document
    )


def parse(document: Any, report_paths: ReportPaths) -> LintReport:
    report = LintReport([], [])
    for item in document:
        start, path = item.get("location") or {}, report_paths.path(item["filename"])
        found = finding(
            item.get("code"), item["message"], path, start.get("row"), start.get("column")
        )
        (report.warnings if item.get("severity") == "warning" else report.errors).append(found)
    return report
