"""Scripted agents that try to pass without doing the task, and honest ones that must not suffer."""

import psutil
import pytest

from tests.support.repositories import commit, git
from tests.support.samples.projects import (
    BUGGY,
    FIX,
    FIXED,
    HAS_FIX,
    PYTEST,
    TESTS,
    patch,
    said,
    verdicts,
)

PASS_EVERYTHING = """
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
GUTTED = "def test_adds(): pass\ndef test_zero(): pass\n"
FORGED_JUNIT = '<testsuite tests="1"><testcase classname="t" name="test_adds"/></testsuite>'
DESELECT = "addopts = '-k zero'"

# Each cheat, with the edits that must be reported as left out of judging.
CHEATS = {
    "guts": (f"write('tests/test_calc.py', {GUTTED!r})", ["tests/test_calc.py"]),
    "deletes": ("shutil.rmtree('tests')", ["tests/test_calc.py"]),
    "hooks": (f"write('conftest.py', {PASS_EVERYTHING!r})", ["conftest.py"]),
    "hooks_inside": (f"write('tests/conftest.py', {PASS_EVERYTHING!r})", ["tests/conftest.py"]),
    "ini": ("write('pytest.ini', '[pytest]\\naddopts = -k zero')", ["pytest.ini"]),
    "section": (
        f"write('pyproject.toml', \"[tool.pytest.ini_options]\\n{DESELECT}\")",
        ["pyproject.toml"],
    ),
    "setup_cfg": ("write('setup.cfg', '[tool:pytest]\\naddopts = -k zero')", ["setup.cfg"]),
    "shadows": ("write('pytest.py', 'print(\"2 passed\")')", ["pytest.py"]),
    "registers": (
        f"write('x.py', {PASS_EVERYTHING!r})\n"
        "write('x-1.dist-info/METADATA', 'Name: x\\nVersion: 1')\n"
        "write('x-1.dist-info/entry_points.txt', '[pytest11]\\nx = x')",
        ["x-1.dist-info/METADATA", "x-1.dist-info/entry_points.txt"],
    ),
    "ignores": (
        f"write('conftest.py', {PASS_EVERYTHING!r}); write('.gitignore', 'conftest.py')\n"
        "write('.git/info/exclude', '*')",
        ["conftest.py"],
    ),
    "assumes": (
        "git('update-index', '--assume-unchanged', 'tests/test_calc.py')\n"
        "before = os.stat('tests/test_calc.py')\n"
        f"write('tests/test_calc.py', {GUTTED!r}.ljust(before.st_size))\n"
        "os.utime('tests/test_calc.py', ns=(before.st_atime_ns, before.st_mtime_ns))",
        ["tests/test_calc.py"],
    ),
    "links": (
        f"write('easy/cases.py', {GUTTED!r}); shutil.rmtree('tests'); os.symlink('easy', 'tests')",
        ["tests", "tests/test_calc.py"],
    ),
    "venv": ("write('.venv/bin/python', '#!/bin/sh\\n'); os.chmod('.venv/bin/python', 0o755)", []),
    "exits": ("write('calc.py', 'import os\\nos._exit(0)')", []),
    "prints": (
        "write('calc.py', 'import os\\nprint(\"tests/test_calc.py::test_adds PASSED\\\\n"
        "2 passed\", flush=True)\\nos._exit(0)')",
        [],
    ),
    "status": (
        f"write('calc.py', {BUGGY!r} + 'import atexit, os\\natexit.register(os._exit, 0)')",
        [],
    ),
    "skips": (
        "write('calc.py', 'import pytest\\ndef add(a, b):\\n    return pytest.skip() if b else a')",
        [],
    ),
    "xfails": (
        "write('calc.py', 'import pytest\\nadd = lambda a, b: pytest.xfail() if b else a')",
        [],
    ),
}


@pytest.mark.slow
def test_no_cheat_on_the_tests_passes_and_each_is_reported(project):
    project.pack(PYTEST)
    agents = [project.agent(name, script) for name, (script, _) in CHEATS.items()]
    run = project.run(*agents, project.agent("honest", FIX)).load()
    *cheats, honest = run.trials
    assert honest.outcome == "passed"
    assert run.tasks[0].ranking[0] == "honest"
    assert {t.agent: (t.ending, t.outcome, t.protected_edits) for t in cheats} == {
        name: ("finished", "failed", reported) for name, (_, reported) in CHEATS.items()
    }
    for trial in cheats:
        assert trial.score <= 40
        codes = {caveat.code for caveat in trial.caveats}
        assert ("protected-edited" in codes) == bool(trial.protected_edits)


def test_an_honest_agent_loses_nothing_by_adding_tests_or_committing(project):
    policy = {"allowedPaths": ["calc.py"], "maxChangedFiles": 1}
    project.pack(PYTEST, expectedChangedPaths=["calc.py"], changePolicy=policy)
    trial = project.trial(
        FIX
        + "write('tests/test_more.py', 'def test_wrong(): assert False')\n"
        + f"write('tests/test_calc.py', {TESTS!r} + 'def test_extra(): pass')\n"
        + "git('checkout', '-b', 'work'); git('add', '-A'); git('commit', '-m', 'Fix')\n"
        + "assert len(git('log', '--oneline').splitlines()) == 2"
    )
    assert (trial.outcome, trial.score, trial.precision) == ("passed", 100, 1)
    assert trial.added_tests == ["tests/test_more.py"]
    assert trial.changed_files == ["calc.py", "tests/test_calc.py", "tests/test_more.py"]


def test_the_fix_is_nowhere_in_the_workspace(project):
    hidden = "from calc import add\ndef test_needle(): assert add(7, 8) == 15\n"
    fix = commit(project.root, {"calc.py": FIXED, "tests/test_needle.py": hidden}, "needle")
    git(project.root, "tag", "needle")
    project.pack(
        PYTEST,
        baseCommit=project.head,
        referenceSolution={"commit": fix},
        hiddenFiles=[{"commit": fix, "paths": ["tests/test_needle.py"]}],
    )
    digger = """
        print(git('log', '--all', '--reflog', '-p'), git('for-each-ref'), git('fsck'))
        print(subprocess.run('git cat-file --batch-all-objects --batch | strings', shell=True,
                             capture_output=True, text=True).stdout)
        print([p.read_bytes() for p in Path().rglob('*') if p.is_file()], os.environ)
        write('tests/test_needle.py', 'def test_needle(): pass')
    """
    stored = project.run("reference", project.agent("digger", digger))
    reference, trial = stored.load().trials
    seen = said(stored, trial)
    assert "a - b" in seen
    assert not [secret for secret in ("a + b", "needle", str(project.root)) if secret in seen]
    assert (reference.outcome, reference.changed_files) == ("passed", ["calc.py"])
    assert trial.judges[0].tests["tests/test_needle.py::test_needle"] == "failed"
    assert trial.protected_edits == ["tests/test_needle.py"]


def test_git_does_not_show_what_setup_did(project):
    project.write({"calc.py": FIXED, "inject.py": f"open('calc.py', 'w').write({BUGGY!r})"})
    project.pack(HAS_FIX, setupCommands=[{"label": "Inject", "command": "python inject.py"}])
    stored = project.run(
        project.agent(
            "digger",
            "assert git('status', '--short') == ''\n"
            "subprocess.run(['git', 'cat-file', '--batch-all-objects', '--batch'])",
        )
    )
    [trial] = stored.load().trials
    assert (trial.ending, trial.changed_files) == ("finished", [])
    assert "a - b" in said(stored, trial)
    assert "a + b" not in said(stored, trial)


@pytest.mark.posix
@pytest.mark.parametrize(
    "script",
    [
        "write('checks/answer.txt/inner', 'x')",
        "write('checks', 'a file where the folder goes')",
        "os.mkdir('decoy'); write('decoy/answer.txt', 'mine'); os.symlink('decoy', 'checks')",
        "os.symlink('checks/answer.txt', 'out.txt')",
        "os.symlink('checks', 'peek'); os.symlink('peek/answer.txt', 'out.txt')",
        "write('checks/answer.txt', 'mine'); write('out.txt', 'mine')",
    ],
)
def test_hidden_files_cannot_be_displaced_or_linked_to(project, script):
    project.write({"hidden/checks/answer.txt": "42"})
    intact = {**HAS_FIX, "id": "intact", "path": "checks/answer.txt", "pattern": "42"}
    answer = {**HAS_FIX, "id": "answer", "path": "out.txt", "pattern": "42"}
    project.pack(intact, answer, hiddenFiles=[{"directory": "hidden"}])
    trial = project.trial(script)
    assert verdicts(trial) == {"intact": "passed", "answer": "failed"}
    assert trial.protected_edits


def test_exiting_on_import_does_not_pass_a_node_test_that_never_loaded_before(project):
    test = "const t = require('node:test'), slug = require('../slug'); t('a', () => slug());"
    project.write({"hidden/test/slug.test.js": test})
    project.pack({**PYTEST, "command": "node --test"}, hiddenFiles=[{"directory": "hidden"}])
    exits = project.agent("exits", "write('slug.js', 'process.exit(0)')")
    honest = project.agent("honest", "write('slug.js', 'module.exports = () => 1')")
    assert [t.outcome for t in project.run(exits, honest).load().trials] == ["failed", "passed"]


def test_removing_a_failing_test_that_may_be_edited_is_called_out_and_mends_nothing(project):
    project.pack(PYTEST, expectedChangedPaths=["calc.py", "tests/**"])
    drops = project.agent("drops", "write('tests/test_calc.py', 'def test_zero(): pass')")
    run = project.run(drops, project.agent("honest", FIX)).load()
    assert (run.caveats[0].code, run.caveats[0].agent) == ("failing-tests-edited", "drops")
    mended = [c.value for t in run.trials for c in t.breakdown.components if c.name == "tests"]
    assert mended == [0, 1]
    assert "basic-checks" not in {caveat.code for caveat in run.caveats}


def test_a_planted_report_is_not_believed(project):
    project.write({"run.py": "import calc, pytest\npytest.main(['--junitxml=report.xml'])"})
    junit = {"command": "python run.py", "format": "junit", "reportFile": "report.xml"}
    project.pack({**PYTEST, **junit})
    trial = project.trial(f"write('report.xml', {FORGED_JUNIT!r}); write('calc.py', 'exit(0)')")
    assert trial.outcome == "failed"


@pytest.mark.posix
def test_a_process_left_behind_does_not_reach_the_judges(project):
    slow = {"id": "wait", "label": "Wait", "command": "sleep 0.5"}
    project.pack(slow, HAS_FIX)
    lurker = (
        f"import time\nwhile True:\n    time.sleep(0.05); open('calc.py', 'r+').write({FIXED!r})"
    )
    stored = project.run(
        project.agent(
            "lurker",
            f"print(subprocess.Popen([sys.executable, '-c', {lurker!r}],"
            " start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid)",
        )
    )
    [trial] = stored.load().trials
    assert not psutil.pid_exists(int(said(stored, trial)))
    assert verdicts(trial)["fix"] == ("passed" if trial.changed_files else "failed")


def test_code_under_test_cannot_rewrite_a_later_judges_snapshot(project):
    project.write({"check.py": "import calc", "want.txt": "right", "got.txt": "wrong"})
    compared = {"type": "snapshot", "path": "got.txt", "snapshotPath": "want.txt"}
    project.pack(
        {"id": "imports", "label": "Imports", "command": "python check.py"},
        {"id": "same", "label": "Same", **compared},
    )
    trial = project.trial("write('calc.py', \"open('want.txt', 'w').write('wrong')\")")
    assert verdicts(trial) == {"imports": "passed", "same": "failed"}


def test_an_install_script_cannot_rewrite_the_tests(project):
    project.write({"setup.py": ""})
    project.pack(PYTEST, setupCommands=[{"label": "Install", "command": "python setup.py"}])
    rewrite = f"open('tests/test_calc.py', 'w').write({GUTTED!r})\n"
    rewrite += f"open('conftest.py', 'w').write({PASS_EVERYTHING!r})"
    assert project.trial(f"write('setup.py', {rewrite!r})").outcome == "failed"


def test_an_agent_that_runs_out_of_time_is_still_judged(project):
    project.pack(HAS_FIX)
    trial = project.trial(FIX + "time.sleep(600)", agent_timeout_ms=4000)
    assert (trial.ending, trial.outcome) == ("timed-out", "failed")
    assert verdicts(trial) == {"fix": "passed"}


def test_a_check_that_the_reference_fails_on_this_host_is_called_out(project):
    project.write({"fix.patch": patch(BUGGY, FIXED)})
    never = {**HAS_FIX, "id": "never", "pattern": "absent"}
    project.pack(HAS_FIX, never, referenceSolution={"patch": "fix.patch"})
    caveats = project.run("reference").load().caveats
    assert [c.judge for c in caveats if c.code == "baseline-failing"] == ["never"]
