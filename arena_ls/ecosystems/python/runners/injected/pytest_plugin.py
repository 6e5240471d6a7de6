"""Records what pytest 4 or later does."""

import os
import shlex
import sys
import unittest
from typing import Any

import pytest

from .recording import FOLDER, MAX_DETAIL, PACKAGE, EventFile, Machinery

VARIABLE = "ARENA_PYTEST_REPORT"
FALLBACK = "--junitxml=" + str(FOLDER / "fallback.xml")
_DESELECTED = set(shlex.split(os.environ.get("ARENA_PYTEST_DESELECT", "")))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: "list[str]") -> None:
    # Taking the variable away keeps a pytest that the tests start out of this report.
    if os.environ.get(VARIABLE) != PACKAGE:
        return
    saved = {name: os.environ.get(name, "") for name in (VARIABLE, "PYTEST_ADDOPTS")}
    del os.environ[VARIABLE]
    os.environ["PYTEST_ADDOPTS"] = (
        saved["PYTEST_ADDOPTS"].replace(shlex.quote(FALLBACK), "").strip()
    )
    args[:] = [word for word in args if word != FALLBACK]
    early_config.add_cleanup(lambda: os.environ.update(saved))
    early_config.pluginmanager.register(Recorder(early_config))


def pytest_collection_modifyitems(config: Any, items: "list[Any]") -> None:
    """Leaves out tests by their whole id, where `--deselect` goes by how an id starts."""
    unwanted = [item for item in items if item.nodeid in _DESELECTED]
    if unwanted:
        items[:] = [item for item in items if item.nodeid not in _DESELECTED]
        config.hook.pytest_deselected(items=unwanted)


def pytest_sessionfinish(session: Any) -> None:
    """An xdist worker imports the code, so it is the one that has to look."""
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput[__name__] = _MACHINERY.inspection()


class Recorder:
    def __init__(self, config: Any) -> None:
        events = EventFile("pytest")
        config.add_cleanup(events.close)
        self._write = events.write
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

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        self._write("inspected", **_MACHINERY.inspection())
        self._write("finish", status=int(exitstatus), failures=session.testsfailed)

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


def _owners() -> "list[Any]":
    runner, reports, python = (
        sys.modules.get("_pytest." + name) for name in ("runner", "reports", "python")
    )
    classes = [getattr(reports, name, None) for name in ("BaseReport", "TestReport")]
    classes += [getattr(runner, "CallInfo", None), pytest.Function, unittest.TestCase, Recorder]
    return [pytest, runner, reports, python, *classes]


_MACHINERY = Machinery(*_owners())
