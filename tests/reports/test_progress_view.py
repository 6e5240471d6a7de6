"""What a run shows while it goes on, and whether it is offered more trials."""

import pytest

from arena_ls.reports.view.run import RunView
from arena_ls.results.design import default_design, until_decided
from tests.support.samples.runs import repeats, run, trial

IN_ROUNDS = until_decided(default_design())


def labels(*trials, **fields):
    view = RunView(run(*trials, state="running", settings={"repeat": 10}, **fields))
    return [figure.label for figure in view.live_figures]


def test_only_a_run_in_rounds_shows_evidence_before_its_end():
    trials = [*repeats("a", 2, 2, usd=0.5), *repeats("b", 0, 2, usd=0.25)]
    assert labels(*trials, design=IN_ROUNDS) == ["Evidence 2.6 of the 40 needed", "$1.50 spent"]
    assert labels(*trials) == ["$1.50 spent"]
    assert RunView(run(*trials, design=IN_ROUNDS)).live_figures == []


def test_an_unknown_cost_is_never_shown_as_nothing():
    assert labels(trial("a"), trial("b")) == ["Cost unknown"]
    assert labels(trial("a", usd=2), trial("b")) == ["At least $2.00 spent"]


@pytest.mark.parametrize(
    ("won", "of", "fields", "offer"),
    [
        ((2, 0), 2, {}, (7, True, True)),
        ((2, 2), 2, {}, (4, True, True)),
        ((8, 0), 8, {}, (16, False, False)),
        ((2,), 2, {}, (4, False, False)),
        ((8, 0), 8, {"design": IN_ROUNDS}, None),
        ((2, 0), 2, {"state": "cancelled"}, None),
        ((2, 0), 2, {"rejudge_of": "earlier"}, None),
    ],
)
def test_extending_is_advised_only_where_trials_are_wanting(won, of, fields, offer):
    trials = [each for n, wins in enumerate(won) for each in repeats(f"agent-{n}", wins, of)]
    found = RunView(run(*trials, **fields)).extension
    assert (found and (found.repeat, found.until_decided, found.is_advised)) == offer


def test_a_pack_of_a_decided_suite_gives_the_suites_decision():
    trials = [
        each
        for task in ("one", "two", "three", "four")
        for each in (*repeats("a", 2, 2, task=task), *repeats("b", 0, 2, task=task))
    ]
    task = RunView(run(*trials, design=IN_ROUNDS)).tasks[0]
    assert task.ranking_line.endswith("over 4 tasks, a is better")
