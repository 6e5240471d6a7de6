"""A run is concluded by the design that it stores."""

import json

import pytest

from arena_ls.results import design as rules
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN
from arena_ls.results.store.runs import RUN_FILE
from arena_ls.runner.comparison import planning
from tests.support.samples import report_runs
from tests.support.samples.runs import repeats, run, store

STRICT = FIRST_RELEASE_DESIGN.model_copy(update={"level": 0.001})


def clear_gap(folder, **fields):
    return store(folder, run(*repeats("a", 5, 5), *repeats("b", 0, 5), **fields))


def rewrite(stored, change):
    record = json.loads((stored.folder / RUN_FILE).read_bytes())
    change(record)
    (stored.folder / RUN_FILE).write_text(json.dumps(record))


def winner(record):
    return (record.statistics or record.tasks[0]).winner


@pytest.mark.parametrize("has_design", [True, False])
def test_a_new_default_leaves_a_stored_runs_winner_alone(tmp_path, monkeypatch, has_design):
    stored = clear_gap(tmp_path)
    if not has_design:
        rewrite(stored, lambda record: record.pop("design"))
    for module in (rules, planning):
        monkeypatch.setattr(module, "default_design", lambda: STRICT)
    old = stored.load()
    assert winner(old) == "a"
    new = planning.new_run(tmp_path, old.settings, old.tasks, old.variants)
    again = store(tmp_path, new.model_copy(update={"trials": old.trials})).load()
    assert (again.design.level, again.tasks[0].statistics.level) == (0.001, 0.001)
    assert winner(again) is None


@pytest.mark.parametrize("make", [clear_gap, report_runs.suite])
def test_the_stored_level_and_tests_decide(tmp_path, monkeypatch, make):
    stored = make(tmp_path)
    assert winner(stored.load())
    rewrite(stored, lambda record: record["design"].update(level=0.001))
    assert winner(stored.load()) is None
    for tests in (rules.TASK_TESTS, rules.SUITE_TESTS):
        monkeypatch.setitem(tests, "eager", lambda *counts: 0.0)
    rewrite(stored, lambda record: record["design"].update(taskTest="eager", suiteTest="eager"))
    assert winner(stored.load())


@pytest.mark.parametrize("make", [clear_gap, report_runs.suite])
@pytest.mark.parametrize(
    "key", ["plan", "stoppingRule", "taskTest", "suiteTest", "correction", "later"]
)
def test_an_unknown_design_opens_with_its_scores_and_says_why_nobody_wins(tmp_path, make, key):
    stored = make(tmp_path)
    scores = [trial.score for trial in stored.load().trials]
    rewrite(stored, lambda record: record["design"].update({key: "later"}))
    record = stored.load()
    statistics = record.statistics or record.tasks[0].statistics
    assert (winner(record), statistics.finding, statistics.contrasts) == (
        None,
        "unknown-design",
        [],
    )
    assert not any(task.winner for task in record.tasks)
    assert "later, which this version of arena-ls does not know" in statistics.sentence
    assert ([trial.score for trial in record.trials], record.damaged) == (scores, [])
    assert record.model_dump()["design"][key] == "later"
