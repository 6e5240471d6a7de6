"""The events that our reporter writes for `node --test`."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.ecosystems.reports.cases import (
    SEPARATOR,
    Case,
    Report,
)
from arena_ls.ecosystems.reports.paths import ReportPaths

_DECLARES_TESTS = re.compile(r"^\s*(await )?(test|it|describe|suite)[(.]", re.M)
_CHECKS_BY_ITSELF = re.compile(r"assert|\b(throw|expect|exit|exitCode)\b")
_FOREIGN_FRAME = re.compile(r"^ +at .*(node:|node_modules|<anonymous>\)|\(index \d+\)).*\n?", re.M)


def parse_node(events: list[dict[str, Any]], paths: ReportPaths) -> Report:
    report = Report()
    paths = paths.starting_at(events[0]["folder"]) if events else paths
    chain: list[str] = []
    stderr: dict[str | None, str] = defaultdict(str)
    pending: Counter[tuple[str | None, str, int | None]] = Counter()
    for event in events:
        kind, file, name = (
            event["event"],
            paths.path(event.get("file")),
            event.get("name", ""),
        )
        is_whole_file = file is not None and paths.path(name) == file
        if kind == "test:stderr":
            stderr[file] = (stderr[file] + event["message"])[-20_000:]
        elif kind == "test:enqueue" and not is_whole_file:
            pending[file, name, event.get("line")] += 1
        elif kind == "test:start":
            chain[event["nesting"] :] = [name]
        elif kind in ("test:pass", "test:fail") and file and is_whole_file:
            report.add(
                whole_file(file, kind == "test:pass", stderr[file] or event["message"], paths)
            )
        elif kind in ("test:pass", "test:fail"):
            pending[file, name, event.get("line")] -= 1
            if not event["suite"] or (kind == "test:fail" and not event["inherited"]):
                report.add(_case(event, [*chain[: event["nesting"]], name], file, paths))
    for file, name, line in +pending:
        if file and file not in report.cases:
            message = f"It ended before `{name}` had run."
            report.add(Case(file, "failed", (), file, line, message))
    if not events or events[-1]["event"] != "finish":
        report.problem = "node did not finish"
    return report


def whole_file(file: str, passed: bool, output: str, paths: ReportPaths) -> Case:
    """Node reports a file as one test when it has heard of none in it, as after an early exit."""
    case = Case(file, "failed", file=file)
    if not passed:
        detail = without_foreign_frames(output)
        error = re.search(r"^\w*Error\b.*", detail, re.MULTILINE)
        message = error[0] if error else "The file failed outside its tests."
        return replace(case, line=paths.line_in(file, detail), message=message, detail=detail)
    source = paths.files.source(file)
    if "node:test" in source and (is_named_as_test(file) or _DECLARES_TESTS.search(source)):
        return replace(case, message="It exited before any of its tests ran.")
    # A plain script of assertions is a test, and a helper has loaded. An emptied test is neither.
    is_test = "node:test" not in source and _CHECKS_BY_ITSELF.search(source)
    return replace(case, status="passed" if is_test or not is_named_as_test(file) else "skipped")


def without_foreign_frames(stack: str) -> str:
    return _FOREIGN_FRAME.sub("", stack)


def _case(event: dict[str, Any], chain: list[str], file: str | None, paths: ReportPaths) -> Case:
    full_name = " ".join(chain)
    name = f"{file}{SEPARATOR}{full_name}" if file else full_name
    case = Case(name, "passed", (full_name, " > ".join(chain), chain[-1]), file, event.get("line"))
    if event["skipped"]:
        return replace(case, status="skipped")
    if event["event"] == "test:pass":
        return case
    detail = without_foreign_frames(event["stack"])
    line = paths.line_in(file, detail) or case.line
    message = " ".join(event["message"][:1000].split())
    return replace(case, status="failed", line=line, message=message, detail=detail)
