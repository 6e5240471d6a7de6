"""Runs in rounds, extensions and forecasts. Most trials here are scripted in this process."""

import json
from collections import Counter

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.results import design as rules
from arena_ls.results.store.runs import RUN_FILE
from arena_ls.results.wording import trials_done
from arena_ls.runner.comparison.compare import check_request, preview
from arena_ls.runner.events import Notice, RoundEnded
from arena_ls.runner.request import Comparison, Extension
from arena_ls.runner.stored.extending import continued
from tests.support.repositories import arena
from tests.support.samples import runs
from tests.support.samples.experiments import Experiment
from tests.support.samples.projects import FIX, HAS_FIX
from tests.support.simulation import FIXED, SEQUENTIAL, against


def only_a(agent, task, nth):
    return "passed" if agent == "a" else "failed"


def everyone(agent, task, nth):
    return "passed"


@pytest.mark.parametrize("at_once", [1, 4])
def test_it_stops_at_the_decision(tmp_path, at_once):
    test = Experiment(tmp_path, SEQUENTIAL, "ab", 5, only_a, max_concurrency=at_once)
    assert (test.run.state, test.run.decision.choice, test.calls.total()) == ("complete", "a", 20)
    assert trials_done(test.run) == "20 of 20 trials done"
    first, second = test.told(RoundEnded)
    assert (first.spent_usd, first.planned_trials, second.planned_trials) == (10, 100, 20)
    assert first.message == (
        "Round 1 of 10: evidence that a is better than b: 13 of the 40 needed; $10.00 spent"
    )
    assert test.go_on(Extension(20)).settings.repeat == 10
    assert test.calls.total() == 20


def test_a_beaten_variant_is_dropped_and_the_rest_go_on_to_the_limit(tmp_path):
    test = Experiment(
        tmp_path, SEQUENTIAL, "abc", 5, lambda agent, *_: "failed" if agent == "c" else "passed"
    )
    assert Counter(trial.agent for trial in test.run.trials) == {"a": 50, "b": 50, "c": 10}
    assert [(each.agent, each.round) for each in test.run.decision.dropped] == [("c", 2)]
    assert (test.run.state, test.run.decision.finding) == ("complete", "undecided")
    extended = test.go_on(Extension(11))
    assert (test.calls.total(), extended.decision.level) == (120, 0.05)


def test_resuming_after_the_cost_limit_is_no_second_look(tmp_path):
    test = Experiment(tmp_path, SEQUENTIAL, "ab", 5, only_a, max_cost_usd=17)
    assert (test.run.state, test.run.decision.rounds, test.run.decision.choice) == (
        "cost-limit",
        1,
        None,
    )
    decision = test.go_on(max_cost_usd=100).decision
    assert (decision.choice, decision.level, test.calls.total()) == ("a", 0.05, 20)


def test_a_lost_trial_is_redone_and_its_cost_still_counts(tmp_path):
    def result(agent, task, nth):
        return "outage" if (agent, nth) == ("b", 1) else only_a(agent, task, nth)

    test = Experiment(tmp_path, SEQUENTIAL, "ab", 5, result)
    assert (test.run.decision.choice, test.run.decision.unscored, len(test.run.trials)) == (
        "a",
        0,
        20,
    )
    assert test.told(RoundEnded)[-1].spent_usd == 25


def test_a_variant_that_cannot_be_scored_stops_the_run_and_is_redone_first(tmp_path):
    test = Experiment(
        tmp_path, SEQUENTIAL, "ab", 5, lambda a, *_: "login" if a == "b" else "passed"
    )
    assert (test.run.state, test.run.decision.obstacle) == ("interrupted", "unscored")
    assert "No trial of b could be scored" in test.told(Notice)[0].message
    test.go_on()
    assert test.calls["a", "t0"] == 1
    test.result = only_a
    assert (test.go_on().decision.choice, len(test.run.trials)) == ("a", 20)


def test_extending_a_fixed_size_pays_for_what_is_new_and_is_a_second_look(tmp_path):
    test = Experiment(tmp_path, FIXED, "ab", 1, only_a, repeat=2)
    assert test.run.decision.choice is None
    run = test.go_on(Extension(8))
    assert (test.calls.total(), run.decision.choice, run.tasks[0].winner) == (16, "a", None)
    assert "a second look, so the level is 10%" in run.decision.sentence
    assert test.go_on(Extension(9)).decision.level == 0.1
    (test.stored.folder / RUN_FILE).write_text("damaged")
    assert test.stored.load().design == run.design
    assert rules.afresh(run.design) == FIXED


def test_a_fixed_size_can_be_extended_until_decided(tmp_path):
    test = Experiment(tmp_path, against(FIXED, "a", 0.2), "ab", 5, everyone, repeat=1)
    decision = test.go_on(Extension(10, until_decided=True)).decision
    assert (decision.finding, decision.level, test.calls.total()) == ("as-good", 0.1, 40)


def test_a_higher_cost_limit_is_a_second_look_and_only_at_the_planned_size(tmp_path):
    test = Experiment(tmp_path, FIXED, "ab", 1, only_a, max_cost_usd=4)
    assert test.go_on().design == FIXED
    run = test.go_on(max_cost_usd=12)
    assert (run.state, run.tasks[0].winner, run.decision.choice) == ("cost-limit", None, None)
    run = test.go_on(max_cost_usd=50)
    assert (run.tasks[0].winner, run.decision.choice, run.decision.level) == ("a", "a", 0.1)
    assert "the level that holds is 10%" in run.tasks[0].statistics.sentence


@pytest.mark.parametrize(
    ("change", "repeat", "message"),
    [
        ({}, 2, "already has 2 repeats"),
        ({"state": "cancelled"}, 3, "Only a finished run"),
        ({"rejudge_of": "earlier"}, 3, "only judges"),
    ],
)
def test_an_extension_that_cannot_be(tmp_path, change, repeat, message):
    record = runs.run(*runs.repeats("a", 2, 2), *runs.repeats("b", 0, 2), **change)
    with pytest.raises(ArenaError, match=message):
        continued(runs.store(tmp_path, record), record, {}, Extension(repeat))


def test_an_extension_needs_room_under_the_cost_limit(tmp_path):
    test = Experiment(tmp_path, FIXED, "ab", 1, only_a, repeat=2, max_cost_usd=4)
    with pytest.raises(ArenaError, match="--max-cost"):
        test.go_on(Extension(3))
    assert len(test.go_on(Extension(3), max_cost_usd=9).trials) == 6


def request(project, agents=("a", "b"), **fields):
    project.pack({**HAS_FIX, "critical": True})
    names = [project.agent(name, "") for name in agents]
    return Comparison([load_pack(project.pack_path)], names, project.options(), **fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"baseline": "c"}, "not among the agents"),
        ({"margin": 0.1}, "--baseline"),
        ({"baseline": "a", "margin": 10}, "0.1 is ten points"),
        ({"baseline": "a", "margin": float("nan")}, "above 0 and below 1"),
        ({"agents": ["a"], "until_decided": True}, "a alone"),
    ],
)
def test_a_question_that_cannot_be_asked(project, fields, message):
    with pytest.raises(ArenaError, match=message):
        check_request(request(project, **fields))


def test_the_forecast_comes_from_history_and_is_unknown_without(project):
    asked = request(project, repeat=3, max_concurrency=2, max_cost_usd=5)
    _, forecast = preview(asked)
    assert (forecast.trials, forecast.cost_usd, forecast.duration_ms) == (6, None, None)
    assert "can decide nothing" in forecast.warnings[0]
    assert "at least 4 repeats" in forecast.warnings[0]
    earlier = runs.run(
        runs.trial("a", task="task", usd=2),
        runs.trial("a", task="other", usd=50),
        runs.trial("b", task="other", usd=0.5),
    )
    runs.store(project.root / ".arena" / "runs", earlier)
    _, forecast = preview(asked)
    assert (forecast.cost_usd, forecast.duration_ms) == (7.5, 30_000)
    assert "cost limit of $5.00" in forecast.warnings[1]


def test_extending_a_rejudged_run_points_to_the_original(tmp_path):
    record = runs.run(runs.trial("a"), runs.trial("b"), rejudge_of="earlier")
    with pytest.raises(ArenaError, match="Extend earlier"):
        continued(runs.store(tmp_path, record), record, {}, Extension(5))


def test_the_forecast_warns_of_a_margin_out_of_reach(project):
    _, forecast = preview(request(project, until_decided=True, baseline="a", margin=0.1))
    assert (forecast.trials, len(forecast.warnings)) == (20, 1)
    assert "at least 39 repeats" in forecast.warnings[0]


@pytest.mark.slow
def test_real_agents_from_undecided_to_a_decision_with_its_exit_status(project):
    project.pack({**HAS_FIX, "critical": True})
    agents = f"{project.agent('good', FIX)},noop"

    def run(*arguments):
        return arena("run", *arguments, *project.flags("--json"), cwd=project.root)

    question = ("--until-decided", "--baseline", "noop", "--repeat", "2")
    first = run("--task", project.pack_path, "--agents", agents, *question)
    assert first.returncode == 3, first.stderr
    assert "Round 2 of 2: evidence that good is better than noop" in first.stderr
    refused = run("--extend", "latest", "--repeat", "9", "--margin", "0.5")
    assert (refused.returncode, "cannot change" in refused.stdout + refused.stderr) == (2, True)
    plan = json.loads(run("--extend", "latest", "--repeat", "9", "--dry-run").stdout)
    assert (plan["forecast"]["trials"], len(plan["plannedTrials"])) == (14, 14)
    second = run("--extend", "latest", "--repeat", "9")
    before, after = json.loads(first.stdout), json.loads(second.stdout)
    assert (second.returncode, after["decision"]["choice"], len(after["trials"])) == (0, "good", 14)
    assert after["trials"][0]["startedAt"] == before["trials"][0]["startedAt"]
