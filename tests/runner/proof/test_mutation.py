import math
from textwrap import dedent

import pytest

from arena_ls.pack.load import load_pack
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.proofs import stored_survivor
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.comparison.planning import frozen_tasks, task_record
from arena_ls.runner.events import Observer
from arena_ls.runner.proof import mutation
from arena_ls.runner.proof.proving import prove, with_strength
from arena_ls.scaffold.additions import add_survivor, dismiss_survivor
from tests.support.repositories import arena
from tests.support.samples.projects import BUGGY, FIXED, HAS_FIX, patch

pytestmark = pytest.mark.parser

REFERENCE = {"referenceSolution": {"patch": "fix.patch"}}
CHECK = {"id": "check", "type": "command", "label": "Check", "command": "python -S check.py"}


def audit(project, fixed, *judges, **keys):
    project.write({"fix.patch": patch(BUGGY, fixed)})
    pack_file = project.pack(*judges, **REFERENCE)
    return pack_file, prove(pack_file, project.options(), Observer(), mutate=True, **keys)


def codes(proof):
    return [caveat.code for caveat in proof.caveats]


def test_survivors_stay_until_they_are_saved_or_dismissed(project):
    def in_runs():
        with frozen_tasks([load_pack(path)], project.options(), Observer()) as [frozen]:
            record = task_record(frozen, Baseline(judges=[]))
            return record.proof, record.surviving_mutants

    pack_file, proof = audit(project, f"{FIXED}A = True\nB = False\n", HAS_FIX)
    path, (first, second) = pack_file.path, proof.strength.survivors[-2:]
    assert proof.proven
    assert (first.change, first.diff) == (
        "`A = True` becomes `A = False`",
        f"@@ -{first.line},1 +{first.line},1 @@\n-A = True\n+A = False",
    )
    assert proof.strength.survivors == [first, second]
    assert in_runs() == ("proven", [first.place, second.place])
    assert "weak-judges" in codes(prove(pack_file, project.options(), Observer()))

    unrun = proof.model_copy(update={"caveats": [Caveat(code="test-not-run", message="No.")]})
    assert codes(with_strength(unrun, proof.strength)) == ["test-not-run", "weak-judges"]

    dismiss_survivor(path, stored_survivor(project.root, proof.task, first.id))
    assert in_runs() == ("proven", [second.place])
    add_survivor(path, second)
    assert in_runs() == ("stale", [])
    again = prove(load_pack(path), project.options(), Observer(), mutate=True)
    assert (again.strength.survivors, "weak-judges" in codes(again)) == ([], False)
    assert [(each.applies, each.rejected_by) for each in again.wrong_solutions] == [(True, [])]


@pytest.mark.slow
def test_the_command_line_settles_survivors_by_their_ids(project):
    def settle(*flags):
        return arena(
            "prove",
            project.pack_path,
            "--repo",
            project.root,
            "--sandbox",
            "off",
            *flags,
            cwd=project.root,
        )

    _, proof = audit(project, f"{FIXED}A = True\nB = False\nC = True\n", HAS_FIX)
    first, second, third = (each.id for each in proof.strength.survivors)
    text = project.pack_path.read_text()
    assert "no surviving mutant other" in settle("--dismiss", first, "--save", "other").stderr
    assert project.pack_path.read_text() == text
    result = settle("--dismiss", first, "--save", second)
    assert result.returncode == 1
    assert f"wrong-mutant-{second}.patch is rejected by no critical judge" in result.stdout
    assert (first in result.stdout, third in result.stdout) == (False, True)


def test_a_mutant_that_loops_is_rejected_long_before_the_timeout(project):
    project.write({"check.py": "from calc import add\nassert add(1, 2) == 3\n"})
    fixed = f"{FIXED}busy = True\nwhile busy:\n    busy = False\n"
    _, proof = audit(project, fixed, {**CHECK, "timeoutMs": 3_600_000})
    changes = [each.change for each in proof.strength.survivors]
    assert "`busy = False` becomes `busy = True`" not in changes
    assert proof.strength.mutants == proof.strength.possible - 1
    assert "`busy` is never true" in changes


@pytest.mark.parametrize(("output", "counted"), [("SyntaxError: no", 0), ("AssertionError", 2)])
def test_a_mutant_that_does_not_compile_is_not_counted(project, output, counted):
    project.write(
        {"check.py": f"if 'a + b' not in open('calc.py').read(): raise SystemExit({output!r})"}
    )
    _, proof = audit(project, FIXED, CHECK)
    assert (proof.strength.mutants, proof.strength.possible) == (counted, counted)
    assert ("unknown" in proof.strength.summary) == (not counted)


def test_too_many_mutants_are_cut_to_the_same_few(project):
    fixed = FIXED + "".join(f"A{number} = True\n" for number in range(9))
    first, second = (audit(project, fixed, HAS_FIX, most_mutants=3)[1].strength for _ in "12")
    assert (first.mutants, first.possible) == (3, 11)
    assert first.survivors == second.survivors != []


def test_judges_that_fail_the_reference_get_no_credit(project):
    _, proof = audit(project, FIXED, {**HAS_FIX, "pattern": "absent"})
    assert proof.strength.summary == "The judges' strength is unknown: none of 2 could be judged."


def test_ablation_skips_comments_and_documents(project):
    notes = "--- /dev/null\n+++ b/CHANGELOG.md\n@@ -0,0 +1 @@\n+Fixed.\n"
    project.write({"fix.patch": patch(BUGGY, f"# Sums.\n{FIXED}") + notes.encode()})
    proof = prove(project.pack(HAS_FIX, **REFERENCE), project.options(), Observer(), ablate=True)
    assert [(hunk.path, hunk.missed_by) for hunk in proof.ablation] == [("calc.py", ["fix"])]


def test_installed_packages_are_compiled_once_and_mutants_each_time(project, tmp_path):
    log = tmp_path / "log"
    check = f"""
        import os, sys
        sys.dont_write_bytecode = False
        sys.path.append(".venv/site-packages")
        kept = [os.path.exists(at + "/__pycache__") for at in (sys.path[-1], ".")]
        print(*kept, file=open({str(log)!r}, "a"))
        import library, calc
        assert calc.add(1, 2) == 3
    """
    install = (
        "import os; os.makedirs('.venv/site-packages'); open('.venv/site-packages/library.py', 'w')"
    )
    project.write({"check.py": dedent(check), "install.py": install})
    project.write({"fix.patch": patch(BUGGY, FIXED)})
    setup = [{"label": "Install", "command": "python -S install.py"}]
    pack_file = project.pack(CHECK, setupCommands=setup, **REFERENCE)
    strength = prove(pack_file, project.options(), Observer(), mutate=True).strength
    assert (strength.mutants, strength.survivors) == (2, [])
    assert log.read_text().splitlines()[-2:] == ["False False", "True False"]


@pytest.mark.slow
@pytest.mark.parametrize(("others", "per_mutant"), [(1, 3), (60, 1)])
def test_only_a_large_suite_has_its_deciding_tests_run_first(
    project, tmp_path, monkeypatch, others, per_mutant
):
    # Whatever the machine's load, the count of tests is what decides here.
    monkeypatch.setattr(mutation, "_SLOW_SUITE_MS", math.inf)
    monkeypatch.setattr(mutation, "_WORTHWHILE", math.inf)
    log = tmp_path / "log"
    tests = f"""
        import pytest, calc
        @pytest.mark.parametrize("n", [1, 2])
        def test_add(n):
            print("ran", file=open({str(log)!r}, "a"))
            assert calc.add(n, 2) == n + 2
        @pytest.mark.parametrize("n", range({others}))
        def test_other(n):
            print("ran", file=open({str(log)!r}, "a"))
    """
    project.write({"test_sums.py": dedent(tests), "fix.patch": patch(BUGGY, FIXED)})
    judge = {**CHECK, "type": "test-result", "command": "python -m pytest test_sums.py"}
    judge["env"] = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    pack_file = project.pack(judge, **REFERENCE)
    proof = prove(pack_file, project.options(), Observer(), mutate=True, most_mutants=1)
    assert (proof.strength.mutants, proof.strength.survivors) == (1, [])
    control = 2 if others > 50 else 0
    assert len(log.read_text().split()) == 4 * (others + 2) + control + per_mutant
