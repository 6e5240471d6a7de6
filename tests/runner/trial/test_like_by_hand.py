"""What passes in the user's own checkout passes as a judge."""

import sys
from pathlib import Path

import pytest

from arena_ls.repository.task import Manifest
from tests.support.launchers import isolating_backend
from tests.support.repositories import commit, git, write
from tests.support.samples.projects import FIX, HAS_FIX, said, verdicts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The steps are shell scripts.")


@pytest.fixture(params=["off", "auto"])
def sandbox(request):
    if request.param != "off":
        isolating_backend()
    return request.param


def script_judge(project, script):
    project.write({"check.sh": f"set -ex\n{script}\n"})
    return {"id": "check", "label": "Check", "type": "command", "command": "sh check.sh"}


@pytest.mark.posix
def test_the_temporary_folder_leaves_room_for_a_socket_and_goes_with_the_run(project, sandbox):
    project.pack(script_judge(project, "test ${#TMPDIR} -le 17"))
    stored = project.run(project.agent("agent", "print(os.environ['TMPDIR'])"), sandbox=sandbox)
    [trial] = stored.load().trials
    assert verdicts(trial) == {"check": "passed"}
    assert not Path(said(stored, trial).strip()).exists()


@pytest.mark.posix
def test_each_judging_has_the_home_that_setup_left(project, sandbox, tmp_path, monkeypatch):
    users = tmp_path / "user"
    files = {".npmrc": "registry=x", ".gitconfig": "[user]\nname = Me\n", ".app/state": "old"}
    files |= {".tool/bin/tool": '#!/bin/sh\ncat "$HOME/.tool/version"', ".tool/version": "7"}
    write(users, files)
    (users / ".tool/bin/tool").chmod(0o755)
    (users / ".netrc").symlink_to(project.root / "calc.py")
    before = {path: path.lstat().st_mtime_ns for path in users.rglob("*")}
    monkeypatch.setenv("HOME", str(users))
    monkeypatch.setenv("PATH", str(users / ".tool/bin"), prepend=":")
    script = """
        test "$(tool) $(git config --global user.name) $(cat ~/.npmrc)" = "7 Me registry=x"
        test ! -e ~/.netrc
        rm ~/from-setup; mkdir ~/.app; mkdir -p ~/.cache; mkdir ~/.cache/app
        git config --global user.name Other; echo more >> ~/.npmrc
    """
    project.write({"setup.sh": "touch ~/from-setup"})
    setup = [{"label": "Install", "command": "sh setup.sh"}]
    project.pack(script_judge(project, script), HAS_FIX, setupCommands=setup)
    agent = project.agent("agent", FIX + "print(os.environ['HOME'])")
    stored = project.run(agent, sandbox=sandbox)
    [trial] = stored.load().trials
    assert verdicts(trial) == {"check": "passed", "fix": "passed"}
    assert said(stored, trial).strip() == str(users)
    assert {path: path.lstat().st_mtime_ns for path in users.rglob("*")} == before


def test_git_describes_the_commit_as_it_was_and_shows_no_history(project):
    git(project.root, "-c", "user.name=T", "-c", "user.email=t@t", "tag", "-am", "Secret", "v1.2")
    commit(project.root, {"a": "1"})
    git(project.root, "tag", "cli/v0.3")
    commit(project.root, {"a": "2"})
    base = commit(project.root, {"a": "3"})
    commit(project.root, {"a": "4"})
    git(project.root, "tag", "v2.0")
    setup = [{"label": "Version", "command": "git tag --list"}]
    project.pack(HAS_FIX, baseCommit=base, setupCommands=setup)
    script = """
        for flags in ([], ["--tags"], ["--tags", "--match=v*"]):
            print(git("describe", "--dirty", *flags).strip().rpartition("-g")[0])
        print(*git("tag").split(), len(set(git("log", "--format=%T").split())))
        print(git("fsck", "--unreachable") + git("status", "--short"), "Secret" in git("tag", "-n"))
    """
    stored = project.run(project.agent("agent", script))
    printed = said(stored, stored.load().trials[0]).split()
    assert printed == ["v1.2-3", "cli/v0.3-2", "v1.2-3", "cli/v0.3", "v1.2", "1", "False"]


def test_a_stored_task_may_have_no_tags():
    stored = {"pack_path": "p", "snapshot": "s", "base_commit": None, "hidden": {}}
    stored |= {"reference": None, "wrong": [], "own_python": False}
    assert Manifest.model_validate(stored).tags == []


def test_a_reference_may_add_a_file_that_setup_makes_too(project):
    base = commit(project.root, {"setup.sh": "echo made > version.lock\n"})
    fix = commit(project.root, {"version.lock": "pinned\n"})
    project.pack(
        {**HAS_FIX, "path": "version.lock", "pattern": "pinned"},
        baseCommit=base,
        referenceSolution={"commit": fix},
        setupCommands=[{"label": "Lock", "command": "sh setup.sh"}],
    )
    trials = project.run("reference", "noop").load().trials
    assert {trial.agent: verdicts(trial)["fix"] for trial in trials} == {
        "reference": "passed",
        "noop": "failed",
    }
