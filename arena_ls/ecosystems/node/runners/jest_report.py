"""The JSON report of Jest, which Vitest also writes."""

from typing import Any

from arena_ls.ecosystems.reports.cases import (
    SEPARATOR,
    Case,
    Report,
    ReportFormat,
    TestStatus,
)
from arena_ls.ecosystems.reports.documents import only_document
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.text.escapes import without_escapes

_STATUSES: dict[str, TestStatus] = {
    **dict.fromkeys(("passed", "pass"), "passed"),
    **dict.fromkeys(("pending", "skipped", "skip", "todo", "disabled"), "skipped"),
}
_COUNTERS: dict[str, TestStatus] = {
    "numPassedTests": "passed",
    "numFailedTests": "failed",
    "numPendingTests": "skipped",
    "numTodoTests": "skipped",
}
_MAX_UNNAMED = 100_000


def _document(text: str) -> Any:
    return only_document(text, lambda found: isinstance(found, dict) and "numTotalTests" in found)


def parse_jest(text: str, paths: ReportPaths) -> Report:
    document = _document(text)
    report = Report()
    for suite in document.get("testResults") or []:
        file = paths.path(suite.get("name"))
        tests = suite.get("assertionResults") or suite.get("assertions") or []
        cases = [_case(test, file, paths) for test in tests]
        for case in cases:
            report.add(case)
        if suite.get("status") == "failed" and all(case.status != "failed" for case in cases):
            report.add(
                _failure(
                    Case(file or "(unnamed file)", "failed", file=file),
                    suite.get("message") or "",
                    paths,
                )
            )
    if not report.cases:
        _add_unnamed(report, document)
    says_failed = document.get("success") is False or _count(document, "numFailedTests") > 0
    if report.cases and says_failed and not report.having("failed"):
        report.problem = "the report says that the run failed, though it names no failed test"
    elif document.get("wasInterrupted"):
        report.problem = "the run was interrupted"
    return report


def _case(test: dict[str, Any], file: str | None, paths: ReportPaths) -> Case:
    title = test.get("title") or test.get("name") or ""
    chain = [*filter(None, test.get("ancestorTitles") or []), title]
    full_name = (test.get("fullName") or " ".join(chain)).strip()
    case = Case(
        f"{file}{SEPARATOR}{full_name}" if file else full_name,
        _STATUSES.get(test.get("status", ""), "failed"),
        (full_name, " > ".join(chain), f"{file} > {' > '.join(chain)}", title),
        file,
        (test.get("location") or {}).get("line"),
    )
    if case.status != "failed":
        return case
    return _failure(case, "\n".join(test.get("failureMessages") or []), paths)


def _failure(case: Case, text: str, paths: ReportPaths) -> Case:
    lines = without_escapes(text).splitlines()
    own = [line for line in lines if not _is_foreign_frame(line)]
    words = [
        line.strip() for line in own if line.strip() and "Test suite failed to run" not in line
    ]
    values = [line for line in words[1:] if line.startswith(("Expected", "Received"))]
    message = "; ".join([*words[:1], *values[:2]])
    line = paths.line_in(case.file, "\n".join(own)) or case.line
    return Case(case.id, "failed", case.names, case.file, line, message, "\n".join(own))


def _is_foreign_frame(line: str) -> bool:
    marks = ("node_modules", "node:", "<anonymous>)")
    return line.lstrip().startswith("at ") and any(mark in line for mark in marks)


def _add_unnamed(report: Report, document: dict[str, Any]) -> None:
    """A script may write the counters alone. Numbering its tests still shows when some vanish."""
    for counter, status in _COUNTERS.items():
        for _ in range(min(_count(document, counter), _MAX_UNNAMED)):
            report.add(Case(f"(unnamed test {len(report.cases) + 1})", status))
    if len(report.cases) < min(_count(document, "numTotalTests"), _MAX_UNNAMED):
        report.problem = "the report's counters do not add up"


def _count(document: dict[str, Any], counter: str) -> int:
    value = document.get(counter)
    return value if type(value) is int else 0


JEST_JSON = ReportFormat(("jest", "vitest"), lambda text: _document(text) is not None, parse_jest)
