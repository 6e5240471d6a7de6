"""Records what unittest's text runner does. Django's runner and most scripts end up in it."""

import os
import re
import shlex
import sys
import unittest
from pathlib import Path
from typing import Any

from .recording import MAX_DETAIL, PACKAGE, SETTINGS, EventFile, Machinery
from .startup import VARIABLE

_SELECTED = set(shlex.split(os.environ.get("ARENA_UNITTEST_FILES", "")))
_DESELECTED = set(shlex.split(os.environ.get("ARENA_UNITTEST_DESELECT", "")))
_PRINT_TAP = ("tap", "pycotap")
"""The packages whose runners print a report, with ids that packs may list."""
_FIXTURE = re.compile(r"(setUp|tearDown)\w+ \((.*)\)")

_run = unittest.TextTestRunner.run


def _recorded_run(runner: Any, test: Any) -> Any:
    if os.environ.get(VARIABLE) != PACKAGE or type(runner).__module__.split(".")[0] in _PRINT_TAP:
        return _run(runner, test)
    # Taking the variable away keeps a run that the tests start out of this report.
    del os.environ[VARIABLE]
    make_result, recorder = runner._makeResult, _Recorder()

    def make_recording_result() -> Any:
        result = make_result()
        result.__class__ = type(type(result).__name__, (_RecordingResult, type(result)), {})
        result.arena_recorder = recorder
        return result

    runner._makeResult = make_recording_result
    try:
        result = _run(runner, recorder.collect(_in_one_process(test)))
        recorder.finish()
        return result
    finally:
        recorder.events.close()
        del runner._makeResult
        os.environ[VARIABLE] = PACKAGE


def _in_one_process(test: Any) -> Any:
    """Django's workers crash on a failure unless tblib is there, and misplace a class's errors."""
    return unittest.TestSuite(test.subsuites) if hasattr(test, "subsuites") else test


class _Recorder:
    def __init__(self) -> None:
        self.events = EventFile("unittest")
        self.events.write("start", root=SETTINGS["folder"])
        self.events.write("configured")
        self._names: dict[str, dict[str, Any]] = {}
        self._members: dict[str, list[dict[str, Any]]] = {}

    def collect(self, test: Any) -> Any:
        """The tests that are wanted. Naming them now keeps their own mocks from interfering."""
        suite = test if hasattr(test, "_tests") else unittest.TestSuite([test])
        self._narrow(suite)
        self.events.write("collected", ids=[each["id"] for each in self._names.values()])
        return suite

    def _narrow(self, suite: Any) -> None:
        suite._tests[:] = [test for test in suite._tests if self._keeps(test)]

    def _keeps(self, test: Any) -> bool:
        if hasattr(test, "_tests"):
            self._narrow(test)
            return True
        if not hasattr(test, "id"):
            return True
        name = _name_of(test)
        if name["id"] in _DESELECTED or (_SELECTED and name["id"].split("::")[0] not in _SELECTED):
            return False
        self._names[_key(test)] = name
        kind = type(test)
        for owner in (kind.__module__, kind.__module__ + "." + kind.__qualname__):
            self._members.setdefault(owner, []).append(name)
        return True

    def start(self, test: Any) -> None:
        self.events.write("running", id=self._name(test)["id"])

    def record(self, test: Any, outcome: str, message: str = "", detail: str = "") -> None:
        fixture = None if isinstance(test, unittest.TestCase) else _FIXTURE.fullmatch(str(test))
        if isinstance(test, vars(unittest.case)["_SubTest"]):
            message, test = test._subDescription() + " " + message, test.test_case
        # What happens to a class's or a module's fixture happens to each of its tests.
        names = self._members.get(fixture.group(2), []) if fixture else []
        for name in names or [self._name(test)]:
            self.events.write(
                "result",
                phase=fixture.group(1).lower() if fixture else "call",
                outcome=outcome,
                line=None,
                message=message[:MAX_DETAIL],
                detail=detail[-MAX_DETAIL:],
                **name,
            )

    def finish(self) -> None:
        self.events.write("inspected", **_MACHINERY.inspection())
        self.events.write("finish", status=0)

    def _name(self, test: Any) -> "dict[str, Any]":
        return self._names.get(_key(test)) or _name_of(test)


class _RecordingResult(unittest.TestResult):
    """Goes in front of the runner's own result class, which still sees and prints everything."""

    arena_recorder: _Recorder

    def startTest(self, test: Any) -> None:
        self.arena_recorder.start(test)
        super().startTest(test)

    def addSuccess(self, test: Any) -> None:
        self.arena_recorder.record(test, "passed")
        super().addSuccess(test)

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        self._record_failure(test, err)

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        self._record_failure(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is not None:
            self._record_failure(subtest, err)

    def addSkip(self, test: Any, reason: str) -> None:
        self.arena_recorder.record(test, "skipped", str(reason))
        super().addSkip(test, reason)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.arena_recorder.record(test, "skipped", "It failed, as expected.")
        super().addExpectedFailure(test, err)

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.arena_recorder.record(test, "failed", "It passed, but is expected to fail.")
        super().addUnexpectedSuccess(test)

    def _record_failure(self, test: Any, err: Any) -> None:
        detail = vars(unittest.TestResult)["_exc_info_to_string"](self, err, test)
        causes = re.findall(r"(?m)^(?:\w+\.)*" + re.escape(err[0].__name__) + r"\b.*", detail)
        # The loader wraps the error of an import in one of its own, which ends with the cause.
        is_import = type(test).__module__ == "unittest.loader"
        message = detail.strip().splitlines()[-1] if is_import or not causes else causes[-1]
        self.arena_recorder.record(test, "failed", message, detail)


def _key(test: Any) -> str:
    return str(id(test)) + " " + str(test.id())


def _name_of(test: Any) -> "dict[str, Any]":
    """An id like pytest's, and the dotted label by which unittest knows the test."""
    kind, label = type(test), str(test.id())
    if kind.__module__ == "unittest.loader":
        label = test._testMethodName
        path = _unloaded_file(label, str(getattr(test, "_exception", "")))
        return {"id": path or label, "label": label, "is_outside": not path}
    if hasattr(test, "_dt_test"):
        file, title = test._dt_test.filename, test._dt_test.name
    else:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        start = kind.__module__ + "." + kind.__qualname__ + "."
        is_method = label.startswith(start)
        title = kind.__qualname__ + "::" + label[len(start) :] if is_method else label
    path = _from_folder(file)
    return {"id": (path or kind.__module__) + "::" + title, "label": label, "is_outside": not path}


def _unloaded_file(module: str, error: str) -> "str | None":
    """The loader gives only the last part of the name, unless it was discovering tests."""
    endings = [module.replace(".", os.sep) + end for end in (".py", os.sep + "__init__.py")]
    traced = re.findall(r'File "(.*)", line', error)
    files = [file for file in traced if file.endswith(tuple(os.sep + end for end in endings))]
    files += [str(Path(folder, ending)) for folder in sys.path for ending in endings]
    return next(filter(None, (_from_folder(file) for file in files if Path(file).is_file())), None)


def _from_folder(file: "str | None") -> "str | None":
    """The path from the judge's folder, for a file of the workspace."""
    path = Path(os.path.realpath(file)) if file else Path()
    if Path(SETTINGS["workspace"]) not in path.parents or "site-packages" in path.parts:
        return None
    return os.path.relpath(str(path), SETTINGS["folder"]).replace(os.sep, "/")


setattr(unittest.TextTestRunner, "run", _recorded_run)  # noqa: B010
_MACHINERY = Machinery(
    unittest.TestCase,
    unittest.TestSuite,
    unittest.TestResult,
    unittest.TextTestRunner,
    vars(unittest.case)["_Outcome"],
    _Recorder,
    _RecordingResult,
)
