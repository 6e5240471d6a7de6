"""The events of `go test -json`."""

import re
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from arena_ls.ecosystems.reports.cases import (
    SEPARATOR,
    Case,
    Report,
    ReportFormat,
    TestStatus,
    passed_on_retry,
)
from arena_ls.ecosystems.reports.documents import json_lines
from arena_ls.ecosystems.reports.paths import ReportPaths

_STATUSES: dict[str, TestStatus] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_EVENT = re.compile(r'^\{"(?:Time|ImportPath|Action)":.*"(?:Package|Action)":', re.MULTILINE)
_FRAMING = re.compile(r"\s*(=== [A-Z]+|--- [A-Z]+:|FAIL\b|PASS$|# )")
_NOTHING_COMPILED = re.compile(r"\t\S+\t+coverage: [^\n]*\n?")
"""All that `-cover` prints if build tags leave a package no tests. A test binary adds `ok`."""
_TEST_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)


def holds_go_events(text: str) -> bool:
    return _EVENT.search(text) is not None


def parse_go(text: str, paths: ReportPaths) -> Report:
    statuses: dict[tuple[str, str], TestStatus | None] = {}
    output: dict[tuple[str, str], list[str]] = defaultdict(list)
    attempts: list[Case] = []
    for event in json_lines(text):
        action, key = event.get("Action"), (event.get("Package", ""), event.get("Test", ""))
        if action in _STATUSES and key[1]:
            attempts.append(Case(SEPARATOR.join(key), _STATUSES[action]))
        if action == "build-output":
            output[event["ImportPath"], ""].append(event["Output"])
        elif action == "output":
            output[key].append(event["Output"])
        elif action in ("start", "run"):
            statuses.setdefault(key, None)
        elif action in _STATUSES and statuses.get(key) != "failed":
            statuses[key] = _STATUSES[action]
            output[key] += output[event["FailedBuild"], ""] if "FailedBuild" in event else []

    for (package, test), status in statuses.items():
        # A benchmark that succeeds has no event for its end, so its package speaks for it.
        if status is None and test.startswith("Benchmark"):
            has_result = any("ns/op" in line for line in output[package, test])
            if has_result or statuses.get((package, "")) == "passed":
                statuses[package, test] = "passed"

    sources = _Sources(paths)
    report = Report()
    retried = passed_on_retry(attempts)
    with_tests = {package for package, test in statuses if test}
    with_failures = {
        key[0] for key, status in statuses.items() if key[1] and status in (None, "failed")
    }
    for (package, test), status in statuses.items():
        printed = "".join(line for line in output[package, test] if not _FRAMING.match(line))
        if test:
            case = _test(package, test, status, printed, sources.file(package, test))
            report.add(case)
            if case.id in retried:
                report.retried[case.id] = _test(package, test, "passed", "", case.file)
        elif status in (None, "failed") and package not in with_failures:
            file, line = next(paths.places(printed), (None, None))
            report.add(Case(package, "failed", (), file, line, _gist(printed), printed))
        elif (
            status == "passed"
            and package not in with_tests
            and _left_early(printed, sources.tests(package))
        ):
            report.add(Case(package, "failed", message="It exited before its tests had run."))
    return report


def _test(
    package: str, test: str, status: TestStatus | None, printed: str, file: str | None
) -> Case:
    name, names = f"{package}{SEPARATOR}{test}", (f"{package}.{test}", test)
    if status == "passed":
        return Case(name, status, names, file)
    mention = file and re.search(rf"\b{re.escape(PurePosixPath(file).name)}:(\d{{1,9}})", printed)
    message = _gist(printed) or ("It failed." if status else "It started, but never ended.")
    line = int(mention[1]) if mention else None
    return Case(name, status or "failed", names, file, line, message, printed)


def _left_early(output: str, tests: dict[str, str]) -> bool:
    """For a package that passed with no test. `-run` or a TestMain may rightly choose none."""
    chose_none = "TestMain" in tests or "no tests to run" in output
    return bool(tests) and not chose_none and not _NOTHING_COMPILED.fullmatch(output)


def _gist(output: str) -> str:
    return re.sub(r"^\S+\.go:[\d:]+ ", "", output.strip().partition("\n")[0])


class _Sources:
    """Go's events name no files, so tests are looked up in the source."""

    def __init__(self, paths: ReportPaths) -> None:
        self._files = paths.files
        self._modules: dict[str, PurePosixPath] = {}
        self._test_files: dict[PurePosixPath, list[str]] = defaultdict(list)
        self.tests = cache(self._tests)
        for path in paths.files.names():
            if path.endswith("_test.go"):
                self._test_files[PurePosixPath(path).parent].append(path)
            elif path.rpartition("/")[2] == "go.mod":
                source = paths.files.source(path)
                if found := re.search(r'^module\s+"?([^\s"]+)', source, re.MULTILINE):
                    self._modules[found[1]] = PurePosixPath(path).parent

    def file(self, package: str, test: str) -> str | None:
        return self.tests(package).get(test.partition("/")[0])

    def _tests(self, package: str) -> dict[str, str]:
        owners = [module for module in self._modules if f"{package}/".startswith(f"{module}/")]
        if not owners:
            return {}
        module = max(owners, key=len)
        folder = self._modules[module] / package[len(module) + 1 :]
        return {
            test: path
            for path in self._test_files[folder]
            for test in _TEST_FUNCTION.findall(self._files.source(path))
        }


GO_EVENTS = ReportFormat(("go",), holds_go_events, parse_go)
