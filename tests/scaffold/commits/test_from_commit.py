import json
import shutil

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.results.records.proofs import load_proof
from arena_ls.runner.events import Observer
from arena_ls.runner.proof.working_tree import judge_working_tree
from arena_ls.runner.request import Options
from arena_ls.scaffold.commits.changes import UnfitCommitError
from tests.support.repositories import arena, arena_json, commit, git, write
from tests.support.samples.projects import BUGGY, FIXED
from tests.support.samples.tap_project import CHECK, commit_fix
from tests.support.scaffolding import NODE_TEST, from_head

OLD_TESTS = "from calc import add\n\ndef test_zero():\n    assert add(2, 0) == 2\n"
NEW_TESTS = OLD_TESTS + "\ndef test_adds():\n    assert add(2, 3) == 5\n"


def buggy(repo):
    return commit(repo, {"calc.py": BUGGY, "tests/test_calc.py": OLD_TESTS})


def test_a_fix_becomes_a_proven_pack_and_the_checkout_is_untouched(repo):
    parent = commit(repo, {"src/calc.py": BUGGY, "tests/test_calc.py": OLD_TESTS})
    changelog_test = "def test_log():\n    assert 'Adds' in open('CHANGELOG.md').read()\n"
    fix = commit(
        repo,
        {
            "src/calc.py": FIXED,
            "tests/test_calc.py": NEW_TESTS,
            "tests/test_[log].py": changelog_test,
            "CHANGELOG.md": "Adds.\n",
        },
        "Fix add (#12)\n\nIt subtracts its second number.\n\nSigned-off-by: A <a@example.invalid>",
    )
    write(repo, {"src/calc.py": "unsaved work"})
    index, refs = (repo / ".git/index").read_bytes(), git(repo, "show-ref", "--head")

    pack, _ = from_head(repo)

    assert (pack.base_commit, pack.reference_solution.commit) == (parent, fix)
    assert pack.prompt == "Fix add\n\nIt subtracts its second number.\n"
    assert pack.expected_changed_paths == ["src/calc.py"]
    assert pack.setup_commands == []
    assert pack.judges[0].fail_to_pass_tests == ["tests/test_calc.py::test_adds"]
    assert pack.judges[0].other_tests_still_pass
    assert (repo / ".git/index").read_bytes() == index
    assert git(repo, "show-ref", "--head") == refs
    assert (repo / "src/calc.py").read_text() == "unsaved work"
    run = arena_json("run", "--task", "made.taskpack.yaml", "--agents", "noop,reference", cwd=repo)
    outcomes = {trial["agent"]: trial["outcome"] for trial in run["trials"]}
    assert outcomes == {"noop": "failed", "reference": "passed"}
    assert "unproven" not in [caveat["code"] for caveat in run["caveats"]]
    assert "draft-prompt" in [caveat["code"] for caveat in run["caveats"]]
    assert arena("validate", "made.taskpack.yaml", cwd=repo).returncode == 0


@pytest.mark.slow
def test_four_runs_give_the_proof_that_prove_gives_and_the_baseline(repo, tmp_path):
    counter = tmp_path / "counter"
    counting = f"open({str(counter)!r}, 'a').write('.')"
    commit(repo, {"calc.py": BUGGY, "tests/test_calc.py": OLD_TESTS, "conftest.py": counting})
    commit(repo, {"calc.py": FIXED, "tests/test_calc.py": NEW_TESTS, "CHANGELOG.md": "Adds."})
    flags = ["made.taskpack.yaml", "--sandbox", "off"]

    def stored_proof():
        durations = {"__all__": {"duration_ms"}}
        varying = {"created_at": True, "baseline": durations, "reference": durations}
        return load_proof(repo, pack.id).model_dump(exclude=varying)

    arena("init-taskpack", "--from-commit", "HEAD", "--output", *flags, cwd=repo)
    pack = load_pack(repo / "made.taskpack.yaml").pack
    derived = stored_proof()
    assert len(counter.read_text()) == 4
    arena("run", "--agents", "reference", "--task", *flags, cwd=repo)
    assert len(counter.read_text()) == 4 + 1
    assert arena("prove", *flags, cwd=repo).returncode == 0
    assert len(counter.read_text()) == 4 + 1 + 4
    assert stored_proof() == derived


@pytest.mark.parametrize("has_proof", [True, False])
def test_a_working_tree_that_breaks_another_test_fails_the_mined_judge(repo, has_proof):
    commit_fix(repo, {})
    from_head(repo, test_command=CHECK)
    if not has_proof:
        shutil.rmtree(repo / ".arena" / "proofs")
    write(repo, {"calc.py": "def add(a, b): return 5"})
    pack_file = load_pack(repo / "made.taskpack.yaml")
    [result] = judge_working_tree(pack_file, Options(sandbox="off"), Observer()).judges
    assert (result.verdict, result.tests) == ("failed", {"adds": "passed", "zero": "failed"})


@pytest.mark.slow
def test_a_flaky_test_is_neither_listed_nor_run(repo, tmp_path):
    flaky = f"""\
        from pathlib import Path

        def test_coin():
            counter = Path({str(tmp_path / "counter")!r})
            with counter.open("a") as file:
                file.write(".")
            assert len(counter.read_text()) % 3
    """
    unloadable = "import absent\ndef test_a(): pass\ndef test_b(): pass\n"
    write(repo, {"tests/test_store.py": unloadable})
    commit(repo, {"calc.py": BUGGY, "tests/test_calc.py": OLD_TESTS, "tests/test_coin.py": flaky})
    commit(repo, {"calc.py": FIXED, "tests/test_calc.py": NEW_TESTS})
    pack, warnings = from_head(repo)
    [judge] = pack.judges
    assert "test_coin" not in str(judge.fail_to_pass_tests + judge.exempt_tests)
    assert "--deselect=tests/test_coin.py::test_coin" in judge.test_suite
    assert "Left out as flaky: 1 test" in warnings
    assert "source changes: 2 tests (tests/test_store.py)" in warnings


@pytest.mark.slow
def test_a_suite_of_many_files_is_narrowed_to_the_commits_tests(repo, monkeypatch):
    monkeypatch.setattr("arena_ls.scaffold.commits.from_commit._MOST_TEST_FILES", 1)
    test = NODE_TEST + "import {n} from './n.mjs';\ntest('n', () => assert(n));\n"
    endless = "setInterval(() => {}, 1000);"
    commit(repo, {"n.mjs": "export const n = 0;", "old.test.mjs": test, "slow.test.mjs": endless})
    write(repo, {"package.json": '{"version": "2.0.0"}'})
    commit(
        repo, {"n.mjs": "export const n = 1;", "old.test.mjs": None, "new.test.mjs": test + "//"}
    )
    pack, warnings = from_head(repo)
    assert pack.judges[0].test_suite == "node --test new.test.mjs"
    assert "only the commit's test files" in warnings
    assert "No test passed before" in warnings
    assert "package.json" not in warnings


@pytest.mark.parser
def test_a_merge_into_a_node_package_of_a_monorepo(repo):
    package = json.dumps({"type": "module", "scripts": {"test": "node --test"}})
    test = NODE_TEST + "import * as calc from '../calc.js';\n"
    test += "test('zero', () => assert.equal(calc.add(1, 0), 1));\n"
    source = "export const add = (a, b) => a + b;\n"
    files = {"package.json": package, "calc.js": source, "test/calc.test.js": test}
    commit(repo, {f"web/{path}": text for path, text in files.items()})
    git(repo, "switch", "-qc", "feature")
    test += "test('says \"no\": #1 *', () => assert.equal(calc.negate(1), -1));\n"
    source += "export {negate} from '#sign';\n"
    aliased = json.dumps({**json.loads(package), "imports": {"#sign": "./sign.js"}})
    write(repo, {"web/package.json": aliased, "web/sign.js": "export const negate = (a) => -a;"})
    commit(repo, {"web/calc.js": source, "web/test/calc.test.js": test}, "Turn a number's sign")
    git(repo, "switch", "-q", "main")
    mainline = commit(repo, {"notes.txt": "Unrelated"})
    git(repo, "merge", "-q", "--no-edit", "feature")

    pack, warnings = from_head(repo)

    assert (pack.base_commit, pack.title) == (mainline, "Turn a number's sign")
    assert (pack.setup_commands, pack.judges[0].cwd) == ([], "web")
    assert pack.judges[0].fail_to_pass_tests == ['web/test/calc.test.js::says "no": #1 *']
    assert "need the name `negate`" in warnings
    assert "pass only with the commit's edit to web/package.json" in warnings


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (None, "root-commit"),
        ({"calc.py": FIXED}, "no-test-changed"),
        ({"tests/test_calc.py": NEW_TESTS, "README.md": "Hi"}, "no-source-changed"),
        ({"calc.py": BUGGY + "#", "tests/test_calc.py": OLD_TESTS + "#"}, "nothing-fails-before"),
    ],
)
def test_a_refusal_gives_its_reason_and_leaves_nothing(repo, change, reason):
    buggy(repo)
    if change:
        commit(repo, change)
    with pytest.raises(UnfitCommitError) as refusal:
        from_head(repo)
    assert refusal.value.reason == reason
    assert git(repo, "status", "--porcelain", "--ignored") == ""


def test_a_shallow_clone_is_told_how_to_deepen(repo, tmp_path):
    buggy(repo)
    commit(repo, {"calc.py": FIXED, "tests/test_calc.py": NEW_TESTS})
    git(tmp_path, "clone", "-q", "--depth=1", repo.as_uri(), "shallow")
    result = arena("init-taskpack", "--from-commit", "HEAD", cwd=tmp_path / "shallow")
    assert result.returncode == 2
    assert "git fetch --unshallow" in result.stderr


@pytest.mark.parametrize("command", ["pytest && true", "python -c pass", " "])
def test_a_test_command_that_could_not_run_is_refused(repo, command):
    buggy(repo)
    with pytest.raises(ArenaError, match="test command"):
        from_head(repo, test_command=command)
