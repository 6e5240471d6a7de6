"""The events of `go test -json`."""

import re
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.commands.report_sources import json_lines
from arena_ls.judges.commands.traces import places
from arena_ls.judges.files.reading import list_files, read_if_there
from arena_ls.judges.suites.report import SEPARATOR, Case, Report
from arena_ls.results.records.evidence import TestStatus

_STATUSES: dict[str, TestStatus] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_EVENT = re.compile(r'^\{"(?:Time|ImportPath|Action)":.*"(?:Package|Action)":', re.MULTILINE)
_FRAMING = re.compile(r"\s*(=== [A-Z]+|--- [A-Z]+:|FAIL\b|PASS$|# )")
_TEST_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)


def holds_go_events(text: str) -> bool:
    return _EVENT.search(text) is not None


def parse_go(text: str, report_paths: ReportPaths) -> Report:
    statuses: dict[tuple[str, str], TestStatus | None] = {}
    output: dict[tuple[str, str], list[str]] = defaultdict(list)
    for event in json_lines(text):
        action, key = event.get("Action"), (event.get("Package", ""), event.get("Test", ""))
        if action == "build-output":
            output[event["ImportPath"], ""].append(event["Output"])
        elif action == "output":
            output[key].append(event["Output"])
        elif action in ("start", "run"):
            statuses.setdefault(key, None)
        elif action in _STATUSES and statuses.get(key) != "failed":
            statuses[key] = _STATUSES[action]
            output[key] += output[event["FailedBuild"], ""] if "FailedBuild" in event else []

    sources = _Sources(report_paths)
    report = Report()
    with_tests = {package for package, test in statuses if test}
    with_failures = {
        key[0] for key, status in statuses.items() if key[1] and status in (None, "failed")
    }
    for (package, test), status in statuses.items():
        said = "".join(line for line in output[package, test] if not _FRAMING.match(line))
        if test:
            report.add(_test(package, test, status, said, sources.file(package, test)))
        elif status in (None, "failed") and package not in with_failures:
            file, line = next(places(said, report_paths.root, report_paths.folder), (None, None))
            report.add(Case(package, "failed", (), file, line, _gist(said), said))
        elif (
            status == "passed"
            and package not in with_tests
            and _left_early(said, sources.tests(package))
        ):
            report.add(Case(package, "failed", message="It exited before its tests had run."))
    return report


def _test(package: str, test: str, status: TestStatus | None, said: str, file: str | None) -> Case:
    name, names = f"{package}{SEPARATOR}{test}", (f"{package}.{test}", test)
    if status == "passed":
        return Case(name, status, names, file)
    mention = file and re.search(rf"\b{re.escape(PurePosixPath(file).name)}:(\d{{1,9}})", said)
    message = _gist(said) or ("It failed." if status else "It started, but never ended.")
    line = int(mention[1]) if mention else None
    return Case(name, status or "failed", names, file, line, message, said)


def _left_early(output: str, tests: dict[str, str]) -> bool:
    """For a package that passed with no test. `-run` or a TestMain may rightly choose none."""
    return bool(tests) and "TestMain" not in tests and "no tests to run" not in output


def _gist(output: str) -> str:
    return re.sub(r"^\S+\.go:[\d:]+ ", "", output.strip().partition("\n")[0])


class _Sources:
    """Go's events name no files, so tests are looked up in the source."""

    def __init__(self, report_paths: ReportPaths) -> None:
        self._root = report_paths.root
        self._modules: dict[str, PurePosixPath] = {}
        self._test_files: dict[PurePosixPath, list[str]] = defaultdict(list)
        self.tests = cache(self._tests)
        for path in list_files(report_paths.root):
            if path.endswith("_test.go"):
                self._test_files[PurePosixPath(path).parent].append(path)
            elif path.rpartition("/")[2] == "go.mod":
                source = read_if_there(report_paths.root, path)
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
            for test in _TEST_FUNCTION.findall(read_if_there(self._root, path))
        }
