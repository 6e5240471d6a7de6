"""The figures that every report opens with."""

import itertools
import math

import pytest

from arena_ls.reports.html.scatter import labels
from arena_ls.reports.view.caveats import merge_caveats
from arena_ls.reports.view.run import RunView
from arena_ls.results.history.rates import Sample
from arena_ls.results.records.decision import Decision, DroppedVariant
from arena_ls.results.records.evidence import Caveat, Tally
from arena_ls.results.usage import Cost
from tests.support.samples.runs import judge, repeats, run, task, trial, variant


def rows(*trials, **fields):
    return {row.agent: row for row in RunView(run(*trials, **fields)).rows}


def test_a_success_costs_its_failures_too_and_no_gap_becomes_a_zero():
    estimate = Cost(usd=1, quality="estimated")
    shown = rows(
        *repeats("half", 2, 4, usd=0.5),
        *repeats("never", 0, 2, usd=0.5),
        *(trial("gap", usd=1), trial("gap")),
        *(trial("guess", usd=1), trial("guess", cost=estimate)),
        *(trial("limited", usd=2), trial("limited", ending="rate-limit", judges=[])),
        trial("free", usd=0),
    )
    assert {agent: row.cost_per_success for agent, row in shown.items()} == {
        "half": "$1.00",
        "never": "no success",
        "gap": "unknown",
        "guess": "~$1.00",
        "limited": "$2.00",
        "free": "$0.00",
    }
    assert shown["limited"].notes == ["1 unscored"]


def test_what_a_cost_per_success_leaves_out_is_named():
    lost = trial(ending="rate-limit", judges=[], usd=0.25)
    view = RunView(run(trial(usd=2, replaced_usd=1), lost, trial("b", usd=1)))
    assert [row.cost_per_success for row in view.rows] == ["$2.00", "$1.00"]
    assert "leaves out $1.25 that a spent on unscored, cancelled or redone" in view.table_note
    assert "leaves out" not in RunView(run(trial(usd=2))).table_note


def test_variants_that_may_have_changed_share_one_caveat():
    variants = [variant(name, unpinned=["docker"]) for name in "ab"]
    groups = RunView(run(trial("a"), trial("b"), variants=variants)).caveats
    [[message]] = [group.messages for group in groups if group.code == "identity-unknown"]
    assert message.startswith("a and b may")


def test_a_task_counts_once_and_one_that_passes_untouched_not_at_all():
    trials = [*repeats("a", 9, 9, task="easy"), *repeats("a", 0, 1, task="hard"), trial(task="ok")]
    view = RunView(run(*trials, tasks=[task("easy"), task("hard"), task("ok", baseline=[judge()])]))
    [row] = view.rows
    assert (row.successes, row.rate, row.interval) == ("9 of 10", "50%", "14-86%")
    assert "each task counts once" in view.table_note


@pytest.mark.parametrize("chances", [(0.5, 0.5), (0.9, 0.1), (0.95, 0.6), (0.3, 0.05)])
@pytest.mark.parametrize("sizes", [(6, 6), (10, 3)])
def test_the_interval_holds_the_mean_chance_about_as_often_as_it_says(chances, sizes):
    covered = 0
    for wins in itertools.product(*(range(size + 1) for size in sizes)):
        cells = list(zip(wins, sizes, chances, strict=True))
        sample = Sample.of(
            trial(task=str(number), outcome="passed" if each < won else "failed")
            for number, (won, size, _) in enumerate(cells)
            for each in range(size)
        )
        if sample.interval.low <= sum(chances) / 2 <= sample.interval.high:
            covered += math.prod(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k, n, p in cells)
    assert covered > 0.92


@pytest.mark.parametrize(
    ("facts", "mode"),
    [
        ({"ending": "timed-out"}, "ran out of time"),
        ({"changed_files": [], "judged_files": []}, "changed nothing"),
        (
            {"protected_edits": ["app.py"], "judged_files": []},
            "edited only tests or protected files",
        ),
        ({"judges": [judge("policy", "failed", type="change-policy")]}, "broke the change policy"),
        ({"judges": [judge("check"), judge("build", "failed")]}, "broke build"),
        ({"tests": ("passed", "passed", "failed")}, "broke passing tests"),
        ({"tests": ("passed", "failed", "passed")}, "fixed only a part"),
        ({"tests": ("failed", "failed", "passed")}, "fixed nothing"),
    ],
)
def test_a_failure_is_put_down_to_its_first_cause(facts, mode):
    def tests(*statuses):
        return judge("check", "failed", tests=dict(zip("abc", statuses, strict=True)))

    facts = {"judges": [tests(*facts["tests"])]} if "tests" in facts else facts
    known = task(baseline=[tests("failed", "failed", "passed"), judge("build")])
    assert rows(trial("a", "failed", **facts), tasks=[known])["a"].failures == mode


@pytest.mark.parametrize(("passed", "mode"), [(4, "fixed nothing"), (3, "broke passing tests")])
def test_tests_that_do_not_compile_without_the_fix_were_not_broken_by_the_agent(passed, mode):
    def tests(passed):
        return judge("check", "failed", pass_to_pass=Tally(passed=passed, total=31))

    failed = trial("a", "failed", judges=[tests(passed)])
    assert rows(failed, tasks=[task(baseline=[tests(4)])])["a"].failures == mode


def test_equal_variants_keep_the_users_order_and_share_a_place_whoever_was_quicker():
    record = run(trial("slow", duration_ms=90_000), trial("quick"), trial("bad", "failed"))
    view = RunView(record)
    assert record.tasks[0].ranking == ["quick", "slow", "bad"]
    assert [row.agent for row in view.rows] == ["slow", "quick", "bad"]
    assert [row.place for row in view.tasks[0].rows] == [1, 1, 3]


def test_every_task_has_the_same_columns_and_those_that_separate_come_first():
    wins = {"easy": (2, 2), "close": (1, 2), "hard": (0, 0), "wide": (0, 2), "upset": (2, 1)}
    trials = [
        one
        for name, counts in wins.items()
        for agent, count in zip("ab", counts, strict=True)
        for one in repeats(agent, count, 2, task=name)
    ]
    trials += [trial("a", task="lost"), trial("b", task="lost", ending="outage", judges=[])]
    view = RunView(run(*trials))
    assert {tuple(row.agent for row in each.rows) for each in view.tasks} == {("b", "a")}
    assert [row.name for row in view.grid.rows] == ["wide", "close", "upset", "lost"]
    assert [(group.reason, group.rows[0].name) for group in view.grid.groups] == [
        ("everyone failed", "hard"),
        ("everyone passed", "easy"),
    ]


def test_a_single_task_that_everyone_passes_says_that_it_separates_no_one():
    assert "does not separate" in RunView(run(trial("a"), trial("b"))).table_note
    assert not RunView(run(trial("a"), trial("b", "failed"))).table_note


def test_a_dropped_variant_says_why_it_has_fewer_trials():
    dropped = [DroppedVariant(agent="b", beaten_by="a", round=2)]
    words = {"headline": "Use a", "sentence": "Use a.", "test": "any", "level": 0.05}
    decision = Decision(finding="better", choice="a", dropped=dropped, **words)
    record = run(*repeats("a", 5, 5), *repeats("b", 0, 2))
    best, beaten = RunView(record.model_copy(update={"decision": decision})).rows
    assert (best.is_choice, best.notes, beaten.notes) == (True, [], ["dropped after round 2"])


def test_the_plot_leaves_out_an_unknown_cost_or_falls_back_on_time():
    plot = RunView(run(trial("dear", usd=2), trial("cheap", "failed", usd=1), trial("x"))).plot
    assert [(p.agent, p.amount) for p in plot.points] == [("cheap", "$1.00"), ("dear", "$2.00")]
    assert plot.points[1].along == 2 * plot.points[0].along
    assert plot.note == "Left out, as the cost is unknown: x."
    plot = RunView(run(trial("dear", usd=2), trial("x"))).plot
    assert (plot.title, plot.note) == ("Success against time", "The cost of x is unknown.")
    assert RunView(run(trial(usd=1))).plot is None


def test_the_names_of_points_in_one_place_do_not_cover_each_other():
    placed = labels(RunView(run(*(trial(name, usd=1) for name in "abcdef"))).plot)
    assert len({label.height for label in placed}) == 6


@pytest.mark.parametrize(
    "pattern",
    ["{}-with-many-words-after-it", "a-long-shared-start-{}", "a-long-shared-start-{}-end" * 2],
)
def test_long_names_in_a_plot_are_cut_where_they_are_alike(pattern):
    names = [pattern.replace("{}", word) for word in ("terse", "wordy")]
    texts = [label.text for label in labels(RunView(run(*map(trial, names))).plot)]
    assert max(map(len, texts)) <= 22
    assert ("terse" in texts[0], "wordy" in texts[1]) == (True, True)


def test_crowded_names_keep_the_order_of_their_points():
    wins = {"codex-low": 14, "codex-high": 12, "gemini": 8, "aider": 6}
    trials = [one for name, won in wins.items() for one in repeats(name, won, 32, usd=won / 150)]
    placed = labels(RunView(run(*trials, trial("dear", usd=1))).plot)[1:]
    assert [label.text for label in sorted(placed, key=lambda label: -label.height)] == list(wins)


def test_caveats_merge_by_what_they_say_of_an_agent_and_not_by_their_first_word():
    said = [Caveat.of_agent(agent, "ran a script.", code="demo-agent") for agent in ("a", "b")]
    lookalikes = [Caveat(code="flaky", agent=name, message=f"{name} varied.") for name in "ab"]
    merged = [caveat.message for caveat in merge_caveats([*said, *lookalikes])]
    assert merged == ["a and b ran a script.", "a varied.", "b varied."]
