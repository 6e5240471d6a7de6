"""The output of `biome lint --reporter json`, whose shape changed within version 2."""

from typing import Any

from arena_ls.ecosystems.reports.findings import Linter, LintReport, finding, number
from arena_ls.ecosystems.reports.paths import ReportPaths


def is_report(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("diagnostics"), list)


def parse(document: Any, paths: ReportPaths) -> LintReport:
    summary = document.get("summary") or document
    report = LintReport([], [], (number(summary.get("errors")), number(summary.get("warnings"))))
    for item in document["diagnostics"]:
        location = item.get("location") or {}
        path = location.get("path")
        path = paths.path(path.get("file") if isinstance(path, dict) else path)
        message = item.get("description") or item.get("message")
        found = finding(item.get("category"), message, path, *_position(location))
        if item.get("severity") in ("error", "critical", "fatal"):
            report.errors.append(found)
        elif item.get("severity") == "warning":
            report.warnings.append(found)
    return report


def _position(location: dict[str, Any]) -> tuple[int | None, int | None]:
    if start := location.get("start"):
        return start.get("line"), start.get("column")
    if not location.get("span") or not location.get("sourceCode"):
        return None, None
    before = location["sourceCode"].encode()[: location["span"][0]].decode(errors="ignore")
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


BIOME = Linter("biome", "biome lint --reporter json", ("--reporter",), is_report, parse)
