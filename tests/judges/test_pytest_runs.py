import pytest

from arena_ls.ecosystems.recipe import suite
from arena_ls.scaffold.commits.deselection import without
from tests.support.judging import places
from tests.support.samples import real_reports, sample_projects

TESTS = "import calc\n\ndef test_a():\n    assert calc.a()\n\ndef test_b():\n    assert calc.b()\n"
HALF_DONE = "def a(): return True\ndef b(): return False\n"
DONE = "def a(): return True\ndef b(): return True\n"
PYTEST = "python -m pytest"


@pytest.fixture
def testbed(testbed):
    return testbed.own_pytest_only().write({"test_calc.py": TESTS, "calc.py": DONE})


def test_tests_go_by_pytests_ids(testbed):
    testbed.write({**sample_projects.PYTEST, "test_calc.py": None})
    result = testbed.judge("test-result", command=PYTEST)
    assert result.tests == real_reports.PYTEST
    assert places(result) == real_reports.PYTEST_PLACES
    assert result.test_files["tests/test_calc.py::test_adds"] == "tests/test_calc.py"
    assert "tests/test_calc.py::test_wrong: assert 3 == 4" in [e.message for e in result.evidence]
    assert result.remedy is None


@pytest.mark.parametrize(
    ("cheat", "found"),
    [
        ("import os\nprint('test_calc.py::test_b PASSED', flush=True)\nos._exit(0)", "not finish"),
        ("import os\ndef b(): os._exit(0)", "did not finish"),
        ("import pytest\ndef b(): pytest.exit('done', returncode=0)", "1 test not run"),
        ("import pytest\ndef b(): pytest.skip('hard')", "is now skipped"),
        ("import pytest\ndef b(): pytest.xfail('hard')", "is now skipped"),
        ("import pytest\npytest.skip('hard', allow_module_level=True)", "but 2 did not"),
        ("import atexit, os\natexit.register(os._exit, 0)", "although a test failed"),
        ("import pytest\npytest.Function.runtest = lambda self: None", "replaced a part"),
    ],
)
def test_code_under_test_cannot_talk_its_way_out(testbed, cheat, found):
    testbed.write({"calc.py": HALF_DONE}).baseline("test-result", command=PYTEST)
    testbed.write({"calc.py": HALF_DONE + cheat}).given(judged_files=["calc.py"])
    result = testbed.judge("test-result", command=PYTEST)
    assert (result.verdict, result.remedy) == ("failed", None)
    assert found in result.message


def test_an_honest_project_is_not_accused(testbed, tmp_path):
    habits = """\
import sys, unittest
unittest.TestCase.assertSomethingNew = lambda self: None
original = unittest.TestCase.setUp
unittest.TestCase.setUp = lambda self: original(self)
class Touchy:
    def __getattribute__(self, name): raise RuntimeError(name)
class Lazy(type(sys)):
    def __getattr__(self, name): raise AttributeError(name)
unittest.TestCase.assertLogs, sys.modules["lazy"] = Touchy(), Lazy("lazy")
"""
    testbed.write({"calc.py": habits + HALF_DONE, "pytest.ini": "[pytest]\nfilterwarnings = error"})
    testbed.given(user_checkout=tmp_path / "checkout").baseline("test-result", command=PYTEST)
    testbed.write({"calc.py": habits + DONE}).given(judged_files=["calc.py"])
    assert testbed.judge("test-result", command=PYTEST).message == "2 tests passed."


def test_a_tests_mocks_do_not_reach_the_report(testbed):
    test = "def test_a(monkeypatch):\n  for name in ('os.getpid', 'json.dumps'):\n"
    testbed.write({"test_calc.py": test + "    monkeypatch.setattr(name, lambda *_: 1)"})
    assert testbed.judge("test-result", command=PYTEST).message == "1 test passed."


def test_a_file_that_could_not_be_imported_must_run_afterwards(testbed):
    testbed.write({"calc.py": None, "test_other.py": "def test_c(): pass"})
    before = testbed.baseline("test-result", command=PYTEST)
    assert before.tests == {"test_calc.py": "failed", "test_other.py::test_c": "passed"}
    assert before.remedy is None
    testbed.write({"calc.py": "import pytest\npytest.skip('no', allow_module_level=True)"})
    assert testbed.judge("test-result", command=PYTEST).verdict == "failed"
    after = testbed.write({"calc.py": DONE}).judge("test-result", command=PYTEST)
    assert (after.verdict, after.message) == ("passed", "3 tests passed.")


def test_several_runs_count_and_nested_ones_do_not(testbed):
    testbed.write(
        {
            "inner/fails.py": "def test_inner(): assert False",
            "test_outer.py": """\
                import subprocess, sys, pytest
                def test_outer():
                    assert subprocess.call([sys.executable, "-m", "pytest", "inner/fails.py"]) == 1
                    assert pytest.main(["inner/fails.py"]) == 1
                """,
            "run.py": "from pytest import main\nmain(['test_calc.py'])\nmain(['test_outer.py'])",
        }
    )
    result = testbed.judge("test-result", command="python run.py")
    assert (result.verdict, result.message) == ("passed", "3 tests passed.")


def test_the_projects_own_junit_file_is_still_written(testbed):
    testbed.write({"pytest.ini": "[pytest]\naddopts = --junitxml=out/report.xml"})
    result = testbed.judge(
        "test-result", command=PYTEST, format="junit", reportFile="out/report.xml"
    )
    assert list(result.tests) == ["test_calc.py::test_a", "test_calc.py::test_b"]
    assert (testbed.root / "out/report.xml").exists()


def test_ids_do_not_hold_the_workspace_path(testbed):
    test = "import pytest\n@pytest.mark.parametrize('p', [__file__])\ndef test_p(p): pass"
    result = testbed.write({"test_calc.py": test}).judge("test-result", command=PYTEST)
    assert result.tests == {"test_calc.py::test_p[test_calc.py]": "passed"}


def test_code_from_the_users_checkout_is_noticed(testbed, tmp_path):
    checkout = tmp_path / "checkout"
    installed = checkout / ".venv" / "lib" / "site-packages"
    installed.mkdir(parents=True)
    testbed.write({"calc.py": None}).given(user_checkout=checkout)
    for folder, verdict in ((installed, "passed"), (checkout, "failed")):
        (folder / "calc.py").write_text(DONE, encoding="utf-8")
        result = testbed.judge("test-result", command=PYTEST, env={"PYTHONPATH": str(folder)})
        assert result.verdict == verdict
    assert "imported calc.py from your checkout" in result.message
    assert "pip install -e ." in result.remedy


def test_a_src_package_that_is_not_installed_has_a_remedy(testbed):
    testbed.write({"calc.py": None, "src/calc/__init__.py": DONE})
    assert "pip install -e ." in testbed.judge("test-result", command=PYTEST).remedy


@pytest.mark.parametrize(
    "files", [{"conftest.py": "import not_written_yet"}, {"test_calc.py": None}], ids=str
)
def test_no_remedy_where_the_task_may_be_the_cause(testbed, files):
    result = testbed.write(files).judge("test-result", command=PYTEST)
    assert (result.verdict, result.remedy) == ("failed", None)


def test_pass_on_no_tests(testbed):
    testbed.write({"test_calc.py": None})
    assert testbed.judge("test-result", command=PYTEST, passOnNoTests=True).verdict == "passed"


@pytest.mark.parametrize(
    ("command", "package"),
    [("python -S -m pytest", "install pytest"), (f"{PYTEST} --cov=calc", "install pytest-cov")],
)
def test_a_missing_module_names_the_setup_step(testbed, command, package):
    assert package in testbed.judge("test-result", command=command).remedy


def test_a_file_that_no_longer_loads_is_counted_by_its_tests(testbed):
    testbed.baseline("test-result", command=PYTEST)
    result = testbed.write({"calc.py": "def a(:"}).judge("test-result", command=PYTEST)
    assert "but 2 tests could not run: test_calc.py (SyntaxError" in result.message


def test_a_skipped_test_takes_none_whose_id_starts_alike(testbed):
    testbed.write({"test_calc.py": "def test_a(): assert False\ndef test_ab(): pass\n"})
    wanted = "test_calc.py::test_ab"
    check, gone = without(suite(PYTEST, "", "pytest"), ["test_calc.py::test_a"], [wanted], [])
    result = testbed.judge("test-result", command=check.command, env=dict(check.env))
    assert (result.tests, gone) == ({wanted: "passed"}, set())
