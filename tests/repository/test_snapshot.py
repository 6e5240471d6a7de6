"""Repositories as they really are."""

import os
import shutil
import subprocess

import pytest

from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.runner.trial.testbed import prepare_testbed
from tests.support.repositories import commit, git, write
from tests.support.samples.projects import BUGGY, FILES, FIX, FIXED, HAS_FIX, patch
from tests.support.tools import require

PLAIN = set(FILES)


def everything(root, *, with_times=False):
    found = {}
    for path in root.rglob("*"):
        name = path.relative_to(root).as_posix()
        if path.is_symlink():
            found[name] = path.readlink()
        elif path.is_file() and not name.startswith(".arena/"):
            found[name] = (
                (path.read_bytes(), path.stat().st_mtime_ns) if with_times else path.read_bytes()
            )
    return found


def checked_out(project, repo=None, **keys):
    """The workspace's files, having checked that the user's repository was only read."""
    pack_file = project.pack(HAS_FIX, **keys)
    before = everything(project.root.parent, with_times=True)
    options = Options(repo=repo or project.root, sandbox="off")
    with (
        frozen_tasks([pack_file], options, Observer()) as [frozen],
        prepare_testbed(frozen.task, frozen.guards, Observer()) as testbed,
    ):
        root = testbed.workspace.root
        assert git(root, "status", "--short") == ""
        assert git(root, "rev-list", "--all", "--count") == "1"
        files = {path: data for path, data in everything(root).items() if path[:5] != ".git/"}
    assert everything(project.root.parent, with_times=True) == before
    return files


@pytest.mark.posix
def test_a_dirty_tree_is_taken_as_it_is_and_a_commit_as_it_was(project):
    project.write({"calc.py": FIXED, "staged.txt": "s", "tests/test_calc.py": None})
    git(project.root, "add", "staged.txt")
    project.write({"untracked.txt": "u"})
    assert checked_out(project) == {
        "calc.py": FIXED.encode(),
        "staged.txt": b"s",
        "untracked.txt": b"u",
    }
    assert checked_out(project, baseCommit=project.head)["calc.py"] == BUGGY.encode()


@pytest.mark.posix
@pytest.mark.parametrize("state", ["committed", "no commits", "not in git"])
def test_ignored_and_untracked_secret_files_stay_out(project, state):
    if state != "committed":
        shutil.rmtree(project.root / ".git")
    if state == "no commits":
        git(project.root, "init", "-q")
    project.write({".gitignore": "build/\n", "credentials.py": "code"})
    project.write(dict.fromkeys(["build/a", ".env", "keys/tls.pem", "node_modules/x/a.js"], "x"))
    assert set(checked_out(project)) == {*PLAIN, ".gitignore", "credentials.py"}


@pytest.mark.posix
def test_a_tracked_file_stays_whatever_it_looks_like(project):
    commit(project.root, {"tests/tls.pem": "fixture", "notes.log": "x"})
    project.write({".gitignore": "*.log"})
    assert set(checked_out(project)) == {*PLAIN, "tests/tls.pem", "notes.log", ".gitignore"}


@pytest.mark.posix
@pytest.mark.parametrize("pinned", [False, True])
def test_every_pack_and_what_it_names_stays_out(project, pinned):
    broken = "prompt: x\njudges: 3\nreferenceSolution: {patch: ../answers/other.patch}\n"
    head = commit(
        project.root,
        {
            "arena.toml": "",
            "testbed/other.yml": broken.encode("utf-16"),
            "answers/other.patch": "secret",
            "fix.patch": patch(BUGGY, FIXED),
            "hidden/tests/test_secret.py": "secret",
            "config.yaml": "prompt: no pack\n",
        },
    )
    keys = {"referenceSolution": {"patch": "fix.patch"}, "hiddenFiles": [{"directory": "hidden"}]}
    keys |= {"baseCommit": head} if pinned else {}
    assert set(checked_out(project, **keys)) == {*PLAIN, "config.yaml"}


@pytest.mark.posix
@pytest.mark.parametrize("pinned", [False, True])
def test_odd_names_links_and_binaries_arrive_whole(project, pinned):
    names = [
        "a b.txt",
        "new\nline",
        'quo"te\\',
        "日本語/é.txt",
        ":(top)x",
        "-rf",
        "[id].ts",
        "tab\t",
    ]
    files = {name: name.encode() for name in names}
    files |= {"empty": b"", "big.bin": bytes(range(256)) * 40_000, os.fsdecode(b"\xff"): b"x"}
    (project.root / "link").symlink_to("tests")
    (project.root / "dangling").symlink_to("nowhere")
    head = commit(project.root, files)
    found = checked_out(project, **({"baseCommit": head} if pinned else {}))
    assert {name: found[name] for name in files} == files
    assert (str(found["link"]), str(found["dangling"])) == ("tests", "nowhere")


@pytest.mark.posix
def test_odd_names_and_binaries_survive_the_patch(project):
    project.pack({**HAS_FIX, "path": ":(top)日本\n語.txt", "pattern": "x"})
    trial = project.trial(
        "write(':(top)日本\\n語.txt', 'x'); Path('a b.bin').write_bytes(bytes(range(256)))\n"
        "open(b'\\xff', 'w').close(); os.chmod('calc.py', 0o755)"
    )
    assert trial.outcome == "passed"
    assert trial.changed_files == [":(top)日本\n語.txt", "\\xff", "a b.bin", "calc.py"]


@pytest.mark.posix
def test_a_worktree_and_a_subfolder_of_it(project):
    head = commit(project.root, {"packages/a/calc.py": BUGGY, "packages/b/other.py": ""})
    linked = project.outside / "linked"
    git(project.root, "worktree", "add", "-q", linked)
    assert "packages/b/other.py" in checked_out(project, repo=linked)
    for keys in ({}, {"baseCommit": head}):
        assert set(checked_out(project, repo=linked / "packages/a", **keys)) == {"calc.py"}


@pytest.mark.posix
def test_submodules_are_in_their_place_at_their_pinned_commit(project):
    library = project.outside / "library"
    commit(write(library, {"lib.py": "old"}), {})
    git(project.root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    head = commit(project.root, {})
    commit(project.root / "lib", {"lib.py": "new"})
    assert checked_out(project)["lib/lib.py"] == b"new"
    assert checked_out(project, baseCommit=head)["lib/lib.py"] == b"old"


@pytest.mark.posix
def test_lfs_files_have_their_content(project):
    require("git-lfs")
    git(project.root, "lfs", "install", "--local")
    git(project.root, "lfs", "track", "*.dat")
    head = commit(project.root, {"model.dat": b"weights"})
    assert git(project.root, "show", "HEAD:model.dat").startswith("version https://git-lfs")
    assert checked_out(project)["model.dat"] == b"weights"
    assert checked_out(project, baseCommit=head)["model.dat"] == b"weights"


@pytest.mark.posix
def test_line_endings_are_kept_and_a_plain_patch_still_applies(project):
    commit(project.root, {".gitattributes": "* text=auto eol=crlf\ntests export-ignore\n"})
    git(project.root, "config", "core.autocrlf", "true")
    crlf = BUGGY.replace("\n", "\r\n").encode()
    project.write({"calc.py": crlf, "fix.patch": patch(BUGGY, FIXED)})
    assert checked_out(project, referenceSolution={"patch": "fix.patch"})["calc.py"] == crlf
    reference, noop = project.run("reference", "noop").load().trials
    assert (reference.outcome, noop.changed_files) == ("passed", [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_patch_saved_on_windows_applies(project, encoding):
    text = patch(BUGGY, FIXED).decode().replace("\n", "\r\n").rstrip()
    project.write({"fix.patch": text.encode(encoding)})
    project.pack(HAS_FIX, referenceSolution={"patch": "fix.patch"})
    assert project.run("reference").load().trials[0].outcome == "passed"


@pytest.mark.posix
def test_global_hooks_and_filters_never_run(project, monkeypatch):
    ran = project.outside / "ran"
    hook = write(project.outside, {"hook": f"#!/bin/sh\ntouch '{ran}'\nexit 1\n"}) / "hook"
    hook.chmod(0o755)
    for name in ("pre-commit", "post-checkout", "post-index-change", "reference-transaction"):
        shutil.copy(hook, project.outside / name)
    config = f"""
        [core]
        hooksPath = {project.outside}
        fsmonitor = {hook}
        autocrlf = true
        [filter "f"]
        clean = {hook}
        smudge = {hook}
        [diff]
        noprefix = true
        external = {hook}
    """
    write(project.outside, {"gitconfig": config})
    project.write({".gitattributes": "* filter=f"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project.outside / "gitconfig"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project.root / ".git" / "absent"))
    project.pack(HAS_FIX)
    assert project.trial(FIX).outcome == "passed"
    assert not ran.exists()
    subprocess.run(["git", "status"], cwd=project.root, capture_output=True, check=False)
    assert ran.exists(), "the configuration was not in force"


def test_runs_stored_inside_the_repository_stay_out_of_later_snapshots(project):
    project.pack(HAS_FIX)
    first, second = (project.run("noop", output=project.root / "out").load() for _ in range(2))
    assert first.tasks[0].snapshot_hash == second.tasks[0].snapshot_hash
