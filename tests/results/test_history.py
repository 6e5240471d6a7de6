import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from itertools import count

import pytest

from arena_ls.results.history import index as history_index
from arena_ls.results.history.index import index_path
from arena_ls.results.history.summary import load_history
from arena_ls.results.store.runs import PLAN_FILE, RUN_FILE, TRIAL_FILE, StoredRun
from arena_ls.results.store.writer import save_run, save_trial
from arena_ls.results.usage import Cost
from tests.support.samples.runs import START, judge, repeats, run, store, task, trial, variant


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def add(folder):
    """Stores one more run, a day after the last."""
    days = count(1)

    def add(*trials, **fields):
        day = next(days)
        when = START + timedelta(days=day)
        if "rejudge_of" not in fields:
            trials = [one.model_copy(update={"started_at": when}) for one in trials]
        return store(folder, run(*trials, run_id=f"run-{day}", created_at=when, **fields))

    return add


def sizes(folder):
    return [(row.agent, row.successes, row.sample_size) for row in load_history(folder).rows]


def test_runs_of_an_agent_that_is_not_known_are_never_added_up(add, folder):
    unknown = [variant(unpinned=["docker"])]
    work = trial()
    add(work, variants=unknown)
    add(trial(verdict="failed"), variants=unknown)
    same_work = work.model_copy(update={"started_at": START + timedelta(days=1)})
    add(same_work, variants=unknown, rejudge_of="run-1")
    assert sizes(folder) == [("a", 1, 1), ("a", 0, 1)]
    assert ("identity-unknown", "a") in [(c.code, c.agent) for c in load_history(folder).caveats]


def test_runs_that_recorded_no_code_keep_their_row_and_say_what_it_may_hide(add, folder):
    add(trial(), variants=[variant(code=None)])
    add(trial(), variants=[variant()])
    add(trial(), variants=[variant(code={"helper.py": "1"})])
    assert sizes(folder) == [("a", 2, 2), ("a", 1, 1)]
    assert "identity-unknown" in [caveat.code for caveat in load_history(folder).caveats]


def test_a_row_sums_up_the_same_experiment_over_runs(add, folder):
    add(trial(duration_ms=1000, usd=1), trial("b", "failed"))
    add(trial(verdict="failed", duration_ms=3000, usd=2), trial("b"))
    add(trial(retries=1, duration_ms=8000, cost=Cost(usd=90, quality="estimated")))
    add(trial(ending="outage", duration_ms=1), trial("b"), trial(ending="cancelled"))
    row = next(row for row in load_history(folder, trends=True).rows if row.agent == "a")
    assert (row.sample_size, row.unscored, row.runs, row.contests) == (3, 1, 4, 2)
    assert (row.success_rate, row.first_pass_rate, row.win_rate) == (2 / 3, 1 / 3, 0.5)
    assert (row.average_score, row.median_duration_ms) == (70, 3000)
    assert (row.median_cost_usd, row.cost_quality) == (1.5, "known")
    assert [(point.run_id, point.success_rate) for point in row.trend] == [
        ("run-1", 1),
        ("run-2", 0),
        ("run-3", 1),
        ("run-4", None),
    ]


@pytest.mark.parametrize(
    ("trials", "fields", "rates"),
    [
        ([trial()], {}, {None}),
        ([trial(), trial("b")], {}, {0}),
        ([trial(duration_ms=1000), trial("b", duration_ms=90_000)], {}, {0}),
        ([trial(ending="crashed"), trial("b", "failed")], {}, {0}),
        ([trial(), trial("b", "failed")], {"tasks": [task(baseline=[judge()])]}, {None}),
    ],
    ids=["alone", "level", "only quicker", "the best failure", "passes untouched"],
)
def test_what_is_no_win(add, folder, trials, fields, rates):
    add(*trials, **fields)
    assert {row.win_rate for row in load_history(folder).rows} == rates


def test_only_unscored_trials_give_no_figures(add, folder):
    add(trial(ending="login"))
    [row] = load_history(folder).rows
    assert (row.sample_size, row.unscored) == (0, 1)
    assert {row.success_rate, row.average_score, row.median_cost_usd, row.interval} == {None}


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("pack", {"tasks": [task(identity="new", pack_hash="new")]}),
        ("snapshot", {"tasks": [task(identity="new", snapshot_hash="new")]}),
        ("identity", {"tasks": [task(identity="new")]}),
        ("scoreMode", {"settings": {"score_mode": "balanced"}}),
        ("retries", {"settings": {"retries": 2}}),
        ("agentTimeoutMs", {"settings": {"agent_timeout_ms": 5}}),
        ("sandboxed", {"settings": {"sandboxed": False}}),
        ("instructions", {"variants": [variant(instructions={"AGENTS.md": "1"})]}),
        *(
            (name, {"variants": [variant(**{name: "new"})]})
            for name in ("adapter", "provider", "model", "version", "reasoning", "permissions")
        ),
    ],
)
def test_any_change_starts_a_row_that_names_it(add, folder, field, change):
    add(trial())
    add(trial(), **change)
    add(trial())
    old, new = sorted(load_history(folder).rows, key=lambda row: row.first_seen_at)
    assert (old.sample_size, old.changed) == (2, [])
    assert [change.field for change in new.changed] == [field]


def test_another_reported_model_starts_a_row_but_a_crash_that_named_none_does_not(add, folder):
    add(trial(model="one"))
    add(trial(ending="crashed"))
    add(trial(model="two"))
    assert sizes(folder) == [("a", 1, 1), ("a", 1, 2)]
    [change] = load_history(folder).rows[0].changed
    assert (change.field, change.before, change.after) == ("reportedModel", "one", "two")


def test_work_that_is_judged_again_counts_once_by_its_latest_verdict(add, folder):
    first = add(*repeats("a", 0, 2)).load()
    fixed = [one.model_copy(update={"judges": [judge()]}) for one in first.trials]
    middle = add(*fixed, rejudge_of=first.run_id)
    add(*fixed, rejudge_of=middle.folder.name)
    assert sizes(folder) == [("a", 2, 2)]
    shutil.rmtree(middle.folder)
    lost = [one.model_copy(update={"ending": "machine"}) for one in first.trials]
    add(*lost, rejudge_of=first.run_id)
    assert sizes(folder) == [("a", 2, 2)]


def test_a_copied_run_counts_once_and_a_deleted_one_not_at_all(add, folder):
    first, second = add(trial()), add(trial(verdict="failed"))
    shutil.copytree(first.folder, folder / "copy")
    (folder / "notes.txt").touch()
    (folder / "empty").mkdir()
    assert sizes(folder) == [("a", 1, 2)]
    shutil.rmtree(second.folder)
    assert sizes(folder) == [("a", 1, 1)]


def test_trials_are_noticed_while_a_run_goes_on_and_when_it_is_resumed(add, folder):
    stored = add(trial(), state="running", settings={"repeat": 3})
    assert sizes(folder) == [("a", 1, 1)]
    save_trial(stored, trial(repeat=2))
    assert sizes(folder) == [("a", 2, 2)]
    save_run(stored, stored.load().model_copy(update={"state": "cancelled"}))
    assert sizes(folder) == [("a", 2, 2)]
    save_trial(stored, trial(repeat=3, verdict="failed"))
    save_run(stored, stored.load().model_copy(update={"state": "complete"}))
    assert sizes(folder) == [("a", 2, 3)]


def test_a_damaged_run_is_named_and_what_is_left_of_it_counts(add, folder):
    add(trial())
    stored = add(trial(), trial())
    assert sizes(folder) == [("a", 3, 3)]
    plan = stored.load().model_copy(update={"trials": []})
    (stored.folder / RUN_FILE).write_bytes(b"{")
    assert sizes(folder) == [("a", 1, 1)]
    (stored.folder / PLAN_FILE).write_bytes(plan.model_dump_json().encode())
    assert sizes(folder) == [("a", 3, 3)]
    (stored.place_for("fix-it", "a", 2) / TRIAL_FILE).write_bytes(b"")
    assert sizes(folder) == [("a", 2, 2)]
    caveat = load_history(folder).caveats[0]
    assert caveat.code == "run-damaged"
    assert "run-2" in caveat.message


def test_an_unchanged_run_is_not_read_again_and_nothing_is_written_beside_it(
    add, folder, monkeypatch
):
    add(trial())
    files = sorted(folder.rglob("*"))
    first = load_history(folder)
    monkeypatch.delattr(StoredRun, "load")
    assert load_history(folder) == first
    assert sorted(folder.rglob("*")) == files


def execute(index, statement):
    with closing(sqlite3.connect(index)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    "harm",
    [
        lambda index: index.unlink(),
        lambda index: index.write_bytes(b"not a database" * 100),
        lambda index: index.write_bytes(index.read_bytes()[:5000]),
        lambda index: index.write_bytes(index.read_bytes().replace(b"100.0", b"999.0")),
        lambda index: execute(index, "ALTER TABLE runs DROP COLUMN stamp"),
    ],
    ids=["deleted", "overwritten", "cut short", "a flipped value", "another layout"],
)
def test_the_index_is_rebuilt_from_the_run_folders(add, folder, monkeypatch, harm):
    add(trial())
    first = load_history(folder)
    harm(index_path(folder))
    assert load_history(folder) == first
    monkeypatch.delattr(StoredRun, "load")
    assert load_history(folder) == first


def test_a_locked_or_unwritable_index_changes_no_answer(add, folder, monkeypatch):
    monkeypatch.setattr(history_index, "_WAIT_SECONDS", 0.01)
    add(trial())
    load_history(folder)
    add(trial())
    index = index_path(folder)
    with closing(sqlite3.connect(index)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert sizes(folder) == [("a", 2, 2)]
    shutil.rmtree(index.parent)
    index.parent.touch()
    assert sizes(folder) == [("a", 2, 2)]


def test_processes_that_build_the_index_at_once_agree(add, folder):
    for _ in range(30):
        add(trial())
    program = "from arena_ls.cli.main import main; main()"
    command = [sys.executable, "-c", program, "history", "--json", "--output", str(folder)]
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder) for _ in range(3)]
    answers = [json.loads(reader.communicate(timeout=120)[0]) for reader in readers]
    assert [answer["rows"][0]["sampleSize"] for answer in answers] == [30, 30, 30]
    promised = "task agent successRate firstPassRate averageScore winRate medianDurationMs"
    assert {*promised.split(), "medianCostUsd"} <= answers[0]["rows"][0].keys()
