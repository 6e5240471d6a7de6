"""Writes what pytest does to a private file, one JSON object a line.

This file is copied out and imported by the project's own pytest, which may be years old. So it
needs only Python 3.7 and pytest, and nothing else of arena-ls.
"""

from __future__ import annotations

import json
import os
import shlex
import sys
import tempfile
import unittest
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest

VARIABLE = "ARENA_PYTEST_REPORT"
FOLDER = Path(__file__).parent
FALLBACK = "--junitxml=" + str(FOLDER / "fallback.xml")
MAX_DETAIL = 20_000

# Bound now, because a test's mocks are still in place when its result is written.
_process_id = os.getpid
_encode = json.JSONEncoder().encode


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> None:
    # Taking the variable away keeps a pytest that the tests start out of this report.
    if os.environ.get(VARIABLE) != __name__:
        return
    saved = {name: os.environ.get(name, "") for name in (VARIABLE, "PYTEST_ADDOPTS")}
    del os.environ[VARIABLE]
    os.environ["PYTEST_ADDOPTS"] = (
        saved["PYTEST_ADDOPTS"].replace(shlex.quote(FALLBACK), "").strip()
    )
    args[:] = [word for word in args if word != FALLBACK]
    early_config.add_cleanup(lambda: os.environ.update(saved))
    early_config.pluginmanager.register(Recorder(early_config))


def pytest_sessionfinish(session: Any) -> None:
    """An xdist worker imports the code, so it is the one that has to look."""
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput[__name__] = _inspection()


class Recorder:
    def __init__(self, config: Any) -> None:
        handle, _ = tempfile.mkstemp(suffix=".jsonl", prefix="run-", dir=str(FOLDER))
        self._file = os.fdopen(handle, "w", encoding="utf-8", buffering=1)
        self._process = _process_id()
        config.add_cleanup(self._file.close)
        self._write("start", root=str(getattr(config, "rootpath", None) or config.rootdir))

    def pytest_configure(self, config: Any) -> None:
        # Otherwise one file that cannot be imported yet hides every other test in the baseline.
        config.option.continue_on_collection_errors = True
        junit = getattr(config.option, "xmlpath", None)
        self._write("configured", junit=junit and os.path.realpath(junit))

    def pytest_collection_finish(self, session: Any) -> None:
        self._write("collected", ids=[item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Any) -> None:
        self._write("collected", ids=list(ids))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write("running", id=nodeid)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._result(report, "collect")

    def pytest_runtest_logreport(self, report: Any) -> None:
        # A subtest can fail its test, but only the test's own report can pass or skip it.
        is_subtest = hasattr(report, "context")
        if report.failed or (not is_subtest and (report.skipped or report.when == "call")):
            self._result(report, report.when)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._write("inspected", **getattr(node, "workeroutput", {}).get(__name__, {}))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._write("inspected", **_inspection())
        self._write("finish", status=int(exitstatus))

    def _result(self, report: Any, phase: str) -> None:
        crash = getattr(report.longrepr, "reprcrash", None)
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
        text = report.longreprtext if report.failed else ""
        line = getattr(report, "location", None) and report.location[1]
        self._write(
            "result",
            id=report.nodeid,
            phase=phase,
            outcome=report.outcome,
            line=line + 1 if isinstance(line, int) else None,
            message=str(crash.message if crash else reason)[:MAX_DETAIL],
            detail=text[-MAX_DETAIL:],
        )

    def _write(self, event: str, **facts: Any) -> None:
        if _process_id() == self._process:
            self._file.write(_encode({"event": event, **facts}) + "\n")


def _inspection() -> dict[str, list[str]]:
    """Looks at types and dictionaries only: asking an object for an attribute can run its code."""
    return {"strays": _strays(), "machinery": _machinery()}


def _strays() -> list[str]:
    """Modules that came from the user's checkout instead of the workspace."""
    if not _SETTINGS["checkout"]:
        return []
    checkout = Path(_SETTINGS["checkout"])
    homes = (*_SETTINGS["own"], sys.prefix, sys.base_prefix)
    tools = {Path(os.path.realpath(home)) for home in homes}
    tools = {home for home in tools if checkout in home.parents}
    strays = []
    for name in _module_files():
        path = Path(os.path.realpath(name))
        installed = {"site-packages", "dist-packages"} & set(path.parts)
        if checkout in path.parents and not installed and tools.isdisjoint(path.parents):
            strays.append(path.relative_to(checkout).as_posix())
    return sorted(strays)


def _module_files() -> list[str]:
    modules = [each for each in list(sys.modules.values()) if issubclass(type(each), ModuleType)]
    names = [object.__getattribute__(module, "__dict__").get("__file__") for module in modules]
    return [name for name in names if type(name) is str and "\0" not in name]


def _machinery() -> list[str]:
    """The files whose code has replaced a part of what runs tests and reports on them."""
    files = set()
    for members, originals in _MACHINERY:
        for name, original in originals.items():
            member: Any = members.get(name)
            if member is original:
                continue
            if type(member) in (classmethod, staticmethod):
                member = member.__func__
            elif type(member) is property:
                member = member.fget
            if type(member) is FunctionType:
                files.add(os.path.realpath(member.__code__.co_filename))
    return sorted(files)


def _owners() -> list[Any]:
    runner, reports, python = (
        sys.modules.get("_pytest." + name) for name in ("runner", "reports", "python")
    )
    classes = [getattr(reports, name, None) for name in ("BaseReport", "TestReport")]
    classes += [getattr(runner, "CallInfo", None), pytest.Function, unittest.TestCase, Recorder]
    return [owner for owner in (pytest, runner, reports, python, *classes) if owner is not None]


_MACHINERY = [(vars(owner), dict(vars(owner))) for owner in _owners()]
_SETTINGS = json.loads((FOLDER / "settings.json").read_text(encoding="utf-8"))
