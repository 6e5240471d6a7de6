"""The output of `eslint --format json`."""

from typing import Any

from arena_ls.ecosystems.reports.findings import Linter, LintReport, finding, number
from arena_ls.ecosystems.reports.paths import ReportPaths


def is_report(document: Any) -> bool:
    return isinstance(document, list) and all(
        isinstance(file, dict) and {"errorCount", "warningCount", "messages"} & file.keys()
        for file in document
    )


def parse(document: Any, paths: ReportPaths) -> LintReport:
    errors, warnings = (
        sum(number(file.get(key)) for file in document) for key in ("errorCount", "warningCount")
    )
    report = LintReport([], [], (errors, warnings))
    for file in document:
        path = paths.path(file.get("filePath"))
        for item in file.get("messages") or []:
            found = finding(
                item.get("ruleId"), item.get("message"), path, item.get("line"), item.get("column")
            )
            (report.warnings if item.get("severity") == 1 else report.errors).append(found)
    return report


ESLINT = Linter("eslint", "eslint --format json", ("--format", "-f"), is_report, parse)
