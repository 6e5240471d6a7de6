from arena_ls.reports.view.trials import early_endings
from arena_ls.results import wording
from arena_ls.text.phrases import listed
from tests.support.samples.runs import judge, run, trial


def test_durations():
    shown = map(wording.duration, (None, 0, 1234, 9_960, 59_600, 125_000, 3_720_000))
    assert list(shown) == ["unknown", "<0.1s", "1.2s", "10s", "1m 00s", "2m 05s", "1h 02m"]


def test_a_cost_shows_how_well_it_is_known():
    assert wording.dollars(None) == "unknown"
    assert wording.dollars(0) == "$0.00"
    assert wording.dollars(0.0001) == "<$0.001"
    assert wording.dollars(0.042) == "$0.042"
    assert wording.dollars(sum([0.1] * 10) / 10) == "$0.10"
    assert wording.dollars(1.5, "estimated") == "~$1.50"


def test_a_percentage_is_all_or_nothing_only_when_it_is():
    assert list(map(wording.percent, (0, 0.001, 0.999, 1))) == ["0%", "1%", "99%", "100%"]


def test_lists():
    assert [listed("abcde"[:count], 2) for count in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]


def test_a_result_names_a_cause_that_the_verdicts_do_not_show():
    record = run(
        trial(ending="timed-out"),
        trial(judges=[judge(verdict="error")]),
        trial(judges=[judge(verdict="skipped")]),
        trial(retries=2),
    )
    assert list(map(wording.trial_result, record.trials)) == [
        "failed: ran out of time",
        "unscored: a critical judge could not run",
        "unscored: no judge applied",
        "passed after 2 retries",
    ]


def test_an_error_that_will_not_pass_is_not_worded_as_one_that_will():
    record = run(
        trial(ending="rate-limit"),
        trial(ending="rate-limit", lasting_error="billing", message="Pay."),
        trial(ending="rate-limit", lasting_error="usage-limit", message="Wait."),
        trial(ending="outage", lasting_error="unknown-model"),
    )
    causes = [
        "hit a rate limit",
        "had no credit left",
        "reached a usage limit",
        "could not use its model",
    ]
    assert list(map(wording.cause_of, record.trials)) == causes
    assert [each.how for each in early_endings(record.trials, record.variants)] == causes


def test_a_variants_result_counts_the_successes_that_took_a_retry():
    record = run(trial(), trial(retries=1), trial(verdict="failed", retries=1))
    [standing] = record.tasks[0].statistics.standings
    assert wording.standing_result(standing) == "2 of 3 succeeded (1 on a retry)"
