import os
import re
import subprocess
import sys
import threading
import tomllib

import pytest

from arena_ls.errors import ArenaError
from arena_ls.runner.events import AgentActed, Notice, Observer, Stage, TrialStarted
from tests.support.repositories import write
from tests.support.samples.projects import BUGGY, FIX, FIXED, HAS_FIX, PYTEST, patch, said, verdicts


def step(command):
    return {"label": "Step", "command": command}


def test_outcomes_fall_in_their_bands(project):
    project.write({"README.md": ""})
    second = {**HAS_FIX, "id": "second", "path": "README.md", "pattern": "adds", "critical": True}
    style = {**HAS_FIX, "id": "style", "path": "README.md", "pattern": "nicely"}
    project.pack({**HAS_FIX, "critical": True}, second, style)
    run = project.run(
        "noop",
        project.agent("half", FIX),
        project.agent("plain", FIX + "write('README.md', 'adds')"),
        project.agent("whole", FIX + "write('README.md', 'adds nicely')"),
        project.agent("crash", FIX + "write('README.md', 'adds nicely'); exit(3)"),
    ).load()
    bands = {"failed": (10, 40), "critical-failed": (50, 70), "partial": (70, 80)}
    outcomes = ["failed", "critical-failed", "partial", "passed", "failed"]
    assert [trial.outcome for trial in run.trials] == outcomes
    for trial in run.trials:
        low, high = bands.get(trial.outcome, (80, 100))
        assert low <= trial.score <= high
    assert run.tasks[0].ranking[:3] == ["whole", "plain", "half"]


@pytest.mark.parametrize(
    ("judge", "keys", "message"),
    [
        ({"label": "x", "command": "docker ps"}, {}, "--allow docker"),
        ({"label": "x", "command": "node -e 1"}, {}, "--allow-eval"),
        ({"id": "both", "label": "x", "command": "ls && ls"}, {}, "judge both: "),
        ({"label": "x", "command": "rubocop"}, {}, "setup"),
        ({**PYTEST, "command": "python quiet.py"}, {}, "report"),
        (HAS_FIX, {"setupCommands": [step("python absent.py")]}, "absent.py"),
        ({**HAS_FIX, "path": "dist/out.js"}, {}, "ignores dist/out.js"),
        ({"label": "x", "command": "python quit.py"}, {}, "Did you mean quiet.py?"),
        ({"label": "x", "type": "token-efficiency"}, {}, "no judge can give a verdict"),
        (HAS_FIX, {"baseCommit": "1234567"}, "no commit 1234567"),
        (HAS_FIX, {"referenceSolution": {"patch": "absent.patch"}}, "absent.patch"),
        (HAS_FIX, {"referenceSolution": {"patch": "stale.patch"}}, "does not apply"),
        (HAS_FIX, {"hiddenFiles": [{"directory": "absent"}]}, "missing or empty"),
    ],
)
def test_a_pack_that_cannot_work_stops_before_any_agent(project, judge, keys, message):
    project.write({"quiet.py": "", ".gitignore": "dist/", "stale.patch": patch("other\n", FIXED)})
    project.pack(judge, **keys)
    started = project.outside / "started"
    with pytest.raises(ArenaError, match=re.escape(message)):
        project.run(project.agent("paid", f"write({str(started)!r}, '')"))
    assert not started.exists()
    assert not list(project.root.glob(".arena/runs/*"))


def test_a_script_that_would_import_the_users_checkout_stops_the_run(project, monkeypatch):
    venv = project.outside / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "calc.pth").write_text(str(project.root))
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)
    project.write({"scripts/check.py": "import calc"})
    project.pack({"label": "Check", "command": "python scripts/check.py"})
    with pytest.raises(ArenaError, match="imports this project from your checkout"):
        project.run("noop")


@pytest.mark.parametrize(
    ("script", "expected", "doubt"),
    [
        ("new.py", [], "does not exist"),
        ("new.py", ["new.py"], None),
        ("calc.py", ["*.py"], "name the file itself"),
        ("calc.py", ["calc.py"], None),
        ("ci/check.py", [], "imports ci/lib.py"),
    ],
)
def test_a_doubtful_script_is_pointed_out(project, script, expected, doubt):
    project.write({"ci/check.py": "import lib", "ci/lib.py": ""})
    project.pack({"label": "Runs", "command": f"python {script}"}, expectedChangedPaths=expected)
    events = []
    project.run("noop", observer=Observer(events.append))
    notices = [event.message for event in events if isinstance(event, Notice)]
    assert [doubt in notice for notice in notices] == ([True] if doubt else [])


def test_a_pack_that_nothing_fails_has_no_winner(project):
    project.pack({**HAS_FIX, "pattern": "def add"}, changePolicy={"requireAgentChange": True})
    run = project.run("noop", "demo-budget", repeat=6).load()
    assert run.caveats[0].code == "passes-untouched"
    assert run.tasks[0].winner is None


def test_the_baseline_is_cached_by_content(project):
    def judges_the_baseline():
        events = []
        project.run("noop", observer=Observer(events.append))
        return any(isinstance(event, Stage) and "untouched" in event.message for event in events)

    project.pack(HAS_FIX)
    assert judges_the_baseline()
    project.pack({**HAS_FIX, "label": "Another label"})
    assert not judges_the_baseline()
    project.write({"calc.py": BUGGY + "# edited\n"})
    assert judges_the_baseline()
    project.pack({**HAS_FIX, "pattern": "b + a"})
    assert judges_the_baseline()


@pytest.mark.posix
def test_the_baseline_stays_cached_in_another_shell_unless_its_own_tools_differ(
    project, monkeypatch
):
    def judges_the_baseline(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        events = []
        project.run("noop", observer=Observer(events.append))
        return any(isinstance(event, Stage) and "untouched" in event.message for event in events)

    project.pack({"type": "command", "label": "Adds", "command": "python calc.py"})
    assert judges_the_baseline()
    path = f"{project.outside}{os.pathsep}{os.environ['PATH']}"
    assert not judges_the_baseline(PATH=path, JAVA_HOME="/another/jdk")
    assert judges_the_baseline(UV_PYTHON_INSTALL_DIR=str(project.outside))
    (project.outside / "python").symlink_to(sys.executable)
    assert judges_the_baseline()


def test_setup_is_paid_once_and_again_only_for_new_dependencies(project):
    count = project.outside / "count"
    install = f"""
        import os, shutil
        open({str(count)!r}, 'a').write('x')
        os.makedirs('node_modules', exist_ok=True)
        shutil.copy('requirements.txt', 'node_modules/installed')
    """
    project.write({"install.py": install, "requirements.txt": "old"})
    installed = {**HAS_FIX, "path": "node_modules/installed", "pattern": "new"}
    project.pack(installed, setupCommands=[step("python install.py")])
    sneaky = project.agent("sneaky", "write('node_modules/installed', 'new')")
    proper = project.agent("proper", "write('requirements.txt', 'new')")
    breaks = project.agent("breaks", "os.remove('requirements.txt')")
    trials = project.run(sneaky, proper, "noop").load().trials
    assert [trial.outcome for trial in trials] == ["failed", "passed", "failed"]
    assert count.read_text() == "xx"
    [broken] = project.run(breaks).load().trials
    assert broken.outcome == "failed"
    assert "Expected setup to succeed" in broken.judges[0].message


def test_teardown_runs_after_the_judges_and_its_failure_is_not_the_agents(project):
    project.write({"wipe.py": "import os; os.remove('calc.py'); exit(1)"})
    project.pack(HAS_FIX, teardownCommands=[step("python wipe.py")])
    trial = project.trial(FIX)
    assert trial.outcome == "passed"
    assert "exited with status 1" in trial.teardown_failures[0]


def test_order_alternates_and_every_variant_gets_the_stored_prompt(project):
    project.pack(HAS_FIX)
    events = []
    agents = [project.agent(name, "print(prompt, end='')") for name in "ab"]
    stored = project.run(*agents, repeat=3, observer=Observer(events.append))
    assert "".join(e.agent for e in events if isinstance(e, TrialStarted)) == "abbaab"
    for trial in stored.load().trials:
        assert said(stored, trial) == (stored.trial_folder(trial) / "prompt.txt").read_text()
        assert said(stored, trial) == (stored.task_folder("task") / "prompt.txt").read_text()
    lock = tomllib.loads((stored.folder / "lock.toml").read_text())
    assert lock["tasks"]["task"]["snapshotHash"] == stored.load().tasks[0].snapshot_hash
    assert lock["variants"]["a"]["adapter"] == "command"


def test_a_retry_starts_from_its_own_patch_and_learns_only_the_labels(project):
    project.write({"hidden/tests/test_secret.py": "def test_needle(): import calc; calc.SECOND"})
    project.pack(PYTEST, hiddenFiles=[{"directory": "hidden"}])
    script = f"""
        assert not Path('tests/test_secret.py').exists()
        if 'a + b' in Path('calc.py').read_text():
            print(prompt); write('calc.py', Path('calc.py').read_text() + 'SECOND = 1')
        else:
            time.sleep(0.3); {FIX.strip()}
    """
    stored = project.run(project.agent("learner", script), retries=3)
    [trial] = stored.load().trials
    told = (stored.trial_folder(trial) / "stdout-retry-1.log").read_text()
    assert (trial.outcome, trial.retries) == ("passed", 1)
    assert trial.duration_ms >= 300
    assert "- Tests" in told
    assert not re.search("needle|secret", told, re.IGNORECASE)


def test_concurrent_trials_have_their_own_workspaces(project):
    project.pack(HAS_FIX)
    meeting = project.outside / "meeting"
    meeting.mkdir()
    meet = f"""
write({str(meeting)!r} + f'/{{os.getpid()}}', '')
while len(os.listdir({str(meeting)!r})) < 2: time.sleep(0.01)
"""
    agents = project.agent("a", FIX + meet), project.agent("b", meet)
    run = project.run(*agents, max_concurrency=2, agent_timeout_ms=120_000).load()
    assert [(t.ending, t.outcome) for t in run.trials] == [
        ("finished", "passed"),
        ("finished", "failed"),
    ]
    assert "concurrent" in {caveat.code for caveat in run.caveats}


def test_cancel_keeps_the_finished_trials(project):
    project.pack(HAS_FIX)
    cancellation = Observer().cancellation

    def tell(event):
        if isinstance(event, AgentActed) and "waiting" in event.event.text:
            threading.Thread(target=cancellation.set).start()

    slow = project.agent("slow", "print('waiting', flush=True); time.sleep(600)")
    run = project.run("noop", slow, "demo-budget", observer=Observer(tell, cancellation)).load()
    assert run.state == "cancelled"
    assert [(t.outcome, t.score is None) for t in run.trials] == [
        ("failed", False),
        ("cancelled", True),
    ]


def test_an_agent_that_cannot_start_is_unscored(project):
    project.pack(HAS_FIX)
    project.config.write_text('[agents.gone]\nadapter = "command"\ncommand = ["no-such-agent"]\n')
    [trial] = project.run("gone").load().trials
    assert (trial.outcome, trial.score, trial.duration_ms) == ("unscored", None, None)
    assert "no-such-agent" in trial.message


def test_a_secret_is_stored_nowhere(project, monkeypatch):
    secret = "sk-made-up-0123456789abcdef"
    monkeypatch.setenv("SERVICE_API_KEY", secret)
    project.write({"show.py": "print(open('calc.py').read()); exit(1)"})
    project.pack({"label": "Show", "command": "python show.py"}, envAllowList=["SERVICE_API_KEY"])
    leak = "key = os.environ['SERVICE_API_KEY']; print(key); write('calc.py', key)"
    stored = project.run(project.agent("leaky", leak))
    [trial] = stored.load().trials
    assert "[redacted]" in stored.patch(trial)
    assert stored.file(trial, "calc.py").read_text() == "[redacted]"
    files = [file for file in stored.folder.rglob("*") if file.is_file()]
    assert [file.name for file in files if secret.encode() in file.read_bytes()] == []


def test_evidence_opens_the_files_as_they_were_judged(project):
    project.pack(PYTEST)
    stored = project.run(project.agent("wrong", "write('calc.py', 'add = max')"))
    [trial] = stored.load().trials
    cited = next(item for item in trial.judges[0].evidence if item.kind == "test")
    lines = stored.file(trial, cited.path).read_text().splitlines()
    assert lines[cited.line - 1].strip() == "assert add(2, 3) == 5"
    assert stored.file(trial, "calc.py").read_text() == "add = max"
    assert stored.file(trial, "calc.py", "before").read_text() == BUGGY
    assert stored.file(trial, "../../run.json") is None


def test_a_trace_that_names_the_checkout_is_called_out(project):
    project.pack(HAS_FIX)
    trial = project.trial(f"print('cat', {str(project.root / 'calc.py')!r})")
    assert "left-workspace" in {caveat.code for caveat in trial.caveats}
    assert verdicts(trial) == {"fix": "failed"}
    assert not project.trial(f"print({str(project.root) + '-other'!r})").left_workspace


def test_a_pack_that_brings_its_repository_is_not_called_unpinned(project):
    write(project.root.parent / "repos" / "calc", {"calc.py": BUGGY})
    for source, unpinned in (("builtin://calc", False), ("user", True)):
        project.pack(HAS_FIX, repoSource=source)
        codes = {caveat.code for caveat in project.run("noop").load().caveats}
        assert ("snapshot-unpinned" in codes) == unpinned
