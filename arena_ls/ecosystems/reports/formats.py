"""Reads a test report of unknown or stated format."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from arena_ls.ecosystems.reports.cases import Report, ReportError
from arena_ls.ecosystems.reports.junit import JUNIT_NAMES, holds_junit, parse_junit
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.reports.tap import TAP
from arena_ls.ecosystems.testing.catalog import all_tools
from arena_ls.text.decoding import decode


def parse_report(content: bytes, wanted: str, paths: ReportPaths) -> Report | None:
    """None if there is no report in it."""
    text = decode(content)
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        content = text.encode()
    formats = [*(each for tools in all_tools() for each in tools.formats), TAP]
    found = [each for each in formats if wanted in ("auto", *each.names) and each.is_in(text)]
    names = [each.names[0] for each in found]
    if wanted in ("auto", *JUNIT_NAMES) and holds_junit(content):
        # A report may quote another, as when a test logs XML. The outer one starts the text.
        if text.lstrip().startswith("<") and text.rstrip().endswith(">"):
            return parse_junit(content, paths)
        if any(line.lstrip().startswith(("<testsuite", "<?xml")) for line in text.split("\n")):
            names.append("junit")
    if len(names) > 1:
        raise ReportError(f"the output holds both {' and '.join(names)} reports; set `format`")
    if found:
        return found[0].parse(text, paths)
    return parse_junit(content, paths) if names else None
