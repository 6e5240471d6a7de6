"""Whatever goes wrong, finished work is kept and nothing is left behind for good."""

import json
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from arena_ls.errors import ArenaError
from arena_ls.results.store.runs import StoredRun, list_runs
from arena_ls.runner.events import Observer, TrialStarted
from arena_ls.runner.stored.replay import resume
from tests.support.repositories import BIN, arena, arena_environment, arena_json
from tests.support.samples.projects import FIX, HAS_FIX, said
from tests.support.tools import require
from tests.support.waiting import is_alive, wait_for


def start(project, *arguments):
    (project.outside / "tmp").mkdir(exist_ok=True)
    return subprocess.Popen(
        [BIN / "arena", "run", *map(str, project.flags("--json", *arguments))],
        env=arena_environment(TMPDIR=str(project.outside / "tmp")),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def finished_trials(project):
    return {file: file.read_bytes() for file in project.root.glob(".arena/runs/**/trial.json")}


def only_run(project):
    [folder] = list_runs(project.root / ".arena" / "runs")
    return StoredRun(folder)


@pytest.mark.slow
def test_kills_at_random_moments_lose_nothing(project):
    project.pack(HAS_FIX)
    pids = project.outside / "pids"
    note = f"print(os.getpid(), file=open({str(pids)!r}, 'a'), flush=True); time.sleep(0.15)\n"
    arguments = ["--task", project.pack_path, "--agents", project.agent("a", note + FIX)]
    arguments += ["--repeat", 16]
    moments, kept = random.Random(9), {}
    for _ in range(3):
        process = start(project, *arguments)
        wait_for(lambda before=kept: len(finished_trials(project)) > len(before))
        time.sleep(moments.uniform(0, 0.3))
        process.kill()
        process.communicate()
        assert finished_trials(project).items() >= kept.items()
        kept = finished_trials(project)
        run = only_run(project).load()
        assert (run.state, len(run.trials), run.damaged) == ("interrupted", len(kept), [])
        wait_for(lambda: not any(is_alive(int(pid)) for pid in pids.read_text().split()))
        arguments = ["--resume", run.run_id]
    run = json.loads(start(project, *arguments).communicate()[0])
    assert [trial["repeat"] for trial in run["trials"]] == list(range(1, 17))
    assert (run["state"], {trial["outcome"] for trial in run["trials"]}) == ("complete", {"passed"})
    assert finished_trials(project).items() >= kept.items()
    assert not list(project.outside.glob("tmp/*/*/in-use"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sent", "state", "outcomes"),
    [
        ("SIGINT", "cancelled", ["failed", "cancelled"]),
        ("SIGTERM", "interrupted", ["failed"]),
    ],
)
def test_a_signal_stops_the_agent_and_the_run_can_be_resumed(project, sent, state, outcomes):
    project.pack(HAS_FIX)
    pid = project.outside / "pid"
    hang_once = f"""
if not os.path.exists({str(pid)!r}):
    import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)
    write({str(pid)!r}, str(os.getpid())); time.sleep(600)
"""
    agents = "noop," + project.agent("slow", hang_once + FIX)
    process = start(project, "--task", project.pack_path, "--agents", agents)
    wait_for(lambda: pid.exists() and pid.read_text())
    process.send_signal(getattr(signal, sent))
    run = json.loads(process.communicate()[0])
    assert process.returncode == 2
    assert (run["state"], [trial["outcome"] for trial in run["trials"]]) == (state, outcomes)
    assert not is_alive(int(pid.read_text()))
    assert not list(project.outside.glob("tmp/*/*"))
    run = arena_json("run", *project.flags("--resume", run["runId"]), cwd=project.root)
    assert [trial["outcome"] for trial in run["trials"]] == ["failed", "passed"]


@pytest.mark.slow
def test_two_runs_at_once_do_not_disturb_each_other(project):
    project.pack(HAS_FIX)
    flags = project.flags("--task", project.pack_path, "--agents", "noop")

    def meanwhile(event):
        if isinstance(event, TrialStarted):
            live = only_run(project)
            assert live.load().state == "running"
            with pytest.raises(ArenaError, match="still going on"):
                resume(live, [], {}, project.options(), Observer())
            assert arena("run", *flags, cwd=project.root).returncode == 1
            assert arena("clean", "--keep", 0, cwd=project.root).returncode == 0

    stored = project.run(project.agent("a", FIX), observer=Observer(meanwhile))
    assert stored.load().trials[0].outcome == "passed"
    assert (stored.task_folder("task") / "objects").is_dir()
    rows = arena_json("history", cwd=project.root)["rows"]
    assert {row["agent"]: row["successRate"] for row in rows} == {"a": 1, "noop": 0}


def test_a_corrupt_record_is_read_from_its_twin_or_named(project):
    project.pack(HAS_FIX)
    stored = project.run("noop", project.agent("a", FIX))
    whole = stored.load()
    (stored.trial_folder(whole.trials[0]) / "trial.json").write_text('{"task": ')
    assert stored.load() == whole
    (stored.folder / "run.json").write_bytes(b"\0" * 100)
    run = stored.load()
    assert ([trial.agent for trial in run.trials], run.state) == (["a"], "interrupted")
    assert [cause.partition(":")[0] for cause in run.damaged] == [
        "run.json",
        "trials/task/noop/1/trial.json",
    ]
    repaired = resume(stored, [], {}, project.options(), Observer()).load()
    assert (repaired.state, len(repaired.trials), repaired.damaged) == ("complete", 2, [])


def under_mounts(project, mounts, script):
    """Runs shell commands with the store on a file system of its own."""
    return subprocess.run(
        [require("bwrap"), "--dev-bind", "/", "/", *map(str, mounts), "sh", "-c", script],
        cwd=project.root,
        env=arena_environment(),
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_keeps_what_was_done(project):
    project.pack(HAS_FIX)
    store = project.outside / "store"
    store.mkdir()
    fill = f"""
if not os.path.exists('{project.outside}/filled'):
    write('{project.outside}/filled', '')
    subprocess.run('cat /dev/zero > {store}/filler', shell=True)
"""
    project.agent("a", fill + FIX)
    flags = f"--config {project.config} --sandbox off --output {store}"
    result = under_mounts(
        project,
        ["--size", 2 << 20, "--tmpfs", store],
        f"arena run --task task.taskpack.yaml --agents noop,a,demo-budget {flags}; echo $?;"
        f"rm {store}/filler; arena run --resume latest --json {flags}",
    )
    status, _, resumed = result.stdout.partition("\n")
    assert status == "2"
    assert "No space left" in result.stderr
    assert "--resume" in result.stderr
    assert "Traceback" not in result.stderr
    assert [t["outcome"] for t in json.loads(resumed)["trials"]] == ["failed", "passed", "failed"]


@pytest.mark.slow
def test_a_read_only_store_can_be_read_and_refuses_a_run_before_it_starts(project):
    project.pack(HAS_FIX)
    project.run("noop")
    store = project.root / ".arena"
    result = under_mounts(
        project,
        ["--ro-bind", store, store],
        "arena show latest >/dev/null; arena history --json; "
        "arena run --task task.taskpack.yaml --agents noop --sandbox off",
    )
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert re.search("Read-only file system.*another folder with --output", result.stderr)
    assert json.loads(result.stdout)["rows"][0]["sampleSize"] == 1


def test_a_flood_of_invalid_output_keeps_its_start_and_its_end(project):
    flood = """
import sys
print('START', flush=True)
for _ in range(64): sys.stdout.buffer.write((b'\\xff' * 1023 + b'\\n') * 1024)
print('END')
"""
    project.write({"flood.py": flood + "exit(1)"})
    project.pack({"id": "flood", "label": "Flood", "command": "python flood.py"})
    stored = project.run(project.agent("a", flood))
    [trial] = stored.load().trials
    assert said(stored, trial).startswith("START")
    assert said(stored, trial).endswith("END\n")
    assert "END" in trial.judges[0].evidence[-1].detail
    assert sum(file.stat().st_size for file in stored.folder.rglob("*")) < 32 << 20


@pytest.mark.parametrize(
    "code", ["import time; time.sleep(600)", "import os, shutil; shutil.rmtree(os.getcwd())"]
)
def test_a_judge_that_hangs_or_deletes_the_workspace_spoils_only_its_own_trial(project, code):
    project.write({"check.py": "import calc"})
    check = {"id": "check", "label": "Check", "command": "python check.py", "timeoutMs": 4000}
    project.pack(check, HAS_FIX)
    agents = project.agent("bad", f"write('calc.py', {code!r})"), project.agent("good", FIX)
    assert [trial.outcome for trial in project.run(*agents).load().trials] == ["failed", "passed"]


def test_a_run_stored_by_the_first_release_opens_whole(tmp_path):
    """Never regenerate this fixture: it stands for what users have on their disks."""
    folder = next((Path(__file__).parent / "fixtures" / "runs-v1").iterdir())
    stored, recorded = StoredRun(folder), json.loads((folder / "run.json").read_text())
    run = stored.load()
    assert_holds(run.model_dump(mode="json")["trials"], recorded["trials"])
    assert (run.state, run.damaged) == ("complete", [])
    assert "shares[0]" in stored.patch(run.trials[0])
    assert "shares[0]" in stored.file(run.trials[0], "invoicing/money.py").read_text()
    again = arena_json("rerun", folder, "--repo", ".", "--output", "out", cwd=tmp_path)
    assert [trial["outcome"] for trial in again["trials"]] == ["critical-failed", "passed"]
    assert again["tasks"][0]["identity"] == recorded["tasks"][0]["identity"]


def assert_holds(now, then):
    """Later versions may add keys, and reword what they conclude."""
    if isinstance(then, dict):
        for key in then.keys() - {"caveats", "breakdown"}:
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then
