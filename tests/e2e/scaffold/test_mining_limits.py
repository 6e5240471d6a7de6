"""What ends `arena mine --build` early: a signal, or the cost limit."""

import json
import signal
import subprocess
import sys

import pytest

from arena_ls.pack.load import load_pack
from tests.support.repositories import BIN, arena_environment, arena_json, write
from tests.support.samples.counter import quick_and_endless, step


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_what_is_proven_and_the_summary_is_printed(tmp_path, number):
    quick, _ = quick_and_endless(tmp_path)
    with subprocess.Popen(
        [BIN / "arena", "mine", "--build", "2", "--max-concurrency", "2"],
        cwd=tmp_path,
        env=arena_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert any(line.startswith("[1/2]") for line in process.stderr)
        process.send_signal(number)
        output, errors = process.communicate(timeout=60)
    [pack] = (tmp_path / "taskpacks").iterdir()
    assert load_pack(pack).pack.reference_solution.commit == quick
    assert "2 candidates, 1 tried, 1 proven" in output
    assert output.split()[-2:] == ["--build", "1."]
    assert (process.returncode, "Traceback" in errors) == (2, False)
    assert not (tmp_path / ".arena" / "refusals").exists()


def test_an_unknown_cost_reaches_the_limit_and_new_help_reopens_a_refusal(tmp_path):
    for value in (1, 2, 3):
        step(tmp_path, value, 10 * value, "Fix the count")
    assert len(arena_json("mine", "--build", 2, cwd=tmp_path)["tried"]) == 2
    command = json.dumps([sys.executable, "silent.py"])
    settings = f'[agents.silent]\nadapter = "command"\ncommand = {command}\n'
    write(tmp_path, {"silent.py": "", "arena.toml": settings})
    flags = ("--build", 1, "--assist", "silent", "--max-cost", 5)
    mined = arena_json("mine", *flags, cwd=tmp_path)
    assert (len(mined["tried"]), mined["ending"]) == (1, "cost-limit")
    assert mined["assist"] == {"questions": 1, "costUsd": None}
