"""Finds JSON in output that holds other text too."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from arena_ls.ecosystems.reports.cases import ReportError

_LINE_OF_JSON = re.compile(r"^[ \t\ufeff]*([\[{])(?=\s*[\]\[{}\"])", re.MULTILINE)
_MAX_FALSE_STARTS = 2000


def only_document(text: str, is_report: Callable[[Any], bool]) -> Any | None:
    """The one JSON report in the text. Of two, either could have come from the code under test."""
    reports = [document for document in _documents(text) if is_report(document)]
    if len(reports) > 1:
        raise ReportError(f"the output holds {len(reports)} reports, and none can be trusted")
    return reports[0] if reports else None


def json_lines(text: str) -> Iterator[dict[str, Any]]:
    for line in text.split("\n"):
        if line.startswith("{"):
            try:
                yield json.loads(line)
            except (ValueError, RecursionError):
                continue


def _documents(text: str) -> Iterator[Any]:
    decode = json.JSONDecoder().raw_decode
    at = false_starts = 0
    while found := _LINE_OF_JSON.search(text, at):
        try:
            document, at = decode(text, found.start(1))
        except (ValueError, RecursionError):
            at, false_starts = found.end(), false_starts + 1
            if false_starts > _MAX_FALSE_STARTS:
                raise ReportError("the output is too cluttered to find one in") from None
        else:
            yield document
