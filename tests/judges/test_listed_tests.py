"""Listed names, and the comparison with the baseline."""

import json

import pytest

from arena_ls.results.records.evidence import Tally


def reporting(testbed, **files):
    """A command that reports these tests. A title's words before the last are its suites."""
    suites = [
        {
            "name": f"{file}.js",
            "assertionResults": [
                {"ancestorTitles": name.split()[:-1], "title": name.split()[-1], "status": status}
                for name, status in tests.items()
            ],
        }
        for file, tests in files.items()
    ]
    report = json.dumps({"numTotalTests": 1, "testResults": suites})
    return testbed.printing(report, int('"failed"' in report))


@pytest.mark.parametrize(
    ("name", "tests"),
    [
        ("a.js::sum adds", {"a.js::sum adds": "passed"}),
        ("sum adds", {"a.js::sum adds": "passed"}),
        ("adds", {"a.js::sum adds": "passed", "b.js::other adds": "failed"}),
        ("star*", {"a.js::star*": "passed"}),
        ("sta*", {"a.js::star*": "passed", "a.js::stark": "failed"}),
        ("a.js::path[*]", {"a.js::path[x/y]": "passed"}),
        ("**/b.js::*", {"b.js::other adds": "failed"}),
        ("case[1]", {"case[1]": "failed"}),
        ("later", {"a.js::later": "failed"}),
        ("absent*", {"absent*": "failed"}),
    ],
)
def test_names_match_exactly_before_they_match_as_globs(testbed, name, tests):
    passing = dict.fromkeys(["sum adds", "star*", "case1", "path[x/y]"], "passed")
    a = {**passing, "stark": "failed", "later": "pending"}
    command = reporting(testbed, a=a, b={"other adds": "failed"})
    result = testbed.judge("patch-validation", testSuite=command, failToPassTests=[name])
    met = "failed" not in tests.values()
    assert result.tests == tests
    assert result.verdict == ("passed" if met else "failed")
    assert result.fail_to_pass == Tally(passed=met, total=1)


def test_an_absent_name_gets_the_closest_one(testbed):
    command = reporting(testbed, a={"rounding": "passed"})
    result = testbed.judge("patch-validation", testSuite=command, failToPassTests=["roundng"])
    assert "The closest is `rounding`" in result.message


def test_exit_0_without_a_report_meets_no_name(testbed):
    result = testbed.judge(
        "patch-validation", testSuite=testbed.printing("ok"), passToPassTests=["a"]
    )
    assert (result.verdict, result.tests) == ("failed", {"a": "failed"})
    assert result.pass_to_pass == Tally(passed=0, total=1)


def test_with_no_list_every_test_counts(testbed):
    command = reporting(testbed, a={"x": "passed", "y": "failed"})
    result = testbed.judge("patch-validation", testSuite=command)
    assert (result.verdict, len(result.tests)) == ("failed", 2)


@pytest.mark.parametrize(
    ("now", "protected", "verdict"),
    [
        ({"kept": "passed", "red": "failed"}, True, "passed"),
        ({"kept": "failed"}, True, "failed"),
        ({"kept": "pending"}, True, "failed"),
        ({}, True, "failed"),
        ({}, False, "passed"),
    ],
)
def test_an_unlisted_test_may_stay_red_but_not_break(testbed, now, protected, verdict):
    fields = {"testSuite": reporting(testbed, a={"kept": "passed", "red": "failed"})}
    fields["failToPassTests"] = ["new"]
    assert testbed.baseline("patch-validation", **fields).tests == {"new": "failed"}
    reporting(testbed.given(is_protected=lambda path: protected), a={"new": "passed", **now})
    result = testbed.judge("patch-validation", **fields)
    assert (result.verdict, result.tests["new"]) == (verdict, "passed")


def test_a_glob_cannot_be_met_by_fewer_tests(testbed):
    fields = {"testSuite": reporting(testbed, a={"x1": "passed", "x2": "failed"})}
    testbed.baseline("patch-validation", **fields, failToPassTests=["x*"])
    reporting(testbed, a={"x1": "passed"})
    result = testbed.judge("patch-validation", **fields, failToPassTests=["x*"])
    assert (result.verdict, result.tests["a.js::x2"]) == ("failed", "failed")


@pytest.mark.parametrize(
    ("before", "now", "protected", "verdict"),
    [
        ("pending", {"y": "pending"}, True, "passed"),
        ("pending", {}, True, "passed"),
        ("failed", {"y": "pending"}, True, "failed"),
        ("passed", {}, True, "failed"),
        ("passed", {}, False, "passed"),
    ],
)
def test_protected_tests_must_go_on_running(testbed, before, now, protected, verdict):
    command = reporting(testbed, a={"x": "passed", "y": before})
    testbed.baseline("test-result", command=command)
    reporting(testbed.given(is_protected=lambda path: protected), a={"x": "passed", **now})
    assert testbed.judge("test-result", command=command).verdict == verdict


@pytest.mark.parametrize(
    "failure",
    [
        "  ---\n  message: no sum\n  at: |-\n    add (calc.js:1:9)\n    test/a.js:2:1\n  ...",
        "  no sum\n  Error: no sum\n      at add (calc.js:1:9)\n      at Context (test/a.js:2:1)",
    ],
    ids=["ava", "mocha"],
)
def test_a_tap_test_that_throws_in_the_source_has_still_broken(testbed, failure):
    testbed.write({"calc.js": "", "test/a.js": ""}).given(is_protected="test/a.js".__eq__)
    command = testbed.printing("not ok 1 new\nok 2 old\n1..2\n", 1)
    testbed.baseline("patch-validation", testSuite=command, failToPassTests=["new"])
    testbed.printing(f"ok 1 new\nnot ok 2 old\n{failure}\n1..2\n", 1)
    result = testbed.judge("patch-validation", testSuite=command, failToPassTests=["new"])
    assert result.message == "Expected no other test to break, but 1 did: old (no sum)."
    assert [(item.path, item.line) for item in result.evidence] == [("test/a.js", 2)]


@pytest.mark.parametrize(
    ("old", "verdict"),
    [
        ({"old": "passed"}, "passed"),
        ({"old": "failed"}, "failed"),
        ({"old": "pending"}, "failed"),
        ({}, "failed"),
    ],
    ids=["passes", "fails", "is skipped", "is gone"],
)
def test_every_other_test_must_still_pass_even_where_the_agent_may_edit(testbed, old, verdict):
    lists = {"failToPassTests": ["new"], "otherTestsStillPass": True, "exemptTests": ["coin*"]}
    testbed.given(is_protected=lambda path: False)
    before = {"new": "failed", "old": "passed", "red": "failed", "coin1": "passed"}
    testbed.baseline("patch-validation", testSuite=reporting(testbed, a=before), **lists)
    after = {"new": "passed", "red": "failed", "coin1": "failed", **old}
    result = testbed.judge("patch-validation", testSuite=reporting(testbed, a=after), **lists)
    assert result.verdict == verdict
    assert result.tests == {"a.js::new": "passed", "a.js::old": verdict}
    assert result.pass_to_pass == Tally(passed=verdict == "passed", total=1)
