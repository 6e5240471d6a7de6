"""What an export's `test.sh` runs. It runs from the export's own copy, never from an install."""

import json
import os
import sys
import tempfile
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.integrations.harbor.work import edits_in
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.repository.task import Task
from arena_ls.results.records.evidence import Judgement, Record
from arena_ls.results.records.run import SUCCESSES, Outcome
from arena_ls.results.scoring.outcomes import SCORED, outcome_of, passes_untouched
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.comparison.baseline import Baseline, establish_baseline
from arena_ls.runner.comparison.feasibility import UnworkableJudgesError
from arena_ls.runner.events import Event, Notice, Observer, Stage
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import prepare_testbed
from arena_ls.system.files import remove_tree
from arena_ls.system.scratch import scratch_root
from arena_ls.text.legible import legible

SETTINGS_FILE = "verifier.json"
TASK_FOLDER = "task"


class VerifierSettings(Record):
    allow_eval: bool
    allow: list[str]
    not_work: list[str]
    """The pack's own files, which are there if a checkout of the repository is judged."""


def main(tests: Path, rewards: Path) -> int:
    """Judges the current directory. With no verdict there is no reward, and the status is 2."""
    tests, rewards = tests.resolve(), rewards.resolve()
    try:
        with tempfile.TemporaryDirectory() as home:
            # No baseline is taken from a cache, and nothing is left in one.
            os.environ["ARENA_HOME"] = home
            outcome, judgement = _judge(Path.cwd(), tests, rewards)
        # The code under test may have written a reward for itself, and Harbor prefers the JSON.
        for name in ("reward.txt", "reward.json"):
            remove_tree(rewards / name)
        record = {"outcome": outcome, **judgement.model_dump(mode="json")}
        write_atomically(rewards / "judgement.json", json.dumps(record, indent=2).encode())
        if outcome not in SCORED:
            raise ArenaError("The judges reached no verdict.")
        reward = int(outcome in SUCCESSES)
        write_atomically(rewards / "reward.txt", f"{reward}\n".encode())
    except (ArenaError, OSError) as error:
        cause = error.cause if isinstance(error, UnworkableJudgesError) else str(error)
        print(legible(cause), file=sys.stderr)
        return 2
    _print(f"Outcome: {outcome}. Reward: {reward}.")
    return 0


def _judge(work: Path, tests: Path, rewards: Path) -> tuple[Outcome, Judgement]:
    settings = VerifierSettings.model_validate_json((tests / SETTINGS_FILE).read_bytes())
    task = Task.open(tests / TASK_FOLDER)
    guards = Guards(
        CommandPolicy(allow_eval=settings.allow_eval, allow=frozenset(settings.allow)),
        choose_backend("auto"),
        hidden=(scratch_root(), task.folder, tests.parent / "solution"),
        user_checkout=work,
        uses_toolchain=False,
        starts_services=False,
    )
    ours = [
        path.relative_to(work).as_posix()
        for path in (tests.parent, rewards)
        if path.is_relative_to(work)
    ]
    observer = Observer(_print_event)
    with prepare_testbed(task, guards, observer) as testbed:
        edits = edits_in(work, testbed, [*settings.not_work, *ours])
        baseline = establish_baseline(testbed, observer)
        _print(f"Judging {work}")
        judgement = judge_edits(testbed, edits, baseline=baseline.judges)
    _report(judgement, baseline)
    return outcome_of("finished", judgement.judges, baseline.judges), judgement


def _report(judgement: Judgement, baseline: Baseline) -> None:
    for result in judgement.judges:
        _print(f"{result.verdict:>7}  {result.id}: {result.message}")
    if judgement.protected_edits:
        _print(f"Protected, so judged as they were: {', '.join(judgement.protected_edits)}")
    if passes_untouched(baseline.judges):
        _print("Caveat: the untouched snapshot passes the critical judges too.")
    if baseline.red_on_reference:
        _print(f"Caveat: even the reference fails {', '.join(baseline.red_on_reference)} here.")


def _print_event(event: Event) -> None:
    if isinstance(event, Stage | Notice):
        _print(event.message)


def _print(text: str) -> None:
    print(legible(text), flush=True)
