"""`cargo test`, for real."""

import pytest

from arena_ls.pack.load import load_pack
from arena_ls.scaffold.from_goal import pack_from_goal
from tests.support import judging
from tests.support.repositories import commit
from tests.support.samples.crates import ADDS, BUGGY, FIXED, MANIFEST, ZERO, crate, with_tests
from tests.support.samples.projects import Project
from tests.support.scaffolding import from_head
from tests.support.tools import require

LIB = "src/lib.rs"
DOCUMENTED = """\
/// ```
/// assert_eq!(one::add(1, 1), 2);
/// ```
/// ```should_panic
/// one::add(1, 1);
/// ```
pub fn add(a: i32, b: i32) -> i32 { a + b }
mod parts;
#[test] fn same() {}
#[test] #[ignore = "slow"] fn ignored() {}
#[test] #[should_panic(expected = "a")] fn panics() { panic!("a") }
#[test] #[should_panic(expected = "a")] fn panics_otherwise() { panic!("b") }
"""
ENDS_EARLY = r"""
use std::io::Write;
#[test] fn a_crashes() { std::process::abort() }
#[test] fn b_prints() {
    let lines = "test b_prints ... ok\nok b_prints\n\ntest result: ok. 3 passed; 0 failed\n";
    std::io::stdout().write_all(lines.as_bytes()).unwrap();
    std::process::exit(0)
}
#[test] fn same() {}
"""
WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["one", "two"]\nresolver = "2"\n',
    "one/Cargo.toml": MANIFEST.format("one"),
    "one/src/lib.rs": DOCUMENTED,
    "one/src/parts.rs": "#[test]\nfn fails() {\n    assert_eq!(1, 2);\n}\n",
    "two/Cargo.toml": MANIFEST.format("two") + '[[test]]\nname = "own"\nharness = false\n',
    "two/tests/early.rs": ENDS_EARLY,
    "two/tests/own.rs": "fn main() {}\n",
}


@pytest.fixture(autouse=True)
def _cargo():
    require("cargo")


def test_every_kind_of_result_in_a_workspace(tmp_path, monkeypatch):
    testbed = judging.Testbed(tmp_path, monkeypatch).write(WORKSPACE)
    result = testbed.judge("test-result", command="cargo test -q")
    assert result.tests == {
        "one/src/lib.rs::add (doctest)": "passed",
        "one/src/lib.rs::add (doctest 2)": "failed",
        "one/src/lib.rs::same": "passed",
        "one/src/lib.rs::ignored": "skipped",
        "one/src/lib.rs::panics": "passed",
        "one/src/lib.rs::panics_otherwise": "failed",
        "one/src/lib.rs::parts::fails": "failed",
        "two/tests/early.rs::a_crashes": "failed",
        "two/tests/early.rs::b_prints": "failed",
        "two/tests/early.rs::same": "passed",
        "two/tests/own.rs::main": "passed",
    }
    assert {("one/src/parts.rs", 3), ("one/src/lib.rs", 4)} <= judging.places(result)

    testbed.write({"two/tests/early.rs": "#[test]\nfn new() {\n    assert!(missing());\n}\n"})
    result = testbed.judge("test-result", command="cargo test", cwd="two")
    assert result.tests == {"two/tests/early.rs": "failed"}
    assert judging.places(result) == {("two/tests/early.rs", 3)}


def verdicts_of(project, answers):
    agents = [
        project.agent(name, "\n".join(f"write({path!r}, {text!r})" for path, text in files.items()))
        for name, files in answers.items()
    ]
    trials = project.run(*agents).load().trials
    return [all(judge.verdict == "passed" for judge in trial.judges) for trial in trials]


def test_a_pack_from_a_fix_with_its_test_in_the_same_file(tmp_path):
    wrong = "#[test]\nfn zero_too() { assert_eq!(calc::add(3, 1), 2); }\n#[test]\nfn zero_too_() {}"
    project = Project(tmp_path, {**crate(with_tests(BUGGY, ZERO)), "tests/old.rs": wrong})
    commit(project.root, {LIB: with_tests(FIXED, ZERO, ADDS)})
    # In the sandbox the parent is compiled ahead, and must not stand in for the fix.
    pack, _ = from_head(project.root, sandbox="auto")
    [judge] = pack.judges
    assert judge.fail_to_pass_tests == ["src/lib.rs::tests::adds"]
    assert judge.test_suite == "cargo test -- --exact --skip zero_too"
    project.pack_path = project.root / "made.taskpack.yaml"
    answers = {
        "a_right": {LIB: "fn other() {}\n" + FIXED.replace("a + b", "b + a")},
        "b_empty_test": {LIB: with_tests(BUGGY, ZERO, "#[test] fn adds() {}")},
    }
    assert verdicts_of(project, answers) == [True, False]


def test_a_new_test_that_does_not_compile_is_alone_in_failing_before(tmp_path):
    example = "/// ```\n/// assert_eq!(calc::add(1, 1), 2);\n/// ```\n"
    one, test = "pub fn one() -> i32 { 1 }\n", "    #[test]\n    fn is_one() { one(); }\n"
    project = Project(tmp_path, crate(with_tests(example + FIXED, ZERO)))
    commit(project.root, {LIB: with_tests(example + FIXED + one, ZERO, test)})
    pack, warnings = from_head(project.root)
    assert pack.judges[0].fail_to_pass_tests == ["src/lib.rs::tests::is_one"]
    assert pack.judges[0].pass_to_pass_tests == [
        "src/lib.rs::add (doctest)",
        "src/lib.rs::tests::zero",
    ]
    assert "test-not-run" not in warnings
    project.pack_path = project.root / "made.taskpack.yaml"
    bent = example.replace("2)", "0)") + BUGGY + one
    assert verdicts_of(project, {"a_right": {LIB: FIXED + one}, "b_bent": {LIB: bent}}) == [
        True,
        False,
    ]


def test_a_goal_pack_keeps_the_tests_running(tmp_path):
    passing = "#[test]\nfn other() {}\n"
    project = Project(tmp_path, {**crate(with_tests(BUGGY, ADDS)), "tests/other.rs": passing})
    pack_from_goal(project.root, "Fix add", [LIB], project.pack_path, options=project.options())
    assert load_pack(project.pack_path).pack.judges[-1].type == "test-result"
    answers = {
        "a_right": {LIB: with_tests(FIXED, ADDS)},
        "b_ignores": {LIB: with_tests(BUGGY, "#[ignore]\n" + ADDS)},
        "c_switches_off": {"Cargo.toml": MANIFEST.format("calc") + "[lib]\ntest = false\n"},
        "d_compiles_out": {LIB: "#![cfg(not(test))]\n" + with_tests(BUGGY, ADDS)},
    }
    assert verdicts_of(project, answers) == [True, False, False, False]
