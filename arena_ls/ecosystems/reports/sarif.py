"""SARIF 2.1, which most other linters can write."""

from typing import Any
from urllib.parse import unquote

from arena_ls.ecosystems.reports.findings import LintFinding, LintReport, finding
from arena_ls.ecosystems.reports.paths import ReportPaths


def is_report(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("runs"), list)


def parse(document: Any, paths: ReportPaths) -> LintReport:
    report = LintReport([], [])
    if not document["runs"]:
        report.errors.append(LintFinding("The report holds no run."))
    for run in document["runs"]:
        rules = run.get("tool", {}).get("driver", {}).get("rules") or []
        levels = {
            rule.get("id"): rule.get("defaultConfiguration", {}).get("level") for rule in rules
        }
        broke = any(call.get("executionSuccessful") is False for call in run.get("invocations", []))
        if broke or run.get("results") is None:
            report.errors.append(LintFinding("The linter did not finish."))
        for result in filter(_counts, run.get("results") or []):
            level = result.get("level") or levels.get(result.get("ruleId")) or "warning"
            if level in ("error", "warning"):
                (report.errors if level == "error" else report.warnings).append(
                    _finding(result, paths)
                )
    return report


def _counts(result: dict[str, Any]) -> bool:
    statuses = [each.get("status", "accepted") for each in result.get("suppressions") or []]
    return result.get("kind", "fail") == "fail" and "accepted" not in statuses


def _finding(result: dict[str, Any], paths: ReportPaths) -> LintFinding:
    place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    uri, region = place.get("artifactLocation", {}).get("uri", ""), place.get("region", {})
    return finding(
        result.get("ruleId"),
        result.get("message", {}).get("text", ""),
        paths.path(uri if uri.startswith("file:") else unquote(uri)),
        region.get("startLine"),
        region.get("startColumn"),
    )
