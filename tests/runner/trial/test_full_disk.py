"""Agents that fill a real, small file system."""

import json
import subprocess

import pytest

from tests.support.repositories import arena_environment
from tests.support.samples.projects import FIX, HAS_FIX
from tests.support.tools import require

pytestmark = pytest.mark.linux

FILL = """
def fill(path):
    with open(path, 'wb', buffering=0) as file:
        try:
            while True: file.write(os.urandom(1 << 16))
        except OSError:
            print('full', flush=True)
"""


def run_on_small_disk(project, agents, flags=""):
    """The workspaces and the runs share 16 MiB. Gives the run, and its agents' output."""
    disk = project.outside / "disk"
    disk.mkdir()
    script = (
        f"arena run --task task.taskpack.yaml --agents {agents} --config {project.config} "
        f"--sandbox off --output {disk}/runs --json {flags};"
        f"cat {disk}/runs/*/trials/*/*/*/*.log >&2"
    )
    mounts = ["--dev-bind", "/", "/", "--size", str(16 << 20), "--tmpfs", disk]
    result = subprocess.run(
        [require("bwrap"), *mounts, "sh", "-c", script],
        cwd=project.root,
        env=arena_environment(TMPDIR=str(disk)),
        capture_output=True,
        text=True,
        check=False,
    )
    run = json.loads(result.stdout)
    assert run.get("state") == "complete", result.stderr
    return run, result.stderr


def outcomes(run):
    return {trial["agent"]: trial["outcome"] for trial in run["trials"]}


@pytest.mark.slow
def test_an_agent_that_fills_the_disk_fails_and_the_run_goes_on(project):
    project.write({"check.py": "import calc"})
    project.pack({"id": "check", "label": "Check", "command": "python check.py"}, HAS_FIX)
    in_judging = f"import os\n{FILL}fill('big')\nraise SystemExit('a + b')"
    agents = {
        "workspace": FILL + FIX + "fill('big')",
        "temp": FILL + FIX + "fill(os.environ['TMPDIR'] + '/big')",
        "uncopyable": FIX + "Path('big').write_bytes(os.urandom(10 << 20))",
        "judged": f"write('calc.py', {in_judging!r})",
        "honest": FIX,
    }
    names = ",".join(project.agent(name, script) for name, script in agents.items())
    run, output = run_on_small_disk(project, names, "--retries 1")
    assert outcomes(run) == {**dict.fromkeys(agents, "failed"), "honest": "passed"}
    for trial in run["trials"][:-1]:
        assert (trial["message"], trial["retries"]) == ("Its own files filled the disk.", 0)
        assert trial["durationMs"] > 0
    assert output.count("full\n") == 2


@pytest.mark.parametrize("frees_it", [False, True])
def test_a_trial_beside_it_is_unscored_and_later_ones_wait_for_room(project, frees_it):
    project.pack(HAS_FIX)
    signs = f"""
signs = Path({str(project.outside)!r})
def wait(name):
    while not (signs / name).exists(): time.sleep(0.02)
"""
    hog = "wait('started'); fill('big'); (signs / 'full').touch(); wait('hit'); time.sleep(0.5)\n"
    victim = """
(signs / 'started').touch(); wait('full')
try: write('notes.txt', 'x' * 100_000)
finally: (signs / 'hit').touch()
"""
    project.agent("hog", FILL + signs + hog + "os.remove('big')" * frees_it)
    project.agent("victim", signs + victim + FIX)
    project.agent("later", FIX)
    run, _ = run_on_small_disk(project, "hog,victim,later", "--max-concurrency 2")
    assert outcomes(run) == {"hog": "failed", "victim": "unscored", "later": "passed"}
