import pytest

from arena_ls.ecosystems.recipe import suite
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.rounds import observe
from tests.support.judging import Testbed

WHOLE = "python -m pytest"
ALONE = f"{WHOLE} test_b.py"


@pytest.mark.parametrize(
    ("needs", "commands"),
    [("calc", [WHOLE] * 2 + [ALONE] * 2), ("test_a", [WHOLE] * 2 + [ALONE] + [WHOLE] * 2)],
    ids=["alike alone", "needs the other file"],
)
def test_a_slow_suite_is_repeated_on_the_deciding_files_if_they_do_the_same_alone(
    tmp_path, monkeypatch, needs, commands
):
    monkeypatch.setattr("arena_ls.scaffold.commits.rounds._QUICK_MS", -1)
    monkeypatch.setattr("arena_ls.scaffold.commits.rounds._ROUNDS_IN_DOUBT", 2)
    testbed = Testbed(tmp_path, monkeypatch).own_pytest_only()
    new = f"import calc, sys\ndef test_b():\n    assert calc.fixed and {needs!r} in sys.modules\n"
    testbed.write({"test_a.py": "def test_a():\n    pass\n", "test_b.py": new})
    ran = []

    def run(check, when, which):
        ran.append(check.command)
        testbed.write({"calc.py": f"fixed = {when == 'after'}"})
        return testbed.judge("test-result", command=check.command)

    change = CommitChange(testbed.root, "b", "a", "Fix", ["test_b.py"], ["calc.py"], [])
    found = observe(change, suite(WHOLE, "", "pytest"), run)
    assert (found.fixed, found.kept) == ({"test_b.py::test_b"}, {"test_a.py::test_a"})
    assert ran == commands
