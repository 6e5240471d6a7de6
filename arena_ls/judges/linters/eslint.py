"""The output of `eslint --format json`."""

from typing import Any

from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.linters.findings import LintReport, finding, number


def is_report(document: Any) -> bool:
    return isinstance(document, list) and all(
        isinstance(file, dict) and {"errorCount", "warningCount", "messages"} & file.keys()
        for file in document
    )


def parse(document: Any, report_paths: ReportPaths) -> LintReport:
    errors, warnings = (
        sum(number(file.get(key)) for file in document) for key in ("errorCount", "warningCount")
    )
    report = LintReport([], [], (errors, warnings))
    for file in document:
        path = report_paths.path(file.get("filePath"))
        for item in file.get("messages") or []:
            found = finding(
                item.get("ruleId"), item.get("message"), path, item.get("line"), item.get("column")
            )
            (report.warnings if item.get("severity") == 1 else report.errors).append(found)
    return report
