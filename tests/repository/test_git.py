"""Real git, in partial clones and as it is set up for Windows and macOS."""

import os

import pytest

from arena_ls.errors import ArenaError
from arena_ls.repository import history, objects
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.git import PartialCloneError, read_git
from arena_ls.repository.objects import EXECUTABLE, LINK, REGULAR, ObjectStore
from arena_ls.repository.patches.edits import apply_patch
from arena_ls.repository.snapshots.outer_ignores import outer_ignores
from tests.support.repositories import commit, git, write


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    """It lacks the files of HEAD~, and its user lets git use any transport."""
    source, clone = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("clone")
    commit(source, {"app/a": "one", ".gitignore": "old"})
    write(source, {"app/a": "two", ".gitignore": "new"})
    git(source, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    git(source, "commit", "-qm", "Two", "app", ".gitignore", "--include")
    git(source, "config", "uploadpack.allowFilter", "true")
    git(clone, "clone", "-q", "--filter=blob:none", source.as_uri(), ".")
    git(clone, "config", "protocol.file.allow", "always")
    return clone


@pytest.mark.parametrize(
    "read",
    [
        lambda clone: history.file_or_nothing(clone, "HEAD~", "app/a"),
        lambda clone: history.files_with_text(clone, "HEAD~", "one"),
        lambda clone: history.changed_lines(clone, "HEAD~", "HEAD"),
        lambda clone: outer_ignores(clone / "app", "HEAD~"),
    ],
    ids=["a file", "a search", "a diff", "ignore rules"],
)
def test_what_a_partial_clone_lacks_is_neither_fetched_nor_taken_for_empty(partial, read):
    with pytest.raises(PartialCloneError):
        read(partial)


def test_what_a_partial_clone_has_is_read(partial):
    assert history.paths_at(partial, "HEAD") == [".gitignore", "app/a", "vendor"]
    contents = [history.file_or_nothing(partial, "HEAD", path) for path in ("app/a", "vendor", "b")]
    assert contents == [b"two", b"", b""]
    assert history.files_with_text(partial, "HEAD", "two") == ["app/a"]


def checked_out(folder, files, store=None):
    store = store or ObjectStore(folder / "store")
    tree = store.tree({path: store.put(content, mode) for path, (mode, content) in files.items()})
    return Workspace(folder / "root", folder, store, tree)


def test_git_is_given_long_paths_and_no_device_name(tmp_path):
    root = checked_out(tmp_path, {"a": (REGULAR, b"")}).root
    assert git(root, "config", "core.excludesFile") == "/dev/null"
    assert git(root, "config", "core.longpaths") == "true"
    git(root, "config", "core.longpaths", "false")
    assert read_git(root, "config", "core.longpaths") == b"true\n"


def test_on_windows_an_edited_script_or_link_keeps_its_mode(tmp_path, monkeypatch):
    monkeypatch.setattr(objects, "WINDOWS", True)
    files = {"run.sh": (EXECUTABLE, b"a"), "link": (LINK, b"a"), "same.sh": (EXECUTABLE, b"a")}
    workspace = checked_out(tmp_path, files)
    for name in files:
        (workspace.root / name).chmod(0o644)
    assert git(workspace.root, "status", "--short") == ""
    write(workspace.root, {"run.sh": "b", "link": "b", "new": "b"})
    modes = {path: blob.mode for path, blob in workspace.take_edits().items()}
    assert modes == {"run.sh": EXECUTABLE, "link": LINK, "new": REGULAR}


def test_a_patch_that_is_not_utf_8_applies_where_names_must_be(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsdecode", lambda name: name.decode("utf-8", "surrogatepass"))
    store = ObjectStore(tmp_path)
    patch = b"--- a/a\n+++ b/a\n@@ -1 +1 @@\n-caf\xe9\n+th\xe9\n"
    edits = apply_patch(store, {"a": store.put(b"caf\xe9\n")}, patch)
    assert store.read(edits["a"]) == b"th\xe9\n"


@pytest.mark.linux
@pytest.mark.parametrize(("first", "second"), [("Docs/a", "docs/b"), ("README", "readme")])
def test_names_that_the_disk_merges_are_refused(tmp_path, first, second):
    merged = first.partition("/")[0] + second[len(first.partition("/")[0]) :]

    class OnCaseBlindDisk(ObjectStore):
        def git(self, *arguments, **options):
            output = super().git(*arguments, **options)
            if arguments[0] == "read-tree":
                (tmp_path / "root" / second).replace(tmp_path / "root" / merged)
            return output

    files = dict.fromkeys((first, second), (REGULAR, b""))
    with pytest.raises(ArenaError, match=f"{second} became {merged} .* case-sensitive disk"):
        checked_out(tmp_path, files, OnCaseBlindDisk(tmp_path / "store"))
