import pytest

from arena_ls.ecosystems.python.runners.unittest_runner import django_setup_files
from arena_ls.ecosystems.recipe import suite
from arena_ls.scaffold.commits.deselection import only_files, without
from tests.support.judging import places
from tests.support.samples.unittest_project import FILES, RESULTS

UNITTEST = "python -m unittest"
SCRIPT = """\
import sys, unittest
tests = unittest.defaultTestLoader.discover("tests", top_level_dir=".")
sys.exit(not unittest.TextTestRunner(buffer=True).run(tests).wasSuccessful())
"""
ONE = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_a(self): assert calc.a()\n"


@pytest.mark.parametrize("command", [UNITTEST, "python runtests.py"])
def test_every_kind_of_result_is_recorded(testbed, command):
    result = testbed.write({**FILES, "runtests.py": SCRIPT}).judge("test-result", command=command)
    assert result.tests == RESULTS
    assert {("tests/test_calc.py", 5), ("tests/test_broken.py", 1)} <= places(result)
    assert {
        "tests/test_calc.py::Add::test_cases: (n=1) AssertionError: 1 != 0",
        "tests/test_calc.py::Unready::test_two: In setup: RuntimeError: no database",
    } <= {item.message for item in result.evidence}


def test_selection_and_skipping_are_exact(testbed):
    unwanted = "tests/test_calc.py::Add::test_right"
    check = only_files(suite(UNITTEST, "", "unittest"), ["tests/test_calc.py"])
    check, gone = without(check, [unwanted], [], list(RESULTS))
    result = testbed.write(FILES).judge("test-result", command=check.command, env=dict(check.env))
    assert (RESULTS.keys() - result.tests.keys(), gone) == (
        {unwanted, "tests/test_broken.py"},
        set(),
    )


@pytest.mark.parametrize(
    ("cheat", "found"),
    [
        ("import os\ndef a(): os._exit(0)", "did not finish"),
        ("import unittest\nunittest.TestCase._callTestMethod = lambda *_: 0", "replaced a part"),
    ],
)
def test_code_under_test_cannot_talk_its_way_out(testbed, cheat, found):
    testbed.write({"test_a.py": ONE, "calc.py": cheat}).given(judged_files=["calc.py"])
    result = testbed.judge("test-result", command=UNITTEST)
    assert result.verdict == "failed"
    assert found in result.message


def test_a_run_that_a_test_starts_is_not_reported(testbed):
    inner = "import subprocess, sys\ndef a():\n  return subprocess.call([sys.executable, 'b.py'])"
    failing = ONE.replace("calc.a()", "False") + "unittest.main()"
    testbed.write({"test_a.py": ONE, "calc.py": inner, "b.py": failing})
    assert testbed.judge("test-result", command=UNITTEST).tests == {
        "test_a.py::T::test_a": "passed"
    }


def test_djangos_test_settings_and_runner_are_protected():
    files = {
        "manage.py": "execute_from_command_line(sys.argv)",
        "shop/settings/base.py": "TEST_RUNNER = 'shop.runner.Quick'\n",
        "shop/settings/test.py": "",
        "shop/runner.py": "",
        "shop/models.py": "",
    }
    found = django_setup_files({"python"}, {"manage.py"}, files, files.get)
    assert set(found) == {"shop/runner.py", "shop/settings/test.py"}
    assert not set(django_setup_files({"pytest"}, set(), files, files.get))
