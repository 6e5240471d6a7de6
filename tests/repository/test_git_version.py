"""Which gits are accepted, and how one that is too old is refused."""

import json
import os

import pytest

from arena_ls.errors import ArenaError
from arena_ls.repository.git_version import OldGitError, installed_git
from arena_ls.repository.history import has_commit
from tests.support.launchers import script
from tests.support.repositories import arena, commit

pytestmark = pytest.mark.posix
REFUSAL = "arena-ls needs git 2.32 or later, but"


@pytest.fixture
def install_git(tmp_path, monkeypatch):
    commit(tmp_path / "repo", {"a": ""})
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return lambda body: script(tmp_path / "bin/git", f"#!/bin/sh\n{body}\n")


@pytest.mark.parametrize(
    "version", ["2.32.0", "2.39.5 (Apple Git-154)", "2.47.1.windows.2", "2.100.0-rc1", "3.0.0"]
)
def test_a_vendors_version_is_read(install_git, version):
    install_git(f"printf 'git version {version}\\r\\n'")
    assert installed_git().version == version


@pytest.mark.parametrize(
    "version", ["2.31.8", "2.4.11", "2.30.1 (Apple Git-130)", "2.31.1.windows.1", "1.99.0"]
)
def test_an_older_git_is_refused_and_not_taken_for_a_missing_commit(install_git, tmp_path, version):
    program = install_git(f"echo 'git version {version}'")
    with pytest.raises(OldGitError) as refusal:
        has_commit(tmp_path / "repo", "HEAD")
    assert f"{REFUSAL} {program} is {version}." in str(refusal.value)


def test_an_upgrade_is_noticed_and_then_git_is_asked_no_more(install_git):
    install_git("echo 'git version 2.25.1'")
    with pytest.raises(OldGitError):
        installed_git()
    install_git("echo 'git version 2.50.0'")
    assert installed_git().version == "2.50.0"
    install_git("exit 1")
    assert installed_git().version == "2.50.0"


def test_a_wrapper_that_hides_the_version_is_trusted(install_git):
    install_git("echo 'our own wrapper 1.0'")
    assert installed_git().version is None


def test_a_git_that_does_not_start_says_why(install_git):
    install_git("echo 'xcode-select: No developer tools were found' >&2; exit 1")
    with pytest.raises(ArenaError, match="git does not start: xcode-select: No developer tools"):
        installed_git()


def test_a_git_in_the_current_folder_is_not_run(install_git, tmp_path, monkeypatch):
    monkeypatch.chdir(install_git("echo 'git version 2.50.0'").parent)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(tmp_path / "none")]))
    with pytest.raises(ArenaError, match=r"git was not found. Install git 2\.32 or later"):
        installed_git()


@pytest.mark.parametrize("command", ["doctor", "mine"])
def test_the_command_line_refuses_an_older_git(install_git, tmp_path, command):
    install_git("echo 'git version 2.30.2'")
    result = arena(command, "--json", cwd=tmp_path / "repo")
    assert result.returncode == 2
    assert REFUSAL in json.loads(result.stdout)["error"]
