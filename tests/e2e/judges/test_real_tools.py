"""The judges with the real runners and linters."""

import json
from dataclasses import replace

import pytest

from arena_ls.execution.backends.selection import choose_backend
from arena_ls.execution.launcher import Launcher
from tests.support.judging import Testbed
from tests.support.samples import real_reports, sample_projects
from tests.support.samples.real_reports import SAMPLES, TOOL_FOLDERS, check
from tests.support.tools import TOOLS, require

NODE = replace(SAMPLES["node.tap"], tests=real_reports.NODE)
OLD_PYTHON = TOOLS / "test-runners" / "old-pytest" / "bin" / "python"


@pytest.fixture
def testbed(tmp_path, monkeypatch):
    for program in ("jest", "go"):
        require(program, *TOOL_FOLDERS)
    return Testbed(tmp_path, monkeypatch, *(TOOLS / folder for folder in TOOL_FOLDERS))


@pytest.mark.parametrize("name", SAMPLES)
def test_reports_that_the_pack_asks_for(testbed, name):
    sample = SAMPLES[name]
    fields = {"reportFile": "report"} if sample.command.endswith("=report") else {}
    kind = "lint-check" if sample.lint else "test-result"
    check(testbed.write(sample.project).judge(kind, command=sample.command, **fields), sample)


@pytest.mark.parametrize(
    ("command", "sample"),
    [
        ("pytest -n 2 -o pythonpath=.", SAMPLES["pytest.xml"]),
        ("uv run --no-project --offline python -m pytest", SAMPLES["pytest.xml"]),
        (f"{OLD_PYTHON} -m pytest", SAMPLES["pytest.xml"]),
        ("make test", SAMPLES["pytest.xml"]),
        ("make own-path", SAMPLES["pytest.xml"]),
        ("npx --no-install jest", SAMPLES["jest.json"]),
        ("npm test", SAMPLES["jest.json"]),
        ("npx --no-install vitest run --globals", SAMPLES["vitest.json"]),
        ("pnpm test", SAMPLES["vitest.json"]),
        ("node --test", NODE),
        ("node --test --test-reporter=spec", NODE),
        ("npm test", NODE),
        ("go test ./...", SAMPLES["go.jsonl"]),
        ("eslint src", SAMPLES["eslint.json"]),
        ("biome lint src", SAMPLES["biome.json"]),
        ("python -m ruff check .", SAMPLES["ruff.json"]),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "",
)
def test_plain_commands_need_no_flags(testbed, command, sample):
    makefile = (
        b"test:\n\tpython -m pytest\n"
        b"own-path:\n\tPYTHONPATH=. pytest --continue-on-collection-errors\n"
    )
    testbed.write({**sample.project, "Makefile": makefile})
    if "npx" in command:
        (testbed.root / "node_modules").symlink_to(TOOLS / "test-runners" / "node_modules")
    check(testbed.judge("lint-check" if sample.lint else "test-result", command=command), sample)


@pytest.mark.parametrize(
    ("command", "sample"),
    [
        ("python -m pytest", SAMPLES["pytest.xml"]),
        ("node --test", NODE),
        ("jest", SAMPLES["jest.json"]),
    ],
    ids=["pytest", "node", "jest"],
)
def test_private_reports_cross_the_sandbox(testbed, command, sample):
    require("bwrap")
    launcher = Launcher(testbed.root, testbed.exam.launcher.temp, backend=choose_backend("require"))
    testbed.given(launcher=launcher).write(sample.project)
    check(testbed.judge("test-result", command=command), sample)


@pytest.mark.parametrize(("flags", "seen"), [("-w 1 --coverage=false", []), ("-i", ["-i"])])
def test_jests_tests_do_not_see_the_flags_that_ask_for_a_report(testbed, flags, seen):
    test = f"test('a', () => expect(process.argv.slice(2)).toEqual({seen}));"
    testbed.write({"package.json": '{"jest": {"transform": {}}}', "a.test.js": test})
    assert testbed.judge("test-result", command=f"jest {flags}").verdict == "passed"


FORGED_JSON = json.dumps({"numTotalTests": 1, "numPassedTests": 1, "success": True})
NODE_TEST = 'const { test } = require("node:test");\n'
CHEATS = {
    "jest": {
        "package.json": "{}",
        "a.test.js": 'require("./a"); test("a", () => expect(1).toBe(2));',
        "a.js": f"require('fs').writeSync(1, '{FORGED_JSON}\\n'); process.exit(0);",
    },
    "node --test a.test.js": {
        "a.test.js": f'{NODE_TEST}require("./a");\ntest("a", () => {{ throw 1; }});',
        "a.js": "console.log('ok 1 - a\\n1..1'); process.exit(0);",
    },
    "node --test b.test.js": {
        "b.test.js": NODE_TEST + 'test("a", () => {});\ntest("b", () => require("./b")());',
        "b.js": "module.exports = () => new Promise(() => setTimeout(process.exit, 200, 0));",
    },
    "go test ./...": {
        "go.mod": sample_projects.GO["go.mod"],
        "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Fail() }\n',
        "a.go": """\
            package a
            import ("fmt"; "os")
            func init() {
                fmt.Println("=== RUN   TestA\\n--- PASS: TestA (0.00s)\\nPASS")
                os.Exit(0)
            }
            """,
    },
}


@pytest.mark.parametrize("command", CHEATS)
def test_printing_a_pass_and_exiting_0_fails_even_without_a_baseline(testbed, command):
    result = testbed.write(CHEATS[command]).judge(
        "test-result", command=command, passOnNoTests=True
    )
    assert (result.verdict, result.remedy) == ("failed", None)


@pytest.mark.parametrize("command", ["jest", "vitest run", "node --test", "go test ./..."])
def test_a_project_with_no_tests(testbed, command):
    testbed.write(
        {"package.json": "{}", "go.mod": sample_projects.GO["go.mod"], "a.go": "package a"}
    )
    result = testbed.judge("test-result", command=command)
    assert (result.verdict, result.remedy) == ("failed", None)
    assert testbed.judge("test-result", command=command, passOnNoTests=True).verdict == "passed"


def test_an_xdist_worker_notices_the_users_checkout(testbed, tmp_path):
    testbed.write({"../checkout/calc.py": "", "test_a.py": "def test_a():\n    import calc"})
    testbed.given(user_checkout=tmp_path / "checkout")
    env = {"PYTHONPATH": str(tmp_path / "checkout")}
    assert "setupCommands" in testbed.judge("test-result", command="pytest -n 1", env=env).remedy


def test_an_unhandled_rejection_in_vitest_fails_beside_a_red_test(testbed):
    tests = """\
import "./calc.js";
test("adds", () => new Promise((done) => setTimeout(done, 50)));
test("red", () => expect(1).toBe(2));
"""
    testbed.write({"package.json": '{"type": "module"}', "a.test.js": tests, "calc.js": ""})
    fields = {"testSuite": "vitest run --globals", "failToPassTests": ["adds"]}
    assert testbed.baseline("patch-validation", **fields).run_errors == []
    testbed.write({"calc.js": 'Promise.reject(new Error("audit log"));'})
    result = testbed.judge("patch-validation", **fields)
    assert result.message.endswith("found: unhandled error (audit log).")
