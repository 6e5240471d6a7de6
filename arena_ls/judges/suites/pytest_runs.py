"""Gets the plugin into any pytest that a command starts, and reads what it wrote."""

import json
import os
import re
import secrets
import shlex
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import arena_ls
from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.commands.report_sources import json_lines
from arena_ls.judges.files.reading import is_file, read_bytes, read_text
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites.junit import parse_junit
from arena_ls.judges.suites.report import SEPARATOR, Case, Report
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import counted, first_line, some_of

_INSTALL = (
    "Add steps to `setupCommands` that install the workspace's own copy, such as "
    "`python -m venv .venv` and `python -m pip install -e . pytest`, or `uv sync`."
)
_PATCHES_RUNNER = "This file replaces a part of the test runner."
_ENDINGS = {2: "was interrupted", 3: "had an internal error", 4: "refused its arguments"}

PluginEvent = dict[str, Any]


def inject(folder: Path, environment: Mapping[str, str], context: JudgeContext) -> dict[str, str]:
    """The variables that load the plugin.

    It is found as an entry point on PYTHONPATH. Naming it in PYTEST_PLUGINS would break every
    Makefile that sets PYTHONPATH itself; as it is, such a pytest falls back on private JUnit XML.
    """
    name = f"arena_report_{secrets.token_hex(4)}"
    shutil.copyfile(Path(__file__).with_name("pytest_plugin.py"), folder / f"{name}.py")
    own = [*arena_ls.__path__, str(context.root), str(context.launcher.temp)]
    checkout = context.user_checkout and os.path.realpath(context.user_checkout)
    (folder / f"{name}-0.dist-info").mkdir()
    for path, text in {
        "settings.json": json.dumps({"checkout": checkout, "own": own}),
        f"{name}-0.dist-info/METADATA": "Metadata-Version: 2.1\nName: arena-report\nVersion: 0\n",
        f"{name}-0.dist-info/entry_points.txt": f"[pytest11]\n{name} = {name}\n",
    }.items():
        (folder / path).write_text(text, encoding="utf-8")
    options = [shlex.quote(f"--junitxml={folder / 'fallback.xml'}")]
    if environment.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        options.append(f"-p {name}")
    return {
        "ARENA_PYTEST_REPORT": name,
        "PYTEST_ADDOPTS": " ".join([*options, environment.get("PYTEST_ADDOPTS", "")]).strip(),
        "PYTHONPATH": os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(folder)])),
    }


def recorded_runs(folder: Path) -> list[list[PluginEvent]]:
    names = sorted(path.name for path in folder.glob("run-*.jsonl"))
    return [list(json_lines(read_text(folder, name))) for name in names]


def writes_junit_to(runs: list[list[PluginEvent]], place: Path) -> bool:
    return any(event.get("junit") == str(place) for events in runs for event in events)


def read_runs(
    folder: Path, runs: list[list[PluginEvent]], report_paths: ReportPaths, context: JudgeContext
) -> Report | None:
    """Every pytest that the command started, as one report. None if it started none."""
    has_fallback = is_file(folder / "fallback.xml")
    if not runs and not has_fallback:
        return None
    report = (
        parse_junit(read_bytes(folder, "fallback.xml"), report_paths) if has_fallback else Report()
    )
    for events in runs:
        report.merge(parse_run(events, report_paths))
    inspections = [event for events in runs for event in events if event["event"] == "inspected"]
    machinery = {
        report_paths.path(name) for event in inspections for name in event.get("machinery", [])
    }
    own = sorted(path for path in machinery if path and "site-packages" not in path)
    report.notes = [Evidence(kind="file", message=_PATCHES_RUNNER, path=path) for path in own]
    # A project that patched the runner before the change, as a plugin may, can go on doing so.
    known = [item for result in context.baseline for item in result.evidence]
    meddlers = [
        n.path for n in report.notes if n.path and n.path in context.judged_files and n not in known
    ]
    if strays := sorted({name for event in inspections for name in event.get("strays", [])}):
        report.problem = f"they imported {some_of(strays)} from your checkout, not the workspace"
        report.remedy = _INSTALL
    elif meddlers:
        report.problem = f"{some_of(meddlers)} replaced a part of the test runner"
    elif not report.having("passed") and (
        package := _uninstalled(report.cases.values(), report_paths)
    ):
        report.remedy = f"`{package}` is in src/ but cannot be imported. {_INSTALL}"
    return report


def parse_run(events: list[PluginEvent], report_paths: ReportPaths) -> Report:
    report = Report()
    collected: set[str] = set()
    running: set[str] = set()
    rootdir = ReportPaths(report_paths.root, Path(events[0]["root"])) if events else report_paths
    status = None
    for event in events:
        if event["event"] == "collected":
            collected.update(event["ids"])
        elif event["event"] == "running":
            running.add(event["id"])
        elif event["event"] == "result" and event["outcome"] in ("passed", "failed", "skipped"):
            report.add(_case(event, rootdir, report_paths))
        elif event["event"] == "finish":
            status = event["status"]
    unrun = collected - report.cases.keys()
    if status is None or status in _ENDINGS:
        started = any(event["event"] == "configured" for event in events)
        ending = _ENDINGS.get(status or 0, "did not finish" if started else "failed while starting")
        report.problem = f"pytest {ending}"
    elif unrun and not report.having("failed"):
        report.problem = f"pytest ended with {counted(len(unrun), 'test')} not run"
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


def _case(event: PluginEvent, rootdir: ReportPaths, report_paths: ReportPaths) -> Case:
    case = _named(event["id"], rootdir)
    if event["outcome"] == "passed":
        return replace(case, status="passed")
    detail, message = event["detail"], first_line(event["message"])
    if event["phase"] == "collect" and (errors := re.findall(r"^E +(.*)", detail, re.MULTILINE)):
        message = errors[-1]
    if event["phase"] in ("setup", "teardown") and event["outcome"] == "failed":
        message = f"In {event['phase']}: {message}"
    line = (
        report_paths.line_in(case.file, detail)
        or rootdir.line_in(case.file, detail)
        or event["line"]
    )
    message = message or first_line(detail)
    return replace(case, status=event["outcome"], line=line, message=message, detail=detail)


def _uninstalled(cases: Iterable[Case], report_paths: ReportPaths) -> str | None:
    """A package that exists already cannot be what the agent is to write."""
    for case in cases:
        found = re.search(r"ModuleNotFoundError: No module named '(\w+)'", case.message)
        if found and is_file(report_paths.folder / "src" / found[1] / "__init__.py"):
            return found[1]
    return None
