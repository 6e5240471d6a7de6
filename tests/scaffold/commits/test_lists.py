import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_ls.ecosystems.reports.cases import Case, Report
from arena_ls.judges.suites.selection import Selector
from arena_ls.scaffold.commits.listing import lists_of
from arena_ls.scaffold.commits.tallying import SortedTests, tally
from arena_ls.scaffold.writing import scalar


def test_tests_are_sorted_by_what_they_did():
    history = {
        "a.py::fixed": "ffpp",
        "a.py::kept": "pppp",
        "a.py::flaky_before": "pfpp",
        "a.py::flaky_after": "ffpf",
        "a.py::broken": "ppff",
        "a.py::red": "ffff",
        "a.py::generated_by_the_fix": "--pp",
        "b.py": "ff--",
        "b.py::could_not_load": "--pp",
        "source.py::doctest": "--pp",
    }
    words = {"p": "passed", "f": "failed"}
    runs = [{n: words[h[at]] for n, h in history.items() if h[at] in words} for at in range(4)]
    assert tally(runs[:2], runs[2:], {"source.py::doctest"}) == SortedTests(
        fixed={"a.py::fixed", "b.py::could_not_load"},
        kept={"a.py::kept"},
        flaky={"a.py::flaky_before", "a.py::flaky_after"},
        broken={"a.py::broken"},
        red={"a.py::red"},
        skipped={"source.py::doctest"},
    )


@pytest.mark.parametrize(
    ("before", "fixed"),
    [
        ({"old": "passed", "red": "failed"}, set()),
        ({"old": "passed", "Uncaught exception in new.js": "failed"}, {"new"}),
        ({}, {"old", "new"}),
    ],
)
def test_a_tap_test_that_was_absent_counts_only_if_a_failure_hid_it(before, fixed):
    after = {"old": "passed", "new": "passed", "red": "failed"}
    assert tally([before], [after], ()).fixed == fixed


def test_thousands_of_tests_take_a_few_lines():
    many = {f"tests/test_{file}.py::test_x[{n}]" for file in "abc" for n in range(2000)}
    lists = lists_of(SortedTests(fixed=many, kept={"tests/test_a.py::test_old"}))
    assert lists.least_fixed == 6000
    assert lists.fail_to_pass == [
        "tests/test_a.py::test_x[*",
        "tests/test_b.py::*",
        "tests/test_c.py::*",
    ]


@pytest.mark.parametrize("seed", range(10))
def test_the_fail_to_pass_list_selects_exactly_its_tests(seed):
    pick = random.Random(seed)
    files, letters = ["t/a.py", "t/ab.py", "t/u/[id].js", "v.py"], "aaabbb_ []()*{}/|!+@?.\\"
    names = [
        f"{pick.choice(files)}::{''.join(pick.choices(letters, k=n % 4 + 1))}" for n in range(70)
    ]
    kinds = {name: pick.choice(["fixed"] * 8 + ["kept", "red"]) for name in names}
    groups = {kind: {name for name in kinds if kinds[name] == kind} for kind in kinds.values()}
    selector = Selector(Report({name: Case(name, "passed") for name in kinds}))
    names = lists_of(SortedTests(**groups)).fail_to_pass
    selected = {case.id for name in names for case in selector.select(name)}
    assert selected == groups.get("fixed", set())


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text() | st.sampled_from(["1234567", "12e4567", "no", "a: b", "a #b", "*.py", "a\\'\""]))
def test_any_text_survives_yaml(text):
    assert yaml.safe_load(f"- {scalar(text)}") == [text]


def test_a_build_that_always_fails_is_exempt_however_many_tests_it_takes_along():
    red = {"ctest", *(f"ctest::unbuilt_{number}" for number in range(20))}
    assert lists_of(SortedTests(fixed={"ctest::a"}, red=red)).exempt == ["ctest"]
