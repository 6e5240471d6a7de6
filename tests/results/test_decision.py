"""The decision about success on a run's own tasks."""

import statistics
from itertools import product
from math import prod

import pytest

from arena_ls.results import design as rules
from arena_ls.results.decision import reach
from arena_ls.results.statistics.binomial import fisher_exact, sign_test
from arena_ls.results.statistics.paired import betting_evidence, stratified_exact
from arena_ls.results.usage import Cost
from tests.support.samples.runs import judge, repeats, run, task, trial
from tests.support.simulation import FIXED, SEQUENTIAL, against, share, simulate


def on_tasks(agent, successes, count, **fields):
    """`successes` has a number for each task."""
    return [
        each
        for number, won in enumerate(successes)
        for each in repeats(agent, won, count, task=f"t{number}", **fields)
    ]


def test_the_exact_test_is_fishers_on_one_task_and_the_sign_test_on_one_repeat():
    for own, rival in product(range(7), repeat=2):
        if own > rival:
            assert stratified_exact([own], [rival], 6) == pytest.approx(
                fisher_exact(own, 6, rival, 6)
            )
            ahead, behind = [1] * own + [0] * rival + [1], [0] * own + [1] * rival + [1]
            assert stratified_exact(ahead, behind, 1) == pytest.approx(sign_test(own, rival))


def test_the_exact_test_agrees_with_dealing_every_way():
    own, rival = [3, 2, 3], [1, 2, 2]
    deals = [
        [sum(each[:3]) for each in product((0, 1), repeat=6) if sum(each) == a + b]
        for a, b in zip(own, rival, strict=True)
    ]
    sums = [sum(each) for each in product(*deals)]
    expected = 2 * sum(total >= sum(own) for total in sums) / len(sums)
    assert stratified_exact(own, rival, 3) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("own", "rival", "margin"),
    [
        ([0.5, 0.5, 0.5], [0.5, 0.5, 0.5], 0),
        ([0.9, 0.9, 0.1], [0.5, 0.5, 0.9], 0),
        ([0.9, 0.9, 0.9], [1, 1, 1], 0.1),
        ([1, 0.9, 0.2], [0.9, 0.9, 0.9], 0.2),
    ],
)
def test_a_round_is_at_best_a_fair_bet_when_the_means_are_at_the_boundary(own, rival, margin):
    expected = 0
    for results in product((0, 1), repeat=6):
        chance = prod(p if won else 1 - p for p, won in zip(own + rival, results, strict=True))
        gaps = [a - b for a, b in zip(results[:3], results[3:], strict=True)]
        expected += chance * betting_evidence(*map(gaps.count, (1, -1, 0)), margin)
    assert 0.5 < expected <= 1 + 1e-9


def test_a_p_value_of_exactly_the_level_decides():
    assert stratified_exact([3, 1], [0, 0], 3) == 0.05


def test_the_exact_test_of_a_large_run_is_near_the_normal_curve():
    deviation = (100 * 30**4 / (60**2 * 59)) ** 0.5
    expected = 2 * statistics.NormalDist().cdf(-(50 - 0.5) / deviation)
    own, rival = [16, 15] * 50, [14, 15] * 50
    assert stratified_exact(own, rival, 30) == pytest.approx(expected, rel=0.01)


def test_evidence_stays_finite():
    assert betting_evidence(50_000, 0, 0, 0.99) == 1e12


def test_repeats_decide_what_five_tasks_cannot():
    record = run(*on_tasks("a", [4] * 5, 4), *on_tasks("b", [0] * 5, 4))
    assert record.statistics.winner is None
    assert (record.decision.finding, record.decision.choice) == ("better", "a")
    assert record.decision.sentence == (
        "a is better than b on these 5 tasks: it succeeded in 20 of 20 trials against b's 0 of 20, "
        "and 5 of 5 tasks carry the gap."
    )


def test_three_variants_on_six_tasks_are_decided_and_the_gap_is_to_the_closest():
    decision = run(
        *on_tasks("c", [1, 1, 1, 0, 0, 0], 4),
        *on_tasks("b", [4, 1, 1, 0, 0, 0], 4),
        *on_tasks("a", [4] * 6, 4),
    ).decision
    assert (decision.choice, decision.gap.rival) == ("a", "b")
    assert decision.gap.ahead_on == ["t3", "t4", "t5", "t1", "t2"]
    assert "5 of 6 tasks carry the gap" in decision.sentence


def test_on_one_task_the_decision_is_the_winner():
    for a, b, c in product((5, 4, 2), (0, 1, 5), (0, 2)):
        record = run(*repeats("a", a, 5), *repeats("b", b, 5), *repeats("c", c, 5))
        assert record.decision.choice == record.tasks[0].winner


@pytest.mark.parametrize("design", [FIXED, SEQUENTIAL])
def test_variants_that_win_different_tasks_are_not_told_apart(design):
    record = run(
        *on_tasks("a", [10, 10, 0, 0], 10), *on_tasks("b", [0, 0, 10, 10], 10), design=design
    )
    assert (record.decision.finding, record.decision.obstacle) == ("undecided", "too-close")
    assert "2 tasks it won and the 2 it lost" in record.decision.sentence


@pytest.mark.parametrize("design", [FIXED, SEQUENTIAL])
def test_unscored_trials_count_against_the_decision(design):
    lost = [trial("b", ending="outage")] * 6
    decision = run(*repeats("a", 10, 10), *lost, *repeats("b", 0, 4), design=design).decision
    assert (decision.choice, decision.obstacle, decision.unscored) == (None, "unscored", 6)
    assert "redo" in decision.remarks[0]
    assert run(*repeats("a", 10, 10), lost[0], *repeats("b", 0, 9), design=design).decision.choice


def test_a_trial_whose_judge_broke_is_not_offered_for_redoing():
    trials = [*repeats("a", 3, 3), trial("b", "error"), *repeats("b", 0, 2)]
    remarks = " ".join(run(*trials).decision.remarks)
    assert "1 unscored trial against it. Extend the run" in remarks


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "carries the gap."),
        ({"rejudge_of": "earlier"}, "(exploratory)."),
        ({"design": rules.extended(FIXED)}, "(a second look, so the level is 10%)."),
        ({"design": FIXED.model_copy(update={"plan": "later"})}, "does not know"),
    ],
)
def test_the_decision_is_one_sentence_with_all_that_qualifies_it(fields, words):
    trials = [*repeats("a", 12, 12), *repeats("b", 11, 12), *repeats("c", 0, 12)]
    sentence = run(*trials, **fields).decision.sentence
    assert words in sentence
    assert ". " not in sentence


def test_an_incomplete_round_is_not_weighed():
    trials = [*on_tasks("a", [2] * 6, 2), *on_tasks("b", [0] * 6, 2)]
    assert run(*trials, design=SEQUENTIAL).decision.choice == "a"
    decision = run(*trials[:-1], design=SEQUENTIAL, state="cancelled").decision
    assert (decision.choice, decision.rounds) == (None, 1)


def test_a_cost_limit_that_leaves_out_a_task_decides_nothing():
    trials = [*on_tasks("a", [6], 6), *on_tasks("b", [0], 6)]
    decision = run(*trials, tasks=[task("t0"), task("t1")], state="cost-limit").decision
    assert (decision.choice, decision.obstacle) == (None, "unfinished")


def test_a_cancelled_run_of_fixed_size_decides_nothing():
    trials = [*repeats("a", 6, 6), *repeats("b", 0, 6)]
    assert run(*trials, settings={"repeat": 9}, state="cancelled").decision.choice is None


def test_a_run_that_stops_by_its_evidence_withholds_the_fixed_size_tests():
    trials = [*on_tasks("a", [1] * 8, 1), *on_tasks("b", [0] * 8, 1)]
    assert run(*trials).statistics.winner == "a"
    for design in (SEQUENTIAL, rules.extended(FIXED)):
        record = run(*trials, design=design)
        assert (record.decision.choice, record.statistics.winner) == ("a", None)
        assert not record.statistics.contrasts
        assert not any(each.statistics.contrasts for each in record.tasks)


@pytest.mark.parametrize("design", [FIXED, SEQUENTIAL])
@pytest.mark.parametrize(
    ("base", "new", "margin", "finding", "choice"),
    [
        ([10] * 5, [10] * 5, 0.1, "as-good", "new"),
        ([10] * 5, [10] * 5, None, "undecided", None),
        ([10] * 5, [10] * 5, 0.02, "undecided", None),
        ([0] * 5, [10] * 5, None, "better", "new"),
        ([10] * 5, [0] * 5, 0.1, "better", "base"),
        ([0] * 5, [0] * 5, 0.1, "undecided", None),
        # Surely worse, but by less than the user said would do.
        ([10] * 10, [10] * 9 + [0], 0.12, "undecided", None),
    ],
)
def test_against_a_baseline(design, base, new, margin, finding, choice):
    trials = [*on_tasks("base", base, 10), *on_tasks("new", new, 10)]
    decision = run(*trials, design=against(design, "base", margin)).decision
    assert (decision.finding, decision.choice) == (finding, choice)


def test_ties_on_a_task_that_passes_untouched_are_no_evidence():
    trials = [*on_tasks("a", [10] * 5, 10), *on_tasks("b", [10] * 5, 10)]
    tasks = [task("t0"), *(task(f"t{n}", baseline=[judge()]) for n in range(1, 5))]
    decision = run(*trials, tasks=tasks, design=against(FIXED, "a", 0.1)).decision
    assert (decision.choice, decision.tasks) == (None, ["t0"])


@pytest.mark.parametrize(
    ("cost", "cheaper"),
    [
        (Cost(usd=0.25, quality="known"), True),
        (Cost(usd=3, quality="known"), False),
        (Cost(usd=0.25, quality="estimated"), False),
        (Cost(), False),
    ],
)
def test_cheaper_needs_comparable_costs(cost, cheaper):
    trials = [*repeats("a", 20, 20, usd=1), *repeats("b", 20, 20, cost=cost)]
    decision = run(*trials, design=against(FIXED, "a", 0.3)).decision
    assert "b is at most 30 points worse than a" in decision.sentence
    assert ("and cheaper (by 75%" in decision.sentence) == cheaper


def test_the_advised_extension_decides_if_the_rates_hold():
    decision = run(*on_tasks("a", [1] * 3, 1), *on_tasks("b", [0] * 3, 1)).decision
    assert "Extend the run to about 3 repeats" in decision.remarks[0]
    for size, choice in ((2, None), (3, "a")):
        trials = [*on_tasks("a", [size] * 3, size), *on_tasks("b", [0] * 3, size)]
        assert run(*trials, design=rules.extended(FIXED)).decision.choice == choice


def test_a_rejudged_run_is_exploratory():
    decision = run(*repeats("a", 5, 5), *repeats("b", 0, 5), rejudge_of="earlier").decision
    assert decision.exploratory
    assert "exploratory" in decision.sentence


@pytest.mark.parametrize("design", [FIXED, SEQUENTIAL])
def test_the_smallest_gap_has_about_an_even_chance(design):
    gap = reach.smallest_gap(design, "ab", 8, 5)
    chances = {"a": [0.5 + gap / 2] * 8, "b": [0.5 - gap / 2] * 8}
    assert 0.35 < share(simulate(design, chances, 5, 200), lambda each: each.choice == "a") < 0.7
    assert reach.smallest_gap(design, "ab", 1, 3) is None


def test_watching_equal_variants_for_long_seldom_tells_them_apart():
    chances = {"a": [0.5] * 4, "b": [0.5] * 4, "z": [0] * 4}
    runs = simulate(SEQUENTIAL, chances, 20, 300)
    assert 0 < share(runs, lambda each: frozenset("ab") in each.told_apart) <= 0.05


def test_a_variant_at_the_margin_is_seldom_called_as_good():
    runs = simulate(against(SEQUENTIAL, "a", 0.2), {"a": [1] * 4, "b": [0.8] * 4}, 20, 300)
    assert 0 < share(runs, lambda each: each.choice == "b") <= 0.05


def test_the_best_of_three_is_found_with_under_half_of_the_trials():
    runs = simulate(SEQUENTIAL, {"a": [0.9] * 8, "b": [0.6] * 8, "c": [0.3] * 8}, 10, 300)
    assert share(runs, lambda each: each.choice == "a") >= 0.93
    assert statistics.median(each.trials for each in runs) <= 104


def test_an_undecided_leader_is_set_against_the_rival_that_it_cannot_shake_off():
    record = run(trial("a", "failed"), trial("b"), trial("c"))
    assert (record.decision.gap.agent, record.decision.gap.rival) == ("b", "c")


def test_trials_of_an_unfinished_round_are_said_to_be_left_out():
    trials = [*repeats("a", 3, 3), *repeats("b", 0, 2)]
    decision = run(*trials, design=SEQUENTIAL, state="cost-limit").decision
    assert "2 of 2 trials" in decision.sentence
    assert "Only complete rounds are weighed, which leaves out 1 later trial." in decision.remarks
