import re

import pytest
from rich.console import Console

from arena_ls.authoring.analysis import analyse
from arena_ls.authoring.run_feedback.solution_findings import solution_problems
from arena_ls.pack.load import load_pack
from arena_ls.reports.terminal.run import print_proof
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.proof.proving import prove
from arena_ls.runner.proof.working_tree import judge_working_tree
from tests.support.samples.projects import BUGGY, FIXED, HAS_FIX, PYTEST, patch, verdicts

SOLUTIONS = {
    "referenceSolution": {"patch": "fix.patch"},
    "wrongSolutions": [{"patch": "wrong.patch"}],
}
GUARD = {**HAS_FIX, "id": "guard", "pattern": "def add"}


@pytest.fixture
def proof_of(project):
    def proof_of(*judges, ablate=False, **keys):
        pack_file = project.pack(*judges, **{**SOLUTIONS, **keys})
        return prove(pack_file, project.options(), Observer(), ablate=ablate)

    wrong = BUGGY.replace("a - b", "a * b")
    project.write({"fix.patch": patch(BUGGY, FIXED), "wrong.patch": patch(BUGGY, wrong)})
    return proof_of


def test_a_proof_says_what_each_judge_is_worth(proof_of):
    never = {**HAS_FIX, "id": "never", "pattern": "absent", "critical": False}
    proof = proof_of(HAS_FIX, GUARD, never)
    assert proof.proven
    assert [(judge.before, judge.after, judge.worth) for judge in proof.judges] == [
        ("failed", "passed", "catches the defect"),
        ("passed", "passed", "guards against regressions"),
        ("failed", "failed", "fails even on the reference"),
    ]
    assert proof.wrong_solutions[0].rejected_by == ["fix"]


@pytest.mark.parametrize(
    ("judge", "keys", "problem"),
    [
        (GUARD, {"changePolicy": {"requireAgentChange": True}}, "Doing nothing passes"),
        ({**HAS_FIX, "pattern": "absent"}, {}, "reference solution does not pass"),
        ({**HAS_FIX, "pattern": "a [+*] b", "regex": True}, {}, "wrong.patch"),
        (HAS_FIX, {"changePolicy": {"forbiddenPaths": ["calc.py"]}}, "change-policy"),
    ],
)
def test_a_weak_pack_is_not_proven(proof_of, judge, keys, problem):
    proof = proof_of(judge, **keys)
    assert not proof.proven
    assert problem in proof.problems[0]


def test_each_alternative_solution_must_pass(project, proof_of):
    patches = {
        "same.patch": patch(BUGGY, f"# Sums.\n{FIXED}"),
        "swapped.patch": patch(BUGGY, BUGGY.replace("a - b", "b + a")),
        "stale.patch": patch("other\n", FIXED),
    }
    project.write(patches)
    listed = [{"patch": name} for name in patches]
    proof = proof_of(HAS_FIX, alternativeSolutions=listed)
    assert [(each.failed_by, each.applies) for each in proof.alternative_solutions] == [
        ([], True),
        (["fix"], True),
        ([], False),
    ]
    assert not proof.proven
    assert "swapped.patch does not pass fix" in proof.problems[0]
    assert "stale.patch does not apply" in proof.problems[1]
    assert proof_of(HAS_FIX, alternativeSolutions=listed[:1]).proven


def test_an_alternative_solution_changes_the_proof_but_not_the_task(project, proof_of):
    def frozen_with(**keys):
        pack_file = project.pack(HAS_FIX, **SOLUTIONS, **keys)
        with frozen_tasks([pack_file], project.options(), Observer()) as [frozen]:
            return frozen.task

    before = frozen_with()
    project.write({"other.patch": patch(BUGGY, f"# Sums.\n{FIXED}")})
    after = frozen_with(alternativeSolutions=[{"patch": "other.patch"}])
    assert after.identity == before.identity
    assert after.proof_key != before.proof_key


def test_a_pack_without_a_reference_is_not_proven(project):
    proof = prove(project.pack(HAS_FIX), project.options(), Observer())
    assert not proof.proven
    assert proof.judges[0].after is None


def test_flaky_tests_are_named(project, proof_of):
    flaky = f"""
        def test_coin():
            with open({str(project.outside / "tosses")!r}, "a") as tosses:
                tosses.write("x")
                assert tosses.tell() != 3
    """
    project.write({"tests/test_coin.py": flaky})
    proof = proof_of(PYTEST, wrongSolutions=[])
    assert not proof.proven
    assert proof.judges[0].worth == "flaky"
    assert proof.judges[0].flaky_tests == ["tests/test_coin.py::test_coin"]


def test_ablation_finds_the_hunk_that_no_judge_misses(project, proof_of):
    project.write({"fix.patch": patch(BUGGY, f"LIMIT = 3\n{FIXED}")})
    proof = proof_of(HAS_FIX, ablate=True)
    assert [(hunk.line, hunk.text, hunk.missed_by) for hunk in proof.ablation] == [
        (1, "+LIMIT = 3", []),
        (3, "-    return a - b\n+    return a + b", ["fix"]),
    ]


def test_a_proof_goes_stale_only_after_an_edit_that_matters(project, proof_of):
    def state():
        return project.run("noop").load().tasks[0].proof

    project.write({"hidden/answer.txt": "42"})
    proof_of(HAS_FIX, hiddenFiles=[{"directory": "hidden"}])
    project.write({"hidden/.answer.txt.swp": "", "hidden/.DS_Store": ""})
    text = project.pack_path.read_text()
    project.pack_path.write_text("# A comment\n" + text.replace("label: Adds", "label: Sums"))
    assert state() == "proven"
    project.pack_path.write_text(text.replace("a + b", "+ b"))
    assert state() == "stale"
    project.pack_path.write_text(text)
    assert state() == "proven"
    project.write({"wrong.patch": patch(BUGGY, "")})
    assert state() == "stale"


def test_the_working_tree_is_judged_despite_a_base_commit(project):
    project.pack(HAS_FIX, GUARD, baseCommit=project.head)
    project.write({"calc.py": FIXED})
    pack_file = load_pack(project.pack_path)
    judgement = judge_working_tree(pack_file, project.options(), Observer(), judge_id="fix")
    assert verdicts(judgement) == {"fix": "passed"}


def test_a_listed_test_that_only_the_reference_has_is_called_out(project, proof_of):
    old, new = (f"require('node:test')('{name}', () => {{}})\n" for name in ("old", "new"))
    project.write({"a.test.js": old, "fix.patch": patch(old, old + new, "a.test.js")})
    judge = {"id": "new", "label": "New", "type": "patch-validation", "failToPassTests": ["new"]}
    proof = proof_of({**judge, "testSuite": "node --test"}, wrongSolutions=[])
    assert (proof.caveats[0].code, proof.caveats[0].judge) == ("failing-tests-edited", "new")
    assert "a.test.js" in proof.caveats[0].message


def test_a_wrong_solution_that_passes_or_does_not_apply_is_explained_on_its_line(project, proof_of):
    sloppy = patch(BUGGY, FIXED.replace("def add", "def  add"))
    project.write({"sloppy.patch": sloppy, "stale.patch": patch("a\n", "b\n")})
    wrong = [{"patch": f"{name}.patch"} for name in ("wrong", "sloppy", "stale")]
    proof = proof_of({**HAS_FIX, "critical": True}, GUARD, wrongSolutions=wrong)
    assert not proof.proven

    text = project.pack_path.read_text()
    found = solution_problems(analyse(text, project.pack_path.name), proof)
    said = {text[where.start : where.end]: message for where, message in found}
    assert list(said) == ["sloppy.patch", "stale.patch"]
    assert said["sloppy.patch"].endswith("It passes fix. It fails guard, which is not critical.")
    assert "does not apply: calc.py does not have the lines expected" in said["stale.patch"]

    console = Console(record=True, width=300)
    print_proof(console, proof, load_pack(project.pack_path))
    line = text.splitlines().index("- patch: stale.patch") + 1
    assert re.search(rf"(?s)stale.patch does not apply\s.*yaml:{line}\n", console.export_text())
