"""SARIF 2.1, which most other linters can write."""

from itertools import chain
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
        broke = any(call.get("executionSuccessful") is False for call in run.get("invocations", []))
        if broke or run.get("results") is None:
            report.errors.append(LintFinding("The linter did not finish."))
        for result in filter(_counts, run.get("results") or []):
            rule = _rule_of(result, run.get("tool", {}))
            level = result.get("level") or rule.get("defaultConfiguration", {}).get("level")
            level = level or "warning"
            if level in ("error", "warning"):
                (report.errors if level == "error" else report.warnings).append(
                    _finding(result, rule, paths)
                )
    return report


def _counts(result: dict[str, Any]) -> bool:
    statuses = [each.get("status", "accepted") for each in result.get("suppressions") or []]
    is_fixed = result.get("baselineState") == "absent"
    return result.get("kind", "fail") == "fail" and "accepted" not in statuses and not is_fixed


def _rule_of(result: dict[str, Any], tool: dict[str, Any]) -> dict[str, Any]:
    """A result names its rule by index or by id, in the driver or in one of its extensions."""
    reference = result.get("rule") or {}
    extensions = tool.get("extensions") or []
    components = [tool.get("driver", {}), *extensions]
    if owner := reference.get("toolComponent"):
        keys = [key for key in ("guid", "name") if key in owner]
        named = [each for each in components if any(each.get(key) == owner[key] for key in keys)]
        components = _at(extensions, owner.get("index")) or named or components
    name = result.get("ruleId") or reference.get("id")
    indexed = _at(components[0].get("rules") or [], reference.get("index", result.get("ruleIndex")))
    rules = (rule for each in components for rule in each.get("rules") or [])
    by_id = (rule for rule in rules if name and rule.get("id") == name)
    return next(chain(indexed, by_id), {"id": name})


def _at(items: list[dict[str, Any]], index: Any) -> list[dict[str, Any]]:
    """SARIF writes -1 for no index."""
    return items[index : index + 1] if type(index) is int and index >= 0 else []


def _finding(result: dict[str, Any], rule: dict[str, Any], paths: ReportPaths) -> LintFinding:
    place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    uri, region = place.get("artifactLocation", {}).get("uri", ""), place.get("region", {})
    return finding(
        result.get("ruleId") or rule.get("id"),
        result.get("message", {}).get("text", ""),
        paths.path(uri if uri.startswith("file:") else unquote(uri)),
        region.get("startLine"),
        region.get("startColumn"),
    )
