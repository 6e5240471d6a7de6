import random
import statistics

import pytest

from arena_ls.reports.view.differences import DifferencesView
from arena_ls.results.history.differences import compare_runs
from arena_ls.results.history.rates import Sample
from arena_ls.results.history.shifts import mean_shift, rate_shift
from tests.support.samples.runs import START, judge, repeats, run, store, task, trial, variant

LATER = {"started_at": START.replace(day=2)}


def compared(folder, old, new):
    named = (each.model_copy(update={"run_id": name}) for name, each in (("1", old), ("2", new)))
    return compare_runs(*(store(folder, record) for record in named))


def sample(trials):
    return Sample.of(run(*trials).trials)


def test_the_interval_of_a_rate_is_newcombes():
    shift = rate_shift(sample(repeats("a", 48, 80)), sample(repeats("a", 56, 70)))
    assert (shift.interval.low, shift.interval.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    shift = rate_shift(sample(repeats("a", 0, 20)), sample(repeats("a", 10, 10)))
    assert (shift.interval.low, shift.interval.high) == pytest.approx((0.6791, 1), abs=1e-4)


@pytest.mark.parametrize(("tasks", "repeat"), [(1, 4), (3, 1), (6, 1), (4, 3)])
def test_the_interval_of_a_cost_holds_the_true_change_on_tasks_of_mixed_price(tasks, repeat):
    draw, one = random.Random(1), trial(outcome="passed")

    def shift():
        before, after = (
            Sample(
                {
                    str(price): [
                        one.model_copy(update={"score": draw.gauss(10 * price + rise, 1)})
                        for _ in range(repeat)
                    ]
                    for price in range(tasks)
                }
            )
            for rise in (0, 2)
        )
        return mean_shift(before, after, lambda each: each.score).interval

    intervals = [shift() for _ in range(400)]
    assert 0.92 < statistics.mean(each.low <= 2 <= each.high for each in intervals) < 0.99


def test_it_says_what_differs_what_moved_and_which_tasks_changed_hands(tmp_path):
    def suite(wins, usd, **facts):
        return [
            one
            for name, counts in wins.items()
            for agent, count in zip("ab", counts, strict=True)
            for one in repeats(agent, count, 2, task=name, usd=usd, **facts)
        ]

    old = run(
        *suite({"x": (0, 1), "y": (2, 0), "z": (1, 1)}, 1),
        variants=[variant("a", model="old", instructions={"AGENTS.md": "1"}), variant("b")],
    )
    new = run(
        *suite({"x": (2, 1), "y": (1, 0), "z": (1, 1)}, 0.5, **LATER),
        variants=[variant("a", model="new", instructions={"AGENTS.md": "2"}), variant("b")],
        settings={"retries": 1},
    )
    view = DifferencesView(compared(tmp_path, old, new))
    moved, steady = view.variants
    assert moved.changes == "Differs in model (old to new) and instructions (AGENTS.md)."
    assert moved.figures[:2] == [
        ("success", "50%", "67%", "+17 pts", "-32 pts to +56 pts"),
        ("cost per trial", "$1.00", "$0.50", "-$0.50", "-$0.50 to -$0.50"),
    ]
    assert [each.items for each in moved.moves] == [["x (0/2 to 2/2)"], ["y (2/2 to 1/2)"]]
    assert (steady.moves, steady.figures[0].change) == ([], "0")
    assert {title: lists[0].items for title, lists in view.sections.items()} == {
        "Changed hands": ["x (b to a)"],
        "Also different": ["retries (0 to 1)"],
    }
    assert view.sentence.endswith("which may be chance.")
    assert ["exploratory" in warning for warning in view.warnings] == [True]


def test_only_tasks_that_both_scored_with_the_same_judges_count(tmp_path):
    names = ["same", "rejudged", "green", "lost"]
    old = run(*(trial("a", "failed", task=name) for name in [*names, "gone"]))
    tasks = [task("same"), task("rejudged", identity="other"), task("green", baseline=[judge()])]
    new = run(
        trial("a", "failed", task="same"),
        *(trial(task=name) for name in ("rejudged", "green", "fresh")),
        trial(task="lost", ending="outage", judges=[]),
        tasks=[*tasks, task("lost"), task("fresh")],
    )
    found = compared(tmp_path, old, new)
    assert (found.tasks, found.variants[0].success_rate.change) == (["same"], 0)
    assert {each.task: each.reason for each in found.left_out} == {
        "rejudged": "other-judges",
        "green": "passes-untouched",
        "lost": "not-scored",
        "gone": "only-before",
        "fresh": "only-after",
    }
    assert found.same_work


def test_a_lone_new_name_takes_the_place_of_a_lone_old_one(tmp_path):
    found = compared(tmp_path, run(trial("a"), trial("b")), run(trial("a"), trial("c")))
    assert [(each.before, each.after) for each in found.variants] == [("a", "a"), ("b", "c")]
    found = compared(tmp_path / "more", run(trial("a"), trial("b")), run(trial("c")))
    assert (found.variants, found.removed, found.added) == ([], ["a", "b"], ["c"])
    assert "nothing to compare" in DifferencesView(found).sentence


def test_an_unknown_cost_moves_nowhere_and_one_trial_has_no_spread(tmp_path):
    found = compared(tmp_path, run(trial(usd=1)), run(trial(**LATER), state="interrupted"))
    [view] = DifferencesView(found).variants
    assert view.figures[1][1:] == ("unknown", "unknown", "", "")
    assert view.figures[2].interval == "too few trials"
    assert [caveat.code for caveat in found.caveats] == ["run-incomplete"]
