"""What each real tool must report about its sample project, live and from captured output.

`python -m tests.support.samples.real_reports` captures the output afresh.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.repositories import BIN, PROJECT, write
from tests.support.samples import sample_projects
from tests.support.tools import TOOLS

FIXTURES = PROJECT / "tests" / "judges" / "fixtures"
TOOL_FOLDERS = ("test-runners/node_modules/.bin", "go/bin")


@dataclass(frozen=True)
class Sample:
    project: dict
    command: str
    """Prints the report, or writes it to `report`."""
    places: set
    tests: dict | None = None
    lint: tuple | None = None


def statuses(prefix, *, passed, failed, skipped, broken):
    groups = {"passed": passed, "failed": failed, "skipped": skipped}
    named = {prefix + name: status for status, names in groups.items() for name in names}
    return named | {broken: "failed"}


PYTEST = statuses(
    "tests/test_calc.py::",
    passed=["test_adds", "test_text[a b]", "test_text[a::b.c]"],
    failed=["test_wrong", "test_text[[x]]", "TestGroup::test_raises", "test_teardown"],
    skipped=["test_skipped", "test_known_bug"],
    broken="tests/test_broken.py",
)
PYTEST_PLACES = {("tests/test_broken.py", 2), *(("tests/test_calc.py", n) for n in (8, 12, 24, 29))}
_CALC = {
    "failed": ["calc is wrong", "calc keeps [x]", "calc twice"],
    "skipped": ["calc is skipped", "calc is to do"],
}
_PASSED = ["calc adds", "calc keeps a b"]
_NODE_PASSED = [*_PASSED, "calc keeps # SKIP", "parent child", "parent"]
JEST = statuses("src/calc.test.js::", passed=_PASSED, **_CALC, broken="src/broken.test.js")
JEST_PLACES = {("src/calc.test.js", line) for line in (4, 6, 9)}
NODE = statuses("test/calc.test.js::", passed=_NODE_PASSED, **_CALC, broken="test/broken.test.js")
NODE_PLACES = {("test/broken.test.js", 2), *(("test/calc.test.js", n) for n in (6, 9, 12))}
GO = statuses(
    "example.com/shop/calc::",
    passed=["TestAdds", "TestText/a_b"],
    failed=["TestWrong", "TestText", "TestText/[x]"],
    skipped=["TestSkipped"],
    broken="example.com/shop/broken",
)
GO_PLACES = {("broken/broken_test.go", 5), ("calc/calc_test.go", 8), ("calc/calc_test.go", 15)}
_JS_LINES = {("src/my app.js", 1), ("src/my app.js", 2)}
_PY_LINES = {("src/my app.py", 1), ("src/my app.py", 3)}

SAMPLES = {
    "pytest.xml": Sample(
        sample_projects.PYTEST,
        "python -m pytest --continue-on-collection-errors --junitxml=report",
        PYTEST_PLACES,
        PYTEST,
    ),
    "jest.json": Sample(sample_projects.JEST, "jest --json --outputFile=report", JEST_PLACES, JEST),
    "vitest.json": Sample(
        sample_projects.VITEST,
        "vitest run --globals --reporter=json --outputFile=report",
        JEST_PLACES,
        JEST,
    ),
    "vitest.xml": Sample(
        sample_projects.VITEST,
        "vitest run --globals --reporter=junit --outputFile=report",
        JEST_PLACES,
        {name.replace("::calc ", "::calc > "): status for name, status in JEST.items()},
    ),
    "node.tap": Sample(
        sample_projects.NODE,
        "node --test --test-reporter=tap --test-reporter-destination=report",
        NODE_PLACES,
        {name.removeprefix("test/calc.test.js::"): status for name, status in NODE.items()},
    ),
    "go.jsonl": Sample(sample_projects.GO, "go test -json ./...", GO_PLACES, GO),
    "eslint.json": Sample(sample_projects.ESLINT, "eslint -f json src", _JS_LINES, lint=(1, 1)),
    "biome.json": Sample(
        sample_projects.BIOME, "biome lint --reporter=json src", _JS_LINES, lint=(1, 1)
    ),
    "ruff.json": Sample(
        sample_projects.RUFF, "ruff check --output-format=json", _PY_LINES, lint=(2, 0)
    ),
    "ruff.sarif": Sample(
        sample_projects.RUFF, "ruff check --output-format=sarif", _PY_LINES, lint=(2, 0)
    ),
}


def check(result, sample):
    found = {(item.path, item.line) for item in result.evidence}
    assert (result.verdict, result.remedy) == ("failed", None)
    assert result.tests == sample.tests, result.message
    assert (result.lint and (result.lint.errors, result.lint.warnings)) == sample.lint
    assert sample.places <= found


def capture(sample):
    path = os.pathsep.join(map(str, [BIN, *(TOOLS / f for f in TOOL_FOLDERS), os.environ["PATH"]]))
    with tempfile.TemporaryDirectory() as folder:
        root = write(Path(folder).resolve(), sample.project)
        printed = subprocess.run(
            sample.command.split(),
            cwd=root,
            env={**os.environ, "PATH": path},
            capture_output=True,
            encoding="utf-8",
        ).stdout
        report = root / "report"
        text = report.read_text(encoding="utf-8") if report.exists() else printed
    places = {root: "/workspace", TOOLS: "/tools", sys.prefix: "/venv", sys.base_prefix: "/python"}
    for place, name in places.items():
        text = re.sub(rf"(?:(?:\.\./)*\.\.)?{re.escape(str(place))}", name, text)
    return re.sub(r' hostname="[^"]*"', "", text)


if __name__ == "__main__":
    for name, sample in SAMPLES.items():
        (FIXTURES / name).write_text(capture(sample), encoding="utf-8")
