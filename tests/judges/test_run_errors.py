"""A red test that is tolerated excuses nothing else."""

import json

import pytest

from arena_ls.results.records.evidence import Control


def go_run(testbed, *ends, status=1):
    events = [{"Action": "pass", "Package": "cart", "Test": "TestAdd"}]
    events += [{"Action": "fail", "Package": "db", "Test": "TestRed"}]
    events += [{"Action": "fail", "Package": package} for package in ends]
    return testbed.printing("".join(f"{json.dumps(event)}\n" for event in events), status)


def listed(command):
    return {"testSuite": command, "failToPassTests": ["TestAdd"]}


@pytest.mark.parametrize(
    ("ends", "status", "found"),
    [((), 1, None), (("cart",), 1, "found: cart"), ((), 139, "exit status 139")],
    ids=["only the red test", "a package fails after its tests", "a crash at exit"],
)
def test_a_new_error_outside_the_tests_fails(testbed, ends, status, found):
    testbed.baseline("patch-validation", **listed(go_run(testbed)))
    result = testbed.judge("patch-validation", **listed(go_run(testbed, *ends, status=status)))
    assert result.verdict == ("failed" if found else "passed")
    assert (found or "passed") in result.message


@pytest.mark.parametrize(
    ("control", "verdict"),
    [
        (None, "passed"),
        (Control(reference="passed", run_errors=["cart"]), "passed"),
        (Control(reference="passed"), "failed"),
    ],
    ids=["no reference", "the reference has it", "the reference mends it"],
)
def test_an_old_error_is_excused_unless_the_reference_mends_it(testbed, control, verdict):
    fields = listed(go_run(testbed, "cart", status=101))
    before = testbed.baseline("patch-validation", **fields)
    testbed.given(baseline=[before.model_copy(update={"control": control})])
    assert testbed.judge("patch-validation", **fields).verdict == verdict


def test_a_pytest_plugin_that_fails_the_run_is_seen_beside_a_red_test(testbed):
    conftest = """\
import os, pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop(session):
    yield
    session.testsfailed += os.path.exists("uncovered.py")
"""
    tests = "def TestAdd(): pass\ndef TestRed(): assert False\n"
    testbed.own_pytest_only().write({"conftest.py": conftest, "test_a.py": tests})
    fields = listed("python -m pytest -o python_functions=Test")
    assert testbed.baseline("patch-validation", **fields).run_errors == []
    result = testbed.write({"uncovered.py": ""}).judge("patch-validation", **fields)
    assert (result.verdict, result.run_errors) == ("failed", ["plugin failure"])
