"""Times `arena history` over 50 trials and over 5,000, and prints a Markdown table.

docs/internals/benchmarks.md describes the method.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.samples import runs

SIZES = (50, 5000)
TASKS = 5
# The repeats in a run, and whether a task keeps its snapshot. If not, every run adds rows.
SHAPES = {
    "10 trials each": (5, True),
    "2 trials each": (1, True),
    "10 trials each, on a new snapshot": (5, False),
}
TARGET = 2
ARENA = [sys.executable, "-c", "from arena_ls.cli.main import main; main()"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    print("| Runs | Output | 50 trials | 5,000 trials | Ratio | Building the index |")
    print("|---|---|---|---|---|---|")
    worst = 0
    for shape, (repeat, pinned) in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            folders = [make_runs(Path(scratch, str(size)), size, repeat, pinned) for size in SIZES]
            cold = [build_index(*pair) for pair in zip(folders, SIZES, strict=True)]
            for output, flags in (("table", []), ("JSON", ["--json"])):
                # The sizes take turns, so that a busy moment slows both.
                times = [[history(folder, *flags)[0] for folder in folders] for _ in range(rounds)]
                few, many = map(statistics.median, zip(*times, strict=True))
                worst = max(worst, many / few)
                figures = f"{few * 1000:.0f} ms | {many * 1000:.0f} ms | {many / few:.2f}"
                print(f"| {shape} | {output} | {figures} | {cold[1]:.1f} s |", flush=True)
    if worst > TARGET:
        sys.exit(f"Over the target ratio of {TARGET}.")


def make_runs(folder, trials, repeat, pinned):
    """Runs of two variants on one of five tasks, each trial with the results of 20 tests."""
    dice = random.Random(1)
    for number in range(trials // (2 * repeat)):
        when = runs.START + timedelta(hours=number)
        name = f"task-{number % TASKS}"
        own = [make_trial(dice, agent, name, when) for agent in "ab" for _ in range(repeat)]
        snapshot = {} if pinned else {"identity": str(number), "snapshot_hash": str(number)}
        tasks = [runs.task(name, **snapshot)]
        runs.store(folder, runs.run(*own, tasks=tasks, run_id=f"{number:05}", created_at=when))
    return folder


def make_trial(dice, agent, task, when):
    verdict = dice.choice(["passed", "failed"])
    tests = {f"tests/test_app.py::test_{number}": verdict for number in range(20)}
    return runs.trial(
        agent,
        task=task,
        started_at=when,
        judges=[runs.judge("check", verdict, tests=tests)],
        duration_ms=dice.randrange(20_000, 300_000),
        usd=dice.uniform(0.05, 2),
    )


def build_index(folder, trials):
    seconds, output = history(folder, "--json")
    counted = sum(row["sampleSize"] for row in json.loads(output)["rows"])
    if counted != trials:
        sys.exit(f"History counted {counted} of {trials} trials.")
    return seconds


def history(folder, *flags):
    environment = os.environ | {"ARENA_HOME": str(folder.parent / "home")}
    command = [*ARENA, "history", "--output", str(folder), *flags]
    started = time.perf_counter()
    output = subprocess.check_output(command, cwd=folder, env=environment)
    return time.perf_counter() - started, output


if __name__ == "__main__":
    main()
