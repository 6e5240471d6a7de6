"""Packs for CMake projects, with the real CMake, compiler and CTest."""

import pytest

from arena_ls.pack.load import load_pack
from arena_ls.scaffold.from_goal import pack_from_goal
from tests.support.repositories import commit
from tests.support.samples.projects import Project, verdicts
from tests.support.scaffolding import from_head

CALC = "int add(int a, int b) { return a - b; }\n"
FIXED = "int add(int a, int b) { return a + b; }\nint twice(int a) { return 2 * a; }\n"
ROOT = """\
cmake_minimum_required(VERSION 3.0)
project(calc C)
option(CALC_BUILD_TESTS "Build the tests" OFF)
add_library(calc calc.c)
add_library(untested other.c)
if(CALC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
"""


def listed(*names, flag=""):
    return "".join(
        f"add_executable({name} {flag} {name}.c)\ntarget_link_libraries({name} calc)\n"
        f"add_test(NAME {name}.works COMMAND {name})\n"
        for name in names
    )


def checking(condition):
    return f"int add(int, int), twice(int);\nint main(void) {{ return !({condition}); }}\n"


def calc(folder, flag=""):
    tests = {
        "tests/zero.c": checking("add(1, 0) == 1"),
        "tests/minus.c": checking("add(3, 1) == 2"),
    }
    lists = {"CMakeLists.txt": ROOT, "tests/CMakeLists.txt": listed("zero", "minus", flag=flag)}
    return Project(folder, {"calc.c": CALC, "other.c": "int other;\n", **tests, **lists})


def outcomes(project, **edits):
    agents = [
        project.agent(name, f"write('calc.c', {FIXED!r}); write(*{edit!r})")
        for name, edit in edits.items()
    ]
    trials = project.run(*agents, sandbox="auto").load().trials
    return {trial.agent: verdicts(trial)["tests"] for trial in trials}


def test_a_commit_whose_test_does_not_link_before_the_fix(tmp_path):
    project = calc(tmp_path)
    new = {"tests/twice.c": checking("twice(2) == 4"), "calc.c": FIXED}
    commit(project.root, new | {"tests/CMakeLists.txt": listed("twice", "zero", "minus")})
    pack, warnings = from_head(project.root, sandbox="auto")
    assert pack.judges[0].fail_to_pass_tests == ["ctest::twice.works"]
    assert r"-E '^(minus\.works)$'" in pack.judges[0].test_suite
    assert "broken by the commit: 1 test" in warnings
    project.pack_path = project.root / "made.taskpack.yaml"
    found = outcomes(project, right=("other.c", "int a;"), broken=("other.c", "not C"))
    assert found == {"right": "passed", "broken": "failed"}


def test_a_list_that_holds_both_the_fix_and_its_test_lends_only_the_test(tmp_path):
    def root(sources, *tests):
        lists = listed(*tests).replace("  ", " tests/")
        return f"project(calc C)\nadd_library(calc {sources})\nenable_testing()\n{lists}"

    files = {"calc.c": CALC, "tests/zero.c": checking("add(1, 0) == 1")}
    head = ROOT.partition("project")[0]
    project = Project(tmp_path, {**files, "CMakeLists.txt": head + root("calc.c", "zero")})
    fix = {"theirs.c": FIXED.partition("\n")[2], "tests/twice.c": checking("twice(2) == 4")}
    commit(project.root, {**fix, "CMakeLists.txt": head + root("calc.c theirs.c", "zero", "twice")})
    from_head(project.root)
    project.pack_path = project.root / "made.taskpack.yaml"
    mine = head + root("calc.c mine.c", "zero")
    inverted = mine + "set_tests_properties(zero.works PROPERTIES WILL_FAIL ON)"
    twice = "int twice(int a) { return a + a; }"
    answers = {
        "right": {"mine.c": twice, "CMakeLists.txt": mine},
        "breaks": {"mine.c": twice, "CMakeLists.txt": inverted, "calc.c": CALC.replace("-", "*")},
    }
    agents = [project.agent(n, f"for f in {e!r}.items(): write(*f)") for n, e in answers.items()]
    found = {trial.agent: verdicts(trial)["tests"] for trial in project.run(*agents).load().trials}
    assert found == {"right": "passed", "breaks": "failed"}


@pytest.mark.parametrize("flag", ["", "EXCLUDE_FROM_ALL"])
def test_no_program_from_before_the_patch_passes(tmp_path, flag):
    project = calc(tmp_path, flag)
    pack_from_goal(project.root, "Tidy calc.c", ["calc.c"], project.pack_path)
    assert load_pack(project.pack_path).pack.judges[0].type == "test-result"
    agents = [
        project.agent(name, f"write('calc.c', {CALC + text!r})")
        for name, text in (("tidy", "/* Subtracts. */"), ("broken", "not C"))
    ]
    trials = project.run(*agents, sandbox="auto").load().trials
    results = {t.agent: next(each for each in t.judges if each.id == "tests") for t in trials}
    assert results["tidy"].message == "2 tests passed."
    assert "3 of 3 failed" in results["broken"].message
    assert results["broken"].evidence[0].path == "calc.c"
