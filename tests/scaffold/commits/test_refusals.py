from dataclasses import replace

import pytest

from arena_ls.ecosystems.failures import first_error, telling_lines
from arena_ls.ecosystems.recipe import Recipe, SetupStep, suite
from arena_ls.scaffold.commits.changes import UnfitCommitError
from arena_ls.scaffold.commits.diagnosis import UnworkableError, refusal
from arena_ls.scaffold.commits.plans import Plan, after_failed_step
from arena_ls.scaffold.detection import Project
from tests.support.repositories import commit
from tests.support.samples.tap_project import CHECK, commit_fix
from tests.support.scaffolding import from_head

INSTALLER = """\
import sys
print("Resolving\\n" * 30 + "error: the lock file needs version 11\\n" + "Cleaning up\\n" * 30)
sys.exit(1)
"""
FAILING = SetupStep("Install", "python install.py")


def with_recipes(monkeypatch, *recipes):
    monkeypatch.setattr(Project, "recipes", lambda *_: list(recipes))


def test_a_fallback_that_gets_further_does_not_hide_the_first_error(repo, monkeypatch):
    commit_fix(repo, {"install.py": INSTALLER, "needy.py": "import left_pad"})
    needy = suite("python needy.py", "", None)
    with_recipes(monkeypatch, Recipe([FAILING], tests=needy), Recipe(tests=needy))
    with pytest.raises(UnfitCommitError) as refusal:
        from_head(repo)
    heading, cause, *_, fallback, remedy = str(refusal.value).splitlines()
    assert refusal.value.reason == "setup-failed"
    assert "python install.py" in heading
    assert cause.strip() == "error: the lock file needs version 11"
    assert "`python needy.py` (tests-do-not-run)" in fallback
    assert "No module named 'left_pad'" in fallback
    assert "--assist" in remedy


def test_a_fallback_that_works_passes_the_first_error_on(repo, monkeypatch):
    commit_fix(repo, {"install.py": INSTALLER})
    tests = suite(CHECK, "", None)
    with_recipes(monkeypatch, Recipe([FAILING], tests=tests), Recipe(tests=tests))
    assert "Its error: error: the lock file needs version 11" in from_head(repo)[1]


def test_a_build_that_the_tests_need_is_a_judge_before_them(repo, monkeypatch):
    commit_fix(repo, {"build.py": "open('built.py', 'w')"}, imports="import built")
    tests = replace(suite(CHECK, "", None), built_by="python build.py")
    with_recipes(monkeypatch, Recipe(tests=tests))
    assert [each.type for each in from_head(repo)[0].judges] == ["compilation", "patch-validation"]


def test_a_part_of_the_suite_is_not_tried_where_nothing_fails_in_the_whole(repo, monkeypatch):
    commit_fix(repo, {"idle.py": "print('1..1\\nok 1 - a')"})
    part = Recipe(tests=suite(CHECK, "", None), is_narrower=True)
    with_recipes(monkeypatch, Recipe(tests=suite("python idle.py", "", None)), part)
    with pytest.raises(UnfitCommitError, match="Nothing fails before"):
        from_head(repo)


def test_a_stricter_build_is_tried_where_nothing_fails_in_the_usual_one(repo, monkeypatch):
    commit_fix(repo, {"idle.py": "print('1..1\\nok 1 - a')"})
    stricter = Recipe([SetupStep("Configure", "python idle.py")], tests=suite(CHECK, "", None))
    with_recipes(monkeypatch, Recipe(tests=suite("python idle.py", "", None), stricter=stricter))
    assert from_head(repo)[0].judges[0].fail_to_pass_tests == ["adds"]


def test_a_slow_suite_is_given_more_time(repo, monkeypatch):
    monkeypatch.setattr("arena_ls.judges.commands.execution.DEFAULT_TIMEOUT_MS", 1)
    commit_fix(repo, {})
    with_recipes(monkeypatch, Recipe(tests=suite(CHECK, "", None)))
    assert from_head(repo)[0].judges[0].timeout_ms == 1_200_000


def test_a_suite_that_does_not_end_is_refused_and_not_narrowed(repo, monkeypatch):
    monkeypatch.setattr("arena_ls.scaffold.commits.from_commit._SLOW_TESTS_MS", 1)
    monkeypatch.setattr("arena_ls.judges.commands.execution.DEFAULT_TIMEOUT_MS", 1)
    commit_fix(repo, {"tests/test_slow.py": "import time\ntime.sleep(60)\n"})
    with_recipes(monkeypatch, Recipe(tests=suite("python -m pytest", "", "pytest")))
    with pytest.raises(
        UnfitCommitError, match=r"`python -m pytest tests/test_calc\.py`"
    ) as refusal:
        from_head(repo)
    assert refusal.value.reason == "tests-too-slow"


def test_output_with_no_known_error_is_shown_by_its_end():
    output = "".join(f"\x1b[1mline {number}\x1b[0m\r\n\r\n" for number in range(50))
    assert telling_lines(output, 2) == ["line 48", "line 49"]
    assert (first_error(output), first_error(" \n")) == ("line 49", "")


def test_an_installers_cause_is_found_in_indented_output_among_its_warnings():
    lines = ("warn Unknown env config", "error code ETARGET", "error notarget No version of a@1")
    output = "".join(f"  npm {line}\n" for line in (*lines, "error A complete log is in /a"))
    assert first_error(output) == "npm error notarget No version of a@1"
    assert telling_lines(output, 9) == [f"npm {line}" for line in lines[1:]]


def test_an_error_that_several_setups_share_is_shown_once():
    attempts = [
        (f"`{at}`", UnworkableError("setup-failed", text)) for at, text in enumerate("abab")
    ]
    assert refusal(attempts).problem.splitlines() == [
        "a",
        "Also tried: `1` (setup-failed). b",
        "2 other attempts failed in the same way.",
    ]


def test_gradles_cause_is_not_lost_under_its_stack():
    output = (
        "* What went wrong:\nNo luck.\n" + "\tat org.gradle.A.b(A.java:1)\n" * 50 + "BUILD FAILED"
    )
    assert (first_error(output), len(telling_lines(output, 20))) == ("No luck.", 3)


def test_a_refusal_names_the_missing_file_and_the_submodule_that_has_it(repo, monkeypatch):
    commit(repo, {".gitmodules": '[submodule "a"]\r\n\tpath = tests/spec data\r\n'})
    commit_fix(repo, {"needy.py": "open('list')"})
    with_recipes(monkeypatch, Recipe(tests=suite("python needy.py", "", None)))
    with pytest.raises(UnfitCommitError, match=r"not checked out: tests/spec data\. If"):
        from_head(repo)
    assert first_error("FileNotFoundError: list\n1 error") == "FileNotFoundError: list"


def test_a_host_that_cannot_be_reached_is_named():
    error = "error in /tmp/{}/workspace: failed to resolve address for git.example.org: unknown"
    attempts = [(name, UnworkableError("setup-failed", error.format(name))) for name in "ab"]
    _, repeats, advice = refusal(attempts).problem.splitlines()
    assert repeats == "1 other attempt failed in the same way."
    assert advice.startswith("It needs git.example.org, which cannot be reached.")


@pytest.mark.parametrize(
    ("command", "output", "added"),
    [
        (
            "uv pip install --exclude-newer 2019-01-07 pytest",
            "hint: `atomicwrites` was filtered by `exclude-newer` to only include packages "
            "uploaded before 2019-01-07. The latest is v1.4.1, published at 2022-07-08T18:31:40Z.",
            " --exclude-newer-package atomicwrites=2023-01-01T00:00:00Z",
        ),
        (
            "npm install --before=2022-03-29",
            "npm error notarget No matching version found for @a/sites@1.1.89 with a date before",
            " --no-save @a/sites@1",
        ),
    ],
)
def test_only_the_package_that_a_registry_lacks_leaves_its_date(command, output, added):
    first = Plan(None, None, [SetupStep("Install", command)], None, False)
    same, other = replace(first, setup=[*first.setup, FAILING]), replace(first, setup=[FAILING])
    mended, *later = after_failed_step(first, command, output, [same, other])
    assert [each.setup[0].command for each in (mended, later[0])] == [command + added] * 2
    left = after_failed_step(mended, command + added, output, later)
    assert [each.setup for each in left] == [[FAILING]]


@pytest.mark.parametrize(("code", "tries"), [("ETARGET", 0), ("EBADENGINE", 1)])
def test_another_toolchain_is_not_tried_for_a_package_that_is_lost(code, tries):
    first = Plan(None, None, [SetupStep("Install", "npm ci")], None, False)
    later = [replace(first, toolchain={"node": "14"})]
    assert len(after_failed_step(first, "npm ci", f"npm error code {code}", later)) == tries
