import pytest

from arena_ls.results.scoring import outcomes
from arena_ls.results.scoring.outcomes import outcome_of, passes_untouched
from tests.support.samples.runs import judge

RED = [judge("one", "failed"), judge("two", "failed")]


def policy(verdict):
    return judge("agentarena-change-policy", verdict, type="change-policy")


def optional(verdict):
    return judge("style", verdict, critical=False)


def suite(verdict, **tests):
    return judge("tests", verdict, tests=tests)


@pytest.mark.parametrize(
    ("judges", "outcome"),
    [
        ([judge("one"), judge("two")], "passed"),
        ([judge("one"), optional("failed")], "partial"),
        ([judge("one"), optional("error")], "passed"),
        ([judge("one"), judge("two", "skipped")], "passed"),
        ([judge("one"), judge("two", "failed")], "critical-failed"),
        (RED, "failed"),
        ([judge("one"), judge("two", "error")], "unscored"),
        ([judge("one", "failed"), judge("two", "error")], "failed"),
        ([judge("one", "skipped"), optional("error")], "unscored"),
        ([policy("passed"), judge("one", "skipped")], "unscored"),
        ([policy("failed"), judge("one", "skipped")], "failed"),
        ([policy("failed"), judge("one")], "critical-failed"),
        ([], "unscored"),
    ],
)
def test_a_finished_agent_gets_its_outcome_from_the_judges(judges, outcome):
    assert outcome_of("finished", judges, RED) == outcome


@pytest.mark.parametrize(
    ("endings", "outcome"),
    [
        (["crashed", "timed-out", "out-of-turns"], "failed"),
        (["preflight", "login", "rate-limit", "outage", "machine"], "unscored"),
        (["cancelled"], "cancelled"),
    ],
)
def test_another_ending_decides_whatever_the_judges_say(endings, outcome):
    assert {outcome_of(ending, [judge("one")], RED) for ending in endings} == {outcome}


def test_satisfying_the_change_policy_is_no_fix():
    assert outcome_of("finished", [policy("passed"), *RED], [policy("failed"), *RED]) == "failed"


def test_a_judge_that_was_always_green_or_skipped_is_no_fix():
    baseline = [judge("guard"), judge("budget", "skipped"), *RED]
    assert outcome_of("finished", [judge("guard"), judge("budget"), *RED], baseline) == "failed"


def test_one_fixed_test_is_progress():
    before = suite("failed", a="failed", b="failed", c="passed")
    after = suite("failed", a="passed", b="failed", c="passed")
    assert outcome_of("finished", [after], [before]) == "critical-failed"
    assert outcome_of("finished", [before], [before]) == "failed"


@pytest.mark.parametrize(
    ("before", "after", "tally"),
    [
        pytest.param(
            {"a": "failed", "b": "failed", "old": "passed"},
            {"a": "passed", "b": "failed", "old": "passed"},
            (1, 2),
            id="tests that always passed earn nothing",
        ),
        pytest.param(
            {"a": "failed", "old": "passed"},
            {"a": "passed", "old": "failed"},
            (1, 2),
            id="a regression counts against",
        ),
        pytest.param(
            {"a": "failed", "b": "failed"},
            {"a": "skipped"},
            (0, 2),
            id="skipping or deleting fixes nothing",
        ),
        pytest.param(
            {"a": "failed", "old": "passed"},
            {"a": "failed", "old": "passed", "padding": "passed"},
            (0, 1),
            id="new tests are no padding",
        ),
        pytest.param(
            {"t/test_a.py": "failed"},
            {"t/test_a.py::x": "passed", "t/test_a.py::y": "failed", "t/test_b.py::z": "passed"},
            (1, 2),
            id="a file that did not load stands for its own tests",
        ),
        pytest.param(
            {"t/a.py::x": "failed", "t/a.py::y": "passed"},
            {"t/a.py": "failed"},
            (0, 3),
            id="breaking the import loses every test",
        ),
        pytest.param(
            {"t/a.py": "failed"},
            {"t/a.py": "failed", "t/a.py::x": "passed", "t/a.py::y": "failed"},
            (1, 2),
            id="even where the judge still lists the file",
        ),
        pytest.param(
            {"a.js::adds": "failed"},
            {"a.js::adds": "failed", "a.js::adds nothing": "passed"},
            (0, 1),
            id="a similar name is another test",
        ),
        pytest.param(None, {"a": "passed", "b": "failed"}, (1, 2), id="nothing ran before"),
        pytest.param({"a": "failed"}, None, (0, 1), id="no report now"),
        pytest.param(None, None, (0, 1), id="no report ever"),
        pytest.param({"a": "failed"}, {"a": "passed"}, (1, 2), id="a failed judge is never whole"),
    ],
)
def test_the_tests_at_stake(before, after, tally):
    found = outcomes.tests_at_stake(
        judge("tests", "failed", tests=after), judge("tests", "failed", tests=before)
    )
    assert (found.passed, found.total) == tally


def test_passing_untouched_looks_only_at_the_packs_critical_judges():
    assert passes_untouched([policy("failed"), judge(), optional("failed")])
    assert passes_untouched([judge(), judge("budget", "skipped")])
    assert not passes_untouched([judge(), *RED])
    assert not passes_untouched([])
