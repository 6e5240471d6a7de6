"""Reads the events that our code in pytest or unittest wrote."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from arena_ls.ecosystems.reports.cases import (
    SEPARATOR,
    Case,
    Report,
)
from arena_ls.ecosystems.reports.documents import json_lines
from arena_ls.ecosystems.reports.junit import parse_junit
from arena_ls.ecosystems.reports.paths import Files, ReportPaths
from arena_ls.text.decoding import decode
from arena_ls.text.phrases import counted, first_line, some_of

FALLBACK = "fallback.xml"

_INSTALL = (
    "Add steps to `setupCommands` that install the workspace's own copy, such as "
    "`uv venv` and `uv pip install -e . pytest`, or `uv sync`."
)
_ENDINGS = {2: "was interrupted", 3: "had an internal error", 4: "refused its arguments"}

PluginEvent = dict[str, Any]


def read_runs(runner: str, private: Files, paths: ReportPaths) -> Report | None:
    """Every run of the runner that the command started, as one report. None if it started none."""
    names = [name for name in private.names() if re.fullmatch(rf"{runner}-[^/]*\.jsonl", name)]
    runs = [list(json_lines(decode(private.content(name)))) for name in names]
    has_fallback = runner == "pytest" and private.is_file(FALLBACK)
    if not runs and not has_fallback:
        return None
    report = parse_junit(private.content(FALLBACK), paths) if has_fallback else Report()
    report.copies = [event["junit"] for events in runs for event in events if event.get("junit")]
    for events in runs:
        report.merge(parse_run(runner, events, paths))
    inspections = [event for events in runs for event in events if event["event"] == "inspected"]
    machinery = {paths.path(name) for event in inspections for name in event.get("machinery", [])}
    report.patched_by = sorted(path for path in machinery if path and "site-packages" not in path)
    report.strays = sorted({name for event in inspections for name in event.get("strays", [])})
    if report.strays:
        report.problem = (
            f"they imported {some_of(report.strays)} from your checkout, not the workspace"
        )
        report.remedy = _INSTALL
    elif not report.having("passed") and (package := _uninstalled(report.cases.values(), paths)):
        report.remedy = f"`{package}` is in src/ but cannot be imported. {_INSTALL}"
    return report


def parse_run(runner: str, events: list[PluginEvent], paths: ReportPaths) -> Report:
    report = Report()
    collected: set[str] = set()
    running: set[str] = set()
    rootdir = paths.starting_at(events[0]["root"]) if events else paths
    status = None
    for event in events:
        if event["event"] == "collected":
            collected.update(event["ids"])
        elif event["event"] == "running":
            running.add(event["id"])
        elif event["event"] == "result" and event["outcome"] in ("passed", "failed", "skipped"):
            report.add(_case(event, rootdir, paths))
        elif event["event"] == "finish":
            status = event["status"]
            # A plugin fails the run by adding to this count, as pytest-cov does for low coverage.
            if event.get("failures", 0) > sum(each.get("outcome") == "failed" for each in events):
                report.errors["plugin failure"] = "A plugin failed the run, as for low coverage."
    unrun = collected - report.cases.keys()
    if status is None or status in _ENDINGS:
        started = any(event["event"] == "configured" for event in events)
        ending = _ENDINGS.get(status or 0, "did not finish" if started else "failed while starting")
        report.problem = f"{runner} {ending}"
    elif unrun and not report.having("failed"):
        report.problem = f"{runner} ended with {counted(len(unrun), 'test')} not run"
    for name in sorted(running - report.cases.keys()):
        report.add(replace(_named(name, rootdir), message="It started, but never ended."))
    return report


def _named(node: str, rootdir: ReportPaths) -> Case:
    path, _, name = node.partition(SEPARATOR)
    file = rootdir.path(path)
    bare, bracket, parameters = name.partition("[")
    title = bare.rpartition(SEPARATOR)[2] + bracket + parameters
    names = (f"{file}{SEPARATOR}{name}", name, title) if name else ()
    return Case(node or ".", "failed", names, file)


def _case(event: PluginEvent, rootdir: ReportPaths, paths: ReportPaths) -> Case:
    case = _named(event["id"], rootdir)
    if label := event.get("label"):
        case = replace(case, names=(label, *case.names) if case.names else (label, label))
    if event.get("is_outside"):
        case = replace(case, file=None)
    if event["outcome"] == "passed":
        return replace(case, status="passed")
    detail, message = event["detail"], first_line(event["message"])
    if event["phase"] == "collect" and (errors := re.findall(r"^E +(.*)", detail, re.MULTILINE)):
        message = errors[-1]
    if event["phase"] in ("setup", "teardown") and event["outcome"] == "failed":
        message = f"In {event['phase']}: {message}"
    line = paths.line_in(case.file, detail) or rootdir.line_in(case.file, detail) or event["line"]
    message = message or first_line(detail)
    return replace(case, status=event["outcome"], line=line, message=message, detail=detail)


def _uninstalled(cases: Iterable[Case], paths: ReportPaths) -> str | None:
    """A package that exists already cannot be what the agent is to write."""
    for case in cases:
        found = re.search(r"ModuleNotFoundError: No module named '(\w+)'", case.message)
        if found and paths.files.is_file(paths.folder / "src" / found[1] / "__init__.py"):
            return found[1]
    return None
