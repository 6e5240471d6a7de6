import random
from functools import cache
from itertools import combinations, product
from math import comb

import pytest
from scipy import stats

from arena_ls.results.records.design import FIRST_RELEASE_DESIGN
from arena_ls.results.statistics import binomial as statistics
from arena_ls.results.statistics.contrasts import task_statistics
from arena_ls.results.statistics.suite import suite_statistics
from tests.support.samples.runs import judge, repeats, run, task, trial, variant


def concluded(*trials, **fields):
    return run(*trials, **fields).tasks[0]


def test_the_wilson_interval_agrees_with_scipy():
    for trials in (1, 2, 5, 30):
        for successes in range(trials + 1):
            ours = statistics.wilson_interval(successes, trials)
            theirs = stats.binomtest(successes, trials).proportion_ci(method="wilson")
            assert (ours.low, ours.high) == pytest.approx(tuple(theirs))


@pytest.mark.parametrize(("first", "second"), [(1, 1), (5, 5), (3, 11), (12, 7)])
def test_fishers_test_agrees_with_scipy(first, second):
    for a, b in product(range(first + 1), range(second + 1)):
        theirs = stats.fisher_exact([[a, first - a], [b, second - b]]).pvalue
        assert statistics.fisher_exact(a, first, b, second) == pytest.approx(theirs)


def test_the_sign_test_agrees_with_scipy():
    assert statistics.sign_test(0, 0) == 1
    for won, lost in product(range(1, 12), range(8)):
        theirs = stats.binomtest(won, won + lost).pvalue
        assert statistics.sign_test(won, lost) == pytest.approx(theirs)


def test_holms_correction_steps_down():
    assert statistics.holm([0.01, 0.04, 0.03, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.9])


def test_pass_at_k_is_the_share_of_all_draws():
    results = [True, True, True, False, False, False, False]
    standing = concluded(*repeats("a", 3, 7)).statistics.standings[0]
    for k in range(1, 8):
        draws = list(combinations(results, k))
        assert standing.pass_at_k[k - 1] == pytest.approx(sum(map(any, draws)) / comb(7, k))
        assert standing.pass_all_k[k - 1] == pytest.approx(sum(map(all, draws)) / comb(7, k))


def test_spreads_cover_scored_trials_and_an_unknown_cost_is_no_zero():
    times = [1000, 2000, 6000]
    trials = [trial(duration_ms=ms, usd=1) for ms in times]
    standing = concluded(*trials, trial(ending="outage", duration_ms=1)).statistics.standings[0]
    spread = standing.duration_ms
    assert (spread.count, spread.low, spread.median, spread.high) == (3, 1000, 2000, 6000)
    assert spread.deviation == pytest.approx(stats.tstd(times))
    assert standing.cost_usd.mean == 1
    assert concluded(*trials, trial()).statistics.standings[0].cost_usd is None


def test_the_first_pass_rate_counts_successes_without_a_retry():
    trials = trial(), trial(retries=1), trial(verdict="failed"), trial(verdict="failed", retries=1)
    standing = concluded(*trials).statistics.standings[0]
    assert (standing.success_rate, standing.first_pass_rate) == (0.5, 0.25)


@pytest.mark.parametrize(
    ("counts", "winner", "sentence"),
    [
        ([(1, 1), (0, 1)], None, "a passed; b failed. No winner yet: a new run with about 3 more"),
        ([(3, 3), (0, 3)], None, "about 1 more trial each"),
        ([(4, 4), (0, 4)], "a", "a wins: the gap is unlikely to be chance (p = 0.029)."),
        ([(0, 3), (0, 3)], None, "a and b succeeded in 0 of 3 trials. No winner: nobody did"),
        ([(5, 5), (5, 5)], None, "No winner: a and b succeeded equally often."),
        ([(9, 9), (8, 9), (0, 9)], None, "a beats c. No winner yet"),
        ([(4, 4), (0, 4), (0, 4)], None, "about 1 more trial each"),
        ([(5, 5), (0, 5), (0, 5)], "a", "a wins"),
        ([(51, 100), (50, 100)], None, "would take over 500 more trials"),
        ([(9, 9)], None, "There is no rival"),
    ],
)
def test_a_winner_needs_evidence(counts, winner, sentence):
    trials = [t for name, count in zip("abc", counts, strict=False) for t in repeats(name, *count)]
    record = concluded(*trials)
    assert record.winner == winner
    assert sentence in record.statistics.sentence


def test_the_suggested_trials_do_settle_it():
    more = concluded(*repeats("a", 4, 5), *repeats("b", 1, 5)).statistics.more_trials
    size = 5 + more
    settled = concluded(
        *repeats("a", round(size * 0.8), size), *repeats("b", round(size / 5), size)
    )
    assert settled.winner == "a"


def test_the_ranking_goes_by_successes_then_outcome_then_score():
    partial = [judge(), judge("style", "failed", critical=False)]
    record = concluded(
        *repeats("often", 1, 2, duration_ms=200),
        *repeats("partly", 2, 2, judges=partial, duration_ms=200),
        *repeats("slow", 2, 2, duration_ms=90_000),
        *repeats("quick", 2, 2, duration_ms=200),
    )
    assert record.ranking == ["quick", "slow", "partly", "often"]


def test_an_unscored_trial_costs_a_variant_nothing():
    record = concluded(
        *repeats("b", 3, 4), *repeats("a", 2, 2), *repeats("a", 0, 2, ending="login")
    )
    assert record.ranking == ["a", "b"]


def test_a_variant_without_a_scored_trial_is_unranked_and_unbeaten():
    record = concluded(
        trial("absent", ending="preflight", judges=[]),
        *repeats("a", 6, 6),
        *repeats("b", 0, 6),
        variants=[variant(name) for name in ("absent", "unstarted", "a", "b")],
    )
    assert record.ranking == ["a", "b", "absent", "unstarted"]
    assert [standing.rank for standing in record.statistics.standings] == [1, 2, None, None]
    assert record.winner is None
    assert "a beats b" in record.statistics.sentence


def suite(*results, count=1, **fields):
    """Each result is one task's successes for the variants a, b and so on."""
    trials = [
        one
        for number, successes in enumerate(results)
        for name, won in zip("abc", successes, strict=False)
        for one in repeats(name, won, count, task=f"task-{number}")
    ]
    return run(*trials, **fields).statistics


def test_repeats_of_two_tasks_are_not_many_tasks():
    statistics = suite((20, 0), (20, 0), count=20)
    assert (statistics.winner, statistics.more_tasks) == (None, 4)


def test_six_tasks_won_and_none_lost_make_a_winner():
    statistics = suite(*[(0, 1)] * 6, (1, 1), (0, 0))
    assert statistics.winner == "b"
    assert statistics.sentence.startswith("b did better than a on 6 of 8 tasks, and worse on none.")


def test_a_task_that_passes_untouched_is_left_out_of_a_suite():
    tasks = [task("task-0", baseline=[judge()]), *(task(f"task-{n}") for n in range(1, 6))]
    statistics = suite(*[(1, 0)] * 6, tasks=tasks)
    assert (statistics.winner, statistics.left_out) == (None, ["task-0"])


@cache
def statistics_for(counts, count):
    agents = [str(number) for number in range(len(counts))]
    trials = [
        trial(agent, outcome="passed" if n < won else "failed", judges=[])
        for agent, won in zip(agents, counts, strict=True)
        for n in range(count)
    ]
    return task_statistics(task(), agents, trials, frozenset(), FIRST_RELEASE_DESIGN)


def simulated_task(dice, name, chances, count):
    counts = tuple(sum(dice.random() < chance for _ in range(count)) for chance in chances)
    return task(name, statistics=statistics_for(counts, count))


def share_told_apart(statistics):
    return sum(any(c.told_apart for c in one.contrasts) for one in statistics) / len(statistics)


@pytest.mark.parametrize(("variants", "count"), [(2, 10), (2, 30), (4, 12)])
def test_equal_agents_are_told_apart_no_more_often_than_the_level(variants, count):
    dice = random.Random(7)
    tasks = [simulated_task(dice, "t", [0.5] * variants, count) for _ in range(600)]
    assert 0 < share_told_apart([one.statistics for one in tasks]) <= 0.05


def test_unequal_agents_usually_are():
    dice = random.Random(7)
    tasks = [simulated_task(dice, "t", [0.9, 0.3], 15).statistics for _ in range(200)]
    assert sum(one.finding == "winner" for one in tasks) > 160


@pytest.mark.parametrize("variants", [2, 3])
def test_agents_equal_over_a_suite_keep_the_level_though_each_has_its_strong_tasks(variants):
    dice = random.Random(7)
    agents = [str(number) for number in range(variants)]
    suites = [
        suite_statistics(
            [
                simulated_task(dice, str(n), [dice.choice([0.05, 0.95]) for _ in agents], 4)
                for n in range(20)
            ],
            agents,
            FIRST_RELEASE_DESIGN,
        )
        for _ in range(400)
    ]
    assert 0 < share_told_apart(suites) <= 0.05


@pytest.mark.parametrize(
    ("state", "planned", "winner"),
    [
        ("running", 9, None),
        ("cancelled", 9, None),
        ("interrupted", 9, None),
        ("cost-limit", 9, "a"),
        ("running", 4, "a"),
    ],
)
def test_a_run_that_may_have_been_stopped_at_a_lucky_moment_has_no_winner(state, planned, winner):
    fields = {"state": state, "settings": {"repeat": planned}}
    record = run(*repeats("a", 4, 4), *repeats("b", 0, 4), **fields).tasks[0]
    over_tasks = suite(*[(4, 0)] * 6, count=4, **fields)
    assert record.winner == over_tasks.winner == winner
    for found in (record.statistics, over_tasks):
        assert any(pair.told_apart for pair in found.contrasts) == bool(winner)
        assert ("until the run is finished" in found.sentence) == (not winner)


@pytest.mark.parametrize(("count", "doubted"), [(4, True), (6, False)])
def test_one_tasks_winner_among_many_is_said_to_be_weaker_evidence(count, doubted):
    rest = [trial(agent, task=f"task-{n}") for n in range(3) for agent in "ab"]
    record = run(*repeats("a", count, count), *repeats("b", 0, count), *rest).tasks[0]
    assert ("among 4 tasks one such gap may be chance" in record.statistics.sentence) == doubted


def test_the_repeats_that_would_settle_it_are_those_of_a_new_run():
    sentence = concluded(*repeats("a", 3, 3), *repeats("b", 0, 3)).statistics.sentence
    assert "a new run with about 1 more trial each (4 repeats)" in sentence


def test_successes_on_a_retry_are_not_passed_off_as_first_passes():
    record = concluded(*repeats("a", 2, 2), trial("b"), trial("b", retries=1))
    assert "b succeeded in 2 of 2 trials (1 on a retry)" in record.statistics.sentence
    assert concluded(trial(retries=2)).statistics.sentence.startswith("a passed on a retry.")


def test_a_rival_that_went_unscored_is_not_denied():
    record = concluded(trial(), trial("b", ending="login"))
    assert record.statistics.sentence.endswith("No winner: no rival was scored.")


def test_a_suites_sentence_says_what_it_counted():
    assert suite((1,), (1,), count=5).sentence.startswith("a succeeded at least once on 2 of 2")
    assert suite((0, 0), (1, 1)).sentence.startswith("a and b succeeded equally often on each")
    tasks = [task("task-0", baseline=[judge()]), task("task-1")]
    assert suite((1, 0), (1, 0), tasks=tasks).sentence.endswith("passing untouched: task-0.")
