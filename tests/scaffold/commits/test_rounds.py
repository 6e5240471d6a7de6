from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from arena_ls.ecosystems.recipe import suite
from arena_ls.judges.recording import Recording
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.diagnosis import DraftRun
from arena_ls.scaffold.commits.listing import lists_of
from arena_ls.scaffold.commits.rounds import observe

NEW, OLD, OTHER = "test_new.py::test_new", "test_old.py::test_old", "test_other.py::test_other"
LETTERS = {"before": "b", "after": "a", "after-without-documents": "d"}


def observed(histories, runner="pytest", documents=(), may_miss=False):
    """A history gives a test's results in each state, in turn. Returns the runs and the lists."""
    histories = {NEW: {"b": "f"}, OLD: {}, **histories}
    ran, counts = [], Counter()

    def run(check, state):
        letter = LETTERS[state]
        ran.append(letter)
        statuses = {}
        for name, history in histories.items():
            results = history.get(letter, "p")
            result = results[min(counts[letter], len(results) - 1)]
            if result != "-" and name not in check.command:
                statuses[name.format(len(ran))] = {"p": "passed", "f": "failed"}[result]
        counts[letter] += 1
        files = {name: name.partition("::")[0] for name in statuses}
        facts = {"label": "", "type": "", "message": "", "critical": True, "verdict": "passed"}
        judged = JudgeResult(id="tests", tests=statuses, test_files=files, **facts)
        return DraftRun([judged], Recording(), "", {})

    change = CommitChange(Path(), "b", "a", "Fix", ["test_new.py"], ["calc.py"], list(documents))
    tests = replace(suite("run", "", runner), may_miss=may_miss)
    lists = lists_of(observe(change, tests, run)[1])
    return "".join(ran), lists.fail_to_pass, lists.exempt


@pytest.mark.parametrize(
    ("histories", "documents", "expected"),
    [
        ({}, [], ("abaa", [NEW], [])),
        ({}, ["NEWS"], ("abda", [NEW], [])),
        ({OTHER: {"b": "f", "d": "f"}}, ["NEWS"], ("abbdaa", [NEW], [OTHER])),
        ({OTHER: {"a": "f"}}, [], ("ab" + "abaa", [NEW], [])),
        ({OTHER: {"a": "ppf"}}, [], ("abaa" + "abaa", [NEW], [])),
        ({OTHER: {"b": "f"}}, [], ("abbaa", [NEW, OTHER], [])),
        ({OTHER: {"b": "fp"}}, [], ("abb" + "abaa", [NEW], [])),
        ({"calc.py::gone": {"a": "-"}}, [], ("abaa", [NEW], ["calc.py::gone"])),
    ],
    ids=[
        "plain",
        "documents that change nothing",
        "a test that needs the documents",
        "broken",
        "flaky",
        "an untouched test is fixed",
        "an untouched test failed by chance",
        "a doctest is removed",
    ],
)
def test_the_tests_run_again_only_where_there_is_doubt(histories, documents, expected):
    assert observed(histories, documents=documents) == expected


def test_a_race_must_show_in_every_run_before_the_commit():
    assert observed({}, may_miss=True) == ("abbbaa", [NEW], [])
    with pytest.raises(UnfitCommitError, match="but flaky tests"):
        observed({NEW: {"b": "ffp"}}, may_miss=True)


def test_what_a_runner_cannot_skip_is_exempted_with_no_further_run():
    histories = {"broken": {"a": "f"}, "flaky": {"a": "pfp"}}
    assert observed(histories, runner=None) == ("abaa", [NEW], ["broken", "flaky"])


@pytest.mark.parametrize(
    ("name", "history", "listed"),
    [
        ("test_new.py::test_port[80{}]", {"b": "f"}, ["test_new.py::test_port[*]"]),
        ("new.js::at 0x7f00aa0{} once", {"b": "f"}, ["new.js::at * once"]),
        ("shop::TestId/seed_{}", {"b": "f"}, ["shop::TestId/seed_*"]),
        ("test_old.py::test_port[80{}]", {}, []),
        ("at address {}", {}, []),
    ],
)
def test_a_changing_id_is_listed_as_a_glob_and_costs_no_run(name, history, listed):
    assert observed({name: history}) == ("abaa", sorted([NEW, *listed]), [])


def test_a_skip_that_is_seen_to_take_another_test_is_given_up():
    """Here a test is skipped if its id is anywhere in the command."""
    histories = {f"{NEW}_flaky": {"a": "f"}}
    assert observed(histories) == ("ab" + "ab" + "abaa", [NEW], [f"{NEW}_flaky"])


def test_a_skip_that_would_take_another_test_is_not_tried():
    histories = {"a.js::ticks": {"a": "f"}, "b.js::ticks": {}}
    assert observed(histories, runner="jest") == ("abaa", [NEW], ["a.js::ticks"])
