"""The reference, or else the untouched snapshot, is judged before an agent is paid or blamed."""

import sys
from pathlib import Path

import pytest

from arena_ls.errors import ArenaError
from arena_ls.runner.events import Notice, Observer
from tests.support.samples.projects import BUGGY, FIX, FIXED, patch

# A runner that starts in no time. `tests` yields titles with true, false, or None for a skip.
RUNNER = """\
import json, os, uuid
import calc

def outside(name):
    path = os.path.join({outside!r}, name)
    return open(path).read() if os.path.exists(path) else ""

def tests():
    yield "adds", calc.add(2, 3) == 5
    {more}

words = {{True: "passed", False: "failed", None: "pending"}}
cases = [{{"title": title, "status": words[result]}} for title, result in tests()]
suite = {{"name": "tests/run.py", "assertionResults": cases}}
print(json.dumps({{"numTotalTests": len(cases), "testResults": [suite]}}))
raise SystemExit(any(case["status"] == "failed" for case in cases))
"""
COMMAND = "python -S -m tests.run"
EVERY_TEST = {"id": "tests", "label": "Tests", "type": "test-result", "command": COMMAND}
LISTED = {"id": "tests", "label": "Tests", "type": "patch-validation", "testSuite": COMMAND}
NEEDS_STORE = 'yield "stores", not outside("down")'


@pytest.fixture(autouse=True)
def quick_python(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


def given(project, more, judge=EVERY_TEST, reference=FIXED, others=()):
    runner = RUNNER.format(outside=str(project.outside), more=more)
    project.write({"tests/run.py": runner})
    keys = {}
    if reference:
        project.write({"fix.patch": patch(BUGGY, reference)})
        keys["referenceSolution"] = {"patch": "fix.patch"}
    project.pack(judge, *others, **keys)


def outcomes(project, **sources):
    agents = [project.agent(name, f"write('calc.py', {text!r})") for name, text in sources.items()]
    return {trial.agent: trial.outcome for trial in project.run(*agents).load().trials}


@pytest.mark.parametrize("judge", [EVERY_TEST, {**LISTED, "failToPassTests": ["adds", "op *"]}])
def test_a_test_that_only_the_reference_runs_must_pass(project, judge):
    more = "yield from ((f'op {op}', ok) for op, ok in getattr(calc, 'OPS', {}).items())"
    more += "; yield from [('unlisted', True)] * hasattr(calc, 'OPS')"
    right = FIXED + "OPS = {'mul': True, 'div': True}\n"
    given(project, more, judge, right)
    skips, lacks = right.replace("True}", "None}"), right.replace(", 'div': True", "")
    assert outcomes(project, right=right, skips=skips, lacks=lacks) == {
        "right": "passed",
        "skips": "critical-failed",
        "lacks": "critical-failed",
    }


@pytest.mark.parametrize("reference", [FIXED, None], ids=["reference", "none"])
def test_a_random_title_fails_no_right_answer_and_passes_no_wrong_one(project, reference):
    more = "yield from [(uuid.uuid4().hex[:6] + 'x', calc.add(2, 0) == 2)] * (calc.add(0, 0) != 9)"
    given(project, more, {**LISTED, "failToPassTests": ["adds"]}, reference)
    breaks = "def add(a, b): return 5"
    drops = "def add(a, b): return a + b or 9"
    assert outcomes(project, right=FIXED, breaks=breaks, drops=drops) == {
        "right": "passed",
        "breaks": "critical-failed",
        "drops": "critical-failed",
    }


def test_a_date_in_an_id_may_change_with_the_day_but_not_with_the_patch(project):
    given(project, "yield 'on ' + getattr(calc, 'DAY', outside('today')), True")
    (project.outside / "today").write_text("2031-03-01")
    moves = FIXED + "DAY = '1999-01-01'"
    assert outcomes(project, moves=moves) == {"moves": "critical-failed"}
    (project.outside / "today").write_text("2031-03-02")
    assert outcomes(project, right=FIXED) == {"right": "passed"}


def test_a_listed_id_outlives_its_date_but_a_slip_finds_no_test(project):
    more = "yield 'on 2031-03-02', calc.add(1, 1) == 2"
    given(project, more, {**LISTED, "failToPassTests": ["tests/run.py::on 2031-03-01"]})
    assert outcomes(project, right=FIXED) == {"right": "passed"}
    given(project, more, {**LISTED, "failToPassTests": ["tests/run.py::addz"]})
    with pytest.raises(ArenaError, match="It is not in the report"):
        outcomes(project, right=FIXED)


def test_no_agent_starts_while_the_reference_fails(project):
    given(project, NEEDS_STORE)
    started = project.outside / "started"
    paid = project.agent("paid", f"write({str(started)!r}, '')")
    project.run("noop")
    (project.outside / "down").write_text("yes")
    [trial] = project.run(paid).load().trials
    assert (trial.outcome, trial.ending) == ("unscored", "machine"), "the baseline was cached"
    assert "reference solution now fails the judge tests" in trial.message

    project.write({"README.md": "another snapshot"})
    with pytest.raises(ArenaError, match=r"yaml:\d+: even the reference solution fails.*stores"):
        project.run(paid)
    assert not started.exists()
    events = []
    assert project.run("reference", observer=Observer(events.append)).load().trials[0].judges
    assert any(isinstance(each, Notice) and "even the reference" in each.message for each in events)


def test_an_outage_during_a_trial_blames_nobody_and_stops_the_spending(project):
    given(project, NEEDS_STORE)
    unlucky = project.agent("unlucky", FIX + f"write({str(project.outside / 'down')!r}, 'yes')")
    first, second = project.run(unlucky, repeat=2).load().trials
    assert (first.outcome, first.judges[0].verdict) == ("unscored", "error")
    assert "reference solution fails in the same way" in first.judges[0].message
    assert (second.outcome, second.duration_ms) == ("unscored", None)


def test_an_outage_does_not_excuse_what_the_reference_gets_right(project):
    given(project, NEEDS_STORE)
    assert project.trial(f"write({str(project.outside / 'down')!r}, 'yes')").outcome == "failed"


@pytest.mark.parametrize(("script", "outcome"), [(FIX, "unscored"), ("", "failed")])
def test_the_untouched_snapshot_excuses_a_guard_but_no_deciding_judge(project, script, outcome):
    down = project.outside / "down"
    project.write(
        {"scripts/ping.py": f"import os; raise SystemExit(os.path.exists({str(down)!r}))"}
    )
    guard = {
        "id": "ping",
        "label": "Ping",
        "command": "python -S scripts/ping.py",
        "critical": True,
    }
    given(project, "", reference=None, others=[guard])
    assert project.trial(script + f"write({str(down)!r}, '')").outcome == outcome
