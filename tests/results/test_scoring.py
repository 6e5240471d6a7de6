from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.results.conclude import conclude
from arena_ls.results.records.evidence import LintCounts, Tally
from arena_ls.results.records.run import SUCCESSES, Run, ScoreMode
from arena_ls.results.scoring.scores import round_score
from arena_ls.results.usage import Cost, Tokens
from tests.support.samples.runs import judge, repeats, run, task, trial

MODES = get_args(ScoreMode)
BANDS = {"passed": (80, 100), "partial": (70, 80), "critical-failed": (50, 70), "failed": (10, 40)}
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def judges(fixed=4, style="passed", warnings=0):
    """Four tests at stake, and a judge for each component."""
    tests = {f"t{n}": "passed" if n < fixed else "failed" for n in range(4)}
    verdict = "passed" if fixed == 4 else "failed"
    tallies = {
        "fail_to_pass": Tally(passed=fixed, total=4),
        "pass_to_pass": Tally(passed=2, total=2),
    }
    return [
        judge("tests", verdict, tests=tests),
        judge("issue", verdict, type="patch-validation", tests=tests, **tallies),
        judge("style", style, critical=False),
        judge("lint", type="lint-check", lint=LintCounts(errors=0, warnings=warnings)),
    ]


FULL_TASK = task(baseline=judges(fixed=0), token_budget=1000)


def tokens(count):
    return Tokens(input=count, output=0, quality="known")


def scores(record):
    return [one.score for one in record.trials]


def dropped(record):
    return {part.name: part.reason for part in record.trials[0].breakdown.dropped}


@pytest.mark.parametrize(
    ("mode", "slow", "wrong"),
    [
        # The slow trial loses half of duration, cost, tokens, precision and lint.
        # The wrong one has 1/4 of the tests, 1/3 of the critical judges and all the rest.
        ("practical", 89.0, 50 + 20 * (0.26 / 4 + 0.20 / 3 + 0.16) / 0.62),
        ("balanced", 85.0, 50 + 20 * (0.25 / 4 + 0.10 / 3 + 0.25) / 0.60),
        ("issue-resolution", 97.5, 50 + 20 * (0.20 / 4 + 0.15) / 0.80),
        ("efficiency-first", 80.0, 50 + 20 * (0.15 / 4 + 0.15 / 3) / 0.30),
        ("rotating-tasks", 90.0, 50 + 20 * (0.20 / 4 + 0.20 / 3) / 0.40),
        ("comprehensive", 80.0, 50 + 20 * (0.15 / 4 + 0.10 / 3 + 0.15) / 0.52),
    ],
)
def test_each_mode_has_the_formats_weights(mode, slow, wrong):
    spent = {"duration_ms": 20_000, "usd": 2, "tokens": tokens(2000), "precision": 0.5}
    record = run(
        trial("best", judges=judges(), usd=1, tokens=tokens(1000), precision=1),
        trial("slow", judges=judges(warnings=1), **spent),
        trial("wrong", judges=judges(fixed=1), duration_ms=1, usd=0.01, precision=1),
        tasks=[FULL_TASK],
        settings={"score_mode": mode},
    )
    assert scores(record) == [100, slow, pytest.approx(wrong, abs=0.05)]


def test_a_partial_success_gets_seventy_and_ten_w():
    record = run(trial(judges=[judge(), judge("style", "failed", critical=False)]))
    assert scores(record) == [round(70 + 10 * 0.52 / 0.60, 1)]


def test_a_crash_with_the_right_patch_tops_the_lowest_band():
    assert scores(run(trial(ending="crashed"), trial("b", "failed"))) == [40, 10]


@pytest.mark.parametrize(
    "cost", [Cost(), Cost(usd=0.01, quality="estimated"), Cost(usd=0, quality="known")]
)
def test_a_success_without_a_known_positive_cost_drops_cost_for_all(cost):
    record = run(trial("a", usd=9), trial("b", usd=1), trial("c", cost=cost))
    assert scores(record) == [100, 100, 100]
    assert dropped(record)["cost"] == "unknown, estimated or zero for c"


def test_a_failure_without_a_cost_drops_nothing():
    record = run(trial("a", usd=2), trial("b", usd=1), trial("c", "failed"))
    assert scores(record) == [94.8, 100, 10]


def test_scripted_agents_set_no_reference_and_their_milliseconds_are_no_merit():
    scripted = trial("reference", duration_ms=3), trial("demo-thorough", duration_ms=900)
    assert scores(run(*scripted, trial("real", duration_ms=60_000))) == [100, 100, 100]
    alone = run(*scripted)
    assert [standing.rank for standing in alone.tasks[0].statistics.standings] == [1, 1]
    assert "duration" in dropped(alone)


def test_starting_a_process_takes_no_time_worth_scoring():
    assert scores(run(trial("a", duration_ms=0), trial("b", duration_ms=70))) == [100, 100]


def test_a_task_that_passes_untouched_rewards_no_idleness_and_has_no_winner():
    idle = repeats("idle", 9, 9, duration_ms=500, usd=0.01, tokens=tokens(1))
    busy = repeats("busy", 1, 9, usd=5, tokens=tokens(9000))
    record = run(
        *idle,
        *busy,
        tasks=[task(baseline=[judge()], token_budget=10)],
        settings={"score_mode": "comprehensive"},
    )
    assert record.trials[0].score == record.trials[9].score
    assert record.tasks[0].winner is None


def test_a_judge_without_a_verdict_is_left_out():
    silent = [judge("budget", "skipped"), judge("style", "error", critical=False)]
    assert scores(run(trial(judges=[judge(), *silent]))) == [100]


def test_a_linter_that_wrote_no_report_is_not_clean():
    broken = judge("lint", "failed", type="lint-check", critical=False)
    parts = run(trial(judges=[judge(), broken])).trials[0].breakdown.components
    assert {part.name: part.value for part in parts}["lint"] == 0


def test_judges_count_by_their_weight():
    record = run(trial(judges=[judge(weight=3), judge("other", "failed")]))
    assert scores(record) == [65]


def test_one_task_sets_no_reference_for_another():
    record = run(trial(task="quick", duration_ms=1000), trial(task="long", duration_ms=900_000))
    assert scores(record) == [100, 100]


def test_scores_round_half_up():
    assert [round_score(value) for value in (80.25, 80.35, 80.349)] == [80.3, 80.4, 80.3]


costs = st.one_of(
    st.just(Cost()),
    st.builds(Cost, usd=st.floats(0, 50), quality=st.sampled_from(["known", "estimated"])),
)
facts = st.fixed_dictionaries(
    {
        "judges": st.builds(
            judges,
            st.sampled_from([0, 1, 3, 4, 4, 4]),
            st.sampled_from(["passed", "failed", "error", "skipped"]),
            st.integers(0, 30),
        ),
        "ending": st.sampled_from(["finished"] * 5 + ["timed-out", "outage", "cancelled"]),
        "duration_ms": st.integers(0, 10**6),
        "cost": costs,
        "tokens": st.just(Tokens()) | st.builds(tokens, st.integers(0, 10**6)),
        "precision": st.floats(0, 1),
    }
)
fields = st.lists(facts, min_size=2, max_size=4)
modes = st.sampled_from(MODES)


def compare(field, mode):
    trials = [trial(f"v{number}", **own) for number, own in enumerate(field)]
    return run(*trials, tasks=[FULL_TASK], settings={"score_mode": mode})


@seeded
@given(fields, modes)
def test_a_wrong_trial_never_outranks_a_right_one_however_fast(field, mode):
    record = compare(field, mode)
    place = record.tasks[0].ranking.index
    right = [one for one in record.trials if one.outcome in SUCCESSES]
    wrong = [one for one in record.trials if one.outcome in ("failed", "critical-failed")]
    assert all(a.score > b.score and place(a.agent) < place(b.agent) for a in right for b in wrong)


@seeded
@given(fields, modes)
def test_speed_and_cost_of_a_failure_change_no_score(field, mode):
    record = compare(field, mode)
    frugal = {"duration_ms": 1, "cost": Cost(usd=1e-6, quality="known"), "tokens": tokens(1)}
    changed = [
        own if one.outcome in SUCCESSES else own | frugal
        for own, one in zip(field, record.trials, strict=True)
    ]
    assert scores(compare(changed, mode)) == scores(record)


@seeded
@given(fields, modes)
def test_an_unknown_cost_neither_helps_nor_hurts(field, mode):
    first = field[0] | {"ending": "finished", "judges": judges(), "cost": Cost()}
    nobody_knows = [own | {"cost": Cost()} for own in field[1:]]
    assert scores(compare([first, *field[1:]], mode)) == scores(
        compare([first, *nobody_knows], mode)
    )


@seeded
@given(fields, modes)
def test_every_score_opens_into_the_same_weights_and_its_own_band(field, mode):
    weights = set()
    for one in compare(field, mode).trials:
        if one.outcome not in BANDS:
            assert (one.score, one.breakdown) == (None, None)
            continue
        opened = one.breakdown
        low, high = BANDS[one.outcome]
        points = sum(part.points or 0 for part in opened.components)
        assert low == opened.band.low <= one.score <= opened.band.high == high
        assert one.score == pytest.approx(max(low, opened.base + points), abs=0.051)
        assert sum(part.weight for part in opened.components) == pytest.approx(1)
        weights.add(tuple((part.name, part.weight) for part in opened.components))
    assert len(weights) <= 1


@seeded
@given(fields, modes)
def test_concluding_a_stored_run_again_changes_nothing(field, mode):
    record = compare(field, mode)
    assert conclude(Run.model_validate_json(record.model_dump_json())) == record
