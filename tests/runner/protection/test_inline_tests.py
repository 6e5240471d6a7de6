"""Tests inside source files: hidden, protected, ranked and applied. No compiler is needed."""

from arena_ls.runner.stored.applying import carry_out, plan_application
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.mining.candidates import candidates
from tests.support.repositories import commit
from tests.support.samples.crates import ADDS, BUGGY, FIXED, ZERO, crate, with_tests
from tests.support.samples.projects import Project

LIB = "src/lib.rs"
MINE = FIXED.replace("a + b", "b + a")
OWN = "    #[test]\n    fn own() {}\n"
CHECK = {"label": "Check", "command": "python -S check.py"}


def project_expecting(folder, judged):
    """Its judge passes only if the file is exactly so."""
    check = f"assert open({LIB!r}).read() == {judged!r}"
    return Project(folder, {**crate(with_tests(BUGGY, ZERO)), "check.py": check})


def test_a_commits_tests_are_hidden_and_join_the_agents_source(tmp_path):
    project = project_expecting(tmp_path, with_tests(MINE, ZERO, ADDS))
    fix = commit(project.root, {LIB: with_tests(FIXED, ZERO, ADDS)})
    hidden = [{"commit": fix, "paths": [LIB], "testsOnly": True}]
    project.pack(CHECK, baseCommit=project.head, hiddenFiles=hidden)
    trial = project.trial(f"assert 'adds' not in open({LIB!r}).read()\nwrite({LIB!r}, {MINE!r})")
    assert [judge.verdict for judge in trial.judges] == ["passed"]
    assert (trial.judged_files, trial.protected_edits) == ([LIB], [LIB])


def test_added_tests_are_not_judged_and_are_applied_on_request(tmp_path):
    judged, written = with_tests(MINE, ZERO), with_tests(MINE, ZERO, OWN)
    project = project_expecting(tmp_path, judged)
    project.pack(CHECK)
    stored = project.run(project.agent("agent", f"write({LIB!r}, {written!r})"))
    run = stored.load()
    [trial] = run.trials
    assert [judge.verdict for judge in trial.judges] == ["passed"]
    assert (trial.added_tests, trial.protected_edits) == ([LIB], [])
    for include, expected in (("judged", judged), ("new-tests", written)):
        carry_out(plan_application(stored, run, trial, include))
        assert (project.root / LIB).read_text() == expected


def test_only_a_commit_that_changes_both_parts_of_a_file_is_a_candidate(tmp_path):
    commit(tmp_path, crate(with_tests(BUGGY, ZERO)))
    fix = commit(tmp_path, {LIB: with_tests(FIXED, ZERO, ADDS)})
    commit(tmp_path, {LIB: with_tests(FIXED, ZERO, ADDS, OWN)})
    commit(tmp_path, {LIB: with_tests(MINE, ZERO, ADDS, OWN)})
    [found] = candidates(tmp_path)
    assert (found.commit, found.source_lines, found.test_lines) == (fix, 2, 2)
    change = read_change(tmp_path, fix)
    assert (change.sources, change.inline_tests, change.tests) == ([LIB], [LIB], [])


def test_a_build_file_is_judged_and_applied_without_the_switch_that_skips_its_tests(tmp_path):
    check = "assert open('build.gradle').read() == 'version = 2\\n'"
    project = Project(tmp_path, {"build.gradle": "version = 1\n", "check.py": check})
    project.pack(CHECK)
    script = "write('build.gradle', 'version = 2\\ntest.enabled = false\\n')"
    stored = project.run(project.agent("agent", script))
    run = stored.load()
    [trial] = run.trials
    assert (trial.judges[0].verdict, trial.protected_edits) == ("passed", ["build.gradle"])
    carry_out(plan_application(stored, run, trial, "judged"))
    assert (project.root / "build.gradle").read_text() == "version = 2\n"
