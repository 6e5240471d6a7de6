"""Reads a test report of unknown or stated format."""

from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.commands.report_sources import ReportError, only_document
from arena_ls.judges.suites.go import holds_go_events, parse_go
from arena_ls.judges.suites.jest import is_jest_report, parse_jest
from arena_ls.judges.suites.junit import holds_junit, parse_junit
from arena_ls.judges.suites.report import Report
from arena_ls.judges.suites.tap import holds_tap, parse_tap
from arena_ls.pack.judges import TestFormat
from arena_ls.text.decoding import decode


def parse_report(content: bytes, wanted: TestFormat, report_paths: ReportPaths) -> Report | None:
    """None if there is no report in it."""
    text = decode(content)
    document = only_document(text, is_jest_report) if wanted in ("auto", "jest", "vitest") else None
    present = {
        "jest": document is not None,
        "go": wanted in ("auto", "go") and holds_go_events(text),
        "tap": wanted in ("auto", "tap") and holds_tap(text),
        "junit": wanted in ("auto", "junit", "pytest") and holds_junit(content),
    }
    # A report may quote another, as when a test logs XML. The outer one starts the text.
    if present["junit"] and text.lstrip().startswith("<") and text.rstrip().endswith(">"):
        return parse_junit(content, report_paths)
    present["junit"] &= any(
        line.lstrip().startswith(("<testsuite", "<?xml")) for line in text.split("\n")
    )
    found = [name for name, is_there in present.items() if is_there]
    if len(found) > 1:
        raise ReportError(f"the output holds both {' and '.join(found)} reports; set `format`")
    if document is not None:
        return parse_jest(document, report_paths)
    if present["junit"]:
        return parse_junit(content, report_paths)
    if present["go"]:
        return parse_go(text, report_paths)
    return parse_tap(text, report_paths) if found else None
