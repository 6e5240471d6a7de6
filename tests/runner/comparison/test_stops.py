"""A variant that its provider stops, and the way on from there."""

import json
from collections import Counter

import pytest

from arena_ls.errors import ArenaError
from arena_ls.reports.view.run import RunView
from arena_ls.results.store.runs import list_runs
from arena_ls.runner.comparison.rounds import trials_ahead
from arena_ls.runner.events import Notice
from tests.support.repositories import arena
from tests.support.samples.experiments import Experiment
from tests.support.samples.projects import FIX, HAS_FIX
from tests.support.simulation import FIXED, SEQUENTIAL, against


def unless(stopped, *, after=0, winners="a"):
    """The named variant's credit runs out after that many trials on a task."""

    def result(agent, task, nth):
        if agent == stopped and nth > after:
            return "billing"
        return "passed" if agent in winners else "failed"

    return result


def calls(test):
    return Counter(agent for agent, _ in test.calls.elements())


def test_a_lasting_error_stops_one_variant_and_resuming_runs_just_what_it_lacks(tmp_path):
    test = Experiment(tmp_path, FIXED, "ab", 2, unless("b", after=1), repeat=5)
    assert (test.run.state, calls(test)) == ("interrupted", {"a": 10, "b": 2})
    assert (test.run.decision.choice, test.run.decision.obstacle) == (None, "unscored")
    view = RunView(test.run)
    assert view.stops == [
        "b was stopped, with 8 trials not run. No credit. Add credit, or raise the spending "
        "limit with the provider. Then resume the run."
    ]
    assert (view.stops[0] in view.notice, view.kept_trials) == (True, 0)
    assert len(trials_ahead(test.run)) == 9

    assert (len(test.go_on().trials), calls(test)) == (12, {"a": 10, "b": 3})

    test.result = unless(None)
    run = test.go_on()
    assert (run.state, calls(test), RunView(run).stops) == ("complete", {"a": 10, "b": 12}, [])
    assert (run.decision.choice, run.decision.level) == ("a", 0.05)


def test_trials_side_by_side_stop_once_those_under_way_have_ended(tmp_path):
    test = Experiment(tmp_path, FIXED, "ab", 1, unless("b"), repeat=20, max_concurrency=4)
    assert calls(test)["a"] == 20
    assert calls(test)["b"] <= 4
    assert len(test.told(Notice)) == 1
    test.result = unless(None)
    assert Counter(trial.outcome for trial in test.go_on().trials) == {"passed": 20, "failed": 20}


@pytest.mark.parametrize("ending", ["rate-limit", "outage"])
def test_a_passing_error_stops_nothing(tmp_path, ending):
    test = Experiment(tmp_path, FIXED, "ab", 1, lambda *_: ending, repeat=3)
    assert (test.run.state, test.calls.total(), RunView(test.run).stops) == ("complete", 6, [])


def test_a_refused_last_trial_leaves_the_run_complete_and_is_still_picked_up(tmp_path):
    script = {("a", 1): "outage", ("b", 1): "rate-limit", ("b", 2): "billing"}

    def result(agent, task, nth):
        return script.get((agent, nth), "passed")

    test = Experiment(tmp_path, FIXED, "ba", 1, result, repeat=2)
    view = RunView(test.run)
    assert (test.run.state, view.kept_trials, "resume" in view.actions) == ("complete", 1, True)
    test.go_on()
    assert calls(test) == {"a": 2, "b": 4}


@pytest.mark.parametrize(
    ("design", "agents"),
    [
        (SEQUENTIAL, "abc"),
        (against(FIXED, "a"), "ab"),
        (against(FIXED, "b"), "abc"),
        (against(SEQUENTIAL, "b"), "abc"),
    ],
)
def test_the_others_stop_too_where_nothing_can_be_decided_without_it(tmp_path, design, agents):
    test = Experiment(tmp_path, design, agents, 5, unless("b"), repeat=3)
    assert (test.run.state, test.calls.total(), test.run.decision.choice) == (
        "interrupted",
        2,
        None,
    )
    assert "the others stop too" in test.told(Notice)[0].message
    test.go_on()
    assert calls(test) == {"a": 1, "b": 2}
    test.result = unless(None)
    assert (test.go_on().state, test.run.decision.choice) == ("complete", "a")


@pytest.mark.parametrize("design", [FIXED, SEQUENTIAL])
def test_another_rival_can_still_beat_the_baseline_but_not_lose_for_both(tmp_path, design):
    won = Experiment(tmp_path / "won", against(design, "c"), "abc", 5, unless("b"), repeat=3)
    assert (won.run.state, won.run.decision.choice, calls(won)["b"]) == ("interrupted", "a", 1)
    won.result = unless(None)
    assert (won.go_on().state, won.run.decision.choice) == ("complete", "a")

    lost = Experiment(
        tmp_path / "lost", against(design, "c"), "abc", 5, unless("b", winners="c"), repeat=3
    )
    assert (lost.run.state, lost.run.decision.choice) == ("interrupted", None)
    assert calls(lost)["c"] == (15 if design is FIXED else 10)


def test_a_gap_that_the_withheld_trials_could_not_close_is_decided(tmp_path):
    test = Experiment(tmp_path, FIXED, "ab", 1, unless("b", after=8))
    assert (calls(test)["b"], test.run.decision.choice, test.run.decision.unscored) == (9, "a", 2)


@pytest.mark.parametrize("baseline", ["noop", "gone"])
def test_a_baseline_with_nothing_to_measure_is_refused_before_any_trial(project, baseline):
    project.pack({**HAS_FIX, "critical": True})
    project.config.write_text('[agents.gone]\nadapter = "command"\ncommand = ["no-such-agent"]\n')
    with pytest.raises(ArenaError, match="while gone cannot run"):
        project.run("noop", "gone", baseline=baseline)
    assert list_runs(project.root / ".arena" / "runs") == []


def test_a_missing_rival_among_several_leaves_the_others_their_run(project):
    project.pack({**HAS_FIX, "critical": True})
    project.config.write_text('[agents.gone]\nadapter = "command"\ncommand = ["no-such-agent"]\n')
    run = project.run("noop", "gone", project.agent("good", FIX), baseline="noop").load()
    assert [trial.outcome for trial in run.trials] == ["failed", "unscored", "passed"]


@pytest.mark.slow
def test_from_no_credit_to_a_finished_run_on_the_command_line(project):
    project.pack({**HAS_FIX, "critical": True})
    credit = project.outside / "credit"
    script = f"""
        if not os.path.exists({str(credit)!r}):
            write(os.environ["ARENA_USAGE_FILE"], '{{"providerError": "Out of credits"}}')
            sys.exit(1)
        {FIX}"""
    agents = f"{project.agent('poor', script)},noop"

    def run(*arguments):
        return arena("run", *arguments, *project.flags(), cwd=project.root)

    first = run("--task", project.pack_path, "--agents", agents, "--repeat", "3")
    report = " ".join(first.stdout.split())
    assert first.returncode == 2, first.stderr
    assert "poor was stopped, with 2 trials not run." in report
    assert "To go on: arena run --resume" in report
    plan = json.loads(run("--resume", "latest", "--dry-run", "--json").stdout)
    assert [each["agent"] for each in plan["plannedTrials"]] == ["poor"] * 3
    credit.touch()
    done = json.loads(run("--resume", "latest", "--json").stdout)
    assert Counter(trial["outcome"] for trial in done["trials"]) == {"passed": 3, "failed": 3}
