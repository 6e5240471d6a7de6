import os
import subprocess

import pytest

from arena_ls.repository.objects import ObjectStore
from arena_ls.repository.patches.edits import PatchError, apply_patch, as_git_wrote_it, left_out
from tests.support.repositories import commit, git, write

pytestmark = pytest.mark.posix

LINES = "".join(f"line {number}\n" for number in range(9))
BEFORE = {"src/app.py": LINES, "app.py": LINES, "my größe.txt": "a\n", "src/gone.py": "x = 1\n"}
EDITS = {
    "src/app.py": LINES.replace("line 4\n", "line 4\n-- added\n"),
    "my größe.txt": "b",
    "src/gone.py": None,
    "lib/new.py": "y = 2\n",
}
ONE = {"src/app.py": EDITS["src/app.py"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patches")
    write(folder / "a", BEFORE)
    write(write(folder / "b", BEFORE), EDITS)
    write(folder / "c", {**ONE, "src/app.py.orig": LINES})
    commit(folder / "repo", BEFORE)
    commit(folder / "repo", EDITS)
    git(folder / "repo", "format-patch", "-q", "-1")
    return folder


@pytest.fixture(scope="module")
def edits_of(folder):
    store = ObjectStore(folder / "store")
    files = store.add(folder / "a", list(BEFORE))

    def edits_of(patch):
        edits = apply_patch(store, files, as_git_wrote_it(patch))
        return {path: blob and store.read(blob).decode() for path, blob in edits.items()}

    return edits_of


def output(folder, command):
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "LC_ALL": "C"}
    shell = ["sh", "-c", command]
    return subprocess.run(shell, cwd=folder, env=environment, stdout=subprocess.PIPE).stdout


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git -C repo diff HEAD~", EDITS),
        ("git -C repo diff --no-prefix HEAD~", EDITS),
        ("git -C repo diff -U0 HEAD~", EDITS),
        ("cat repo/0001-*", EDITS),
        ("git diff --no-index a b", EDITS),
        ("git diff --no-index --no-prefix a b", EDITS),
        ("diff -ruN a b", EDITS),
        ("TZ=EST5 diff -ruN $PWD/a $PWD/b", EDITS),
        ("cd b && diff -ruN ../a .", EDITS),
        ("cd c && diff -u src/app.py.orig src/app.py", ONE),
        ("cd c && git diff --no-index src/app.py.orig src/app.py", ONE),
        ("cd a && diff -u src/app.py ../c/src/app.py | expand", ONE),
        ("cd b && diff -u /dev/null lib/new.py", {"lib/new.py": "y = 2\n"}),
    ],
)
def test_each_tools_patch_makes_the_same_edits(folder, edits_of, command, expected):
    patch = output(folder, command)
    assert edits_of(patch) == expected
    assert edits_of(patch.decode().replace("\n", "\r\n").encode("utf-16")) == expected


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("diff a/src/app.py b/src/app.py", "not a unified diff"),
        ("git -C repo diff --color HEAD~", "colour codes"),
        ("git -C repo diff HEAD~ | tr '\\n' '\\r'", "lone carriage return"),
        ("printf '\\377\\376d\\0i'", "UTF-16 that is damaged"),
        ("git -C repo diff HEAD~ -- src/app.py | head -8", "damaged at src/app.py"),
        ("git -C repo diff HEAD~ | sed 's/^ line 3/ other/'", "src/app.py does not have the lines"),
        ("git -C repo diff HEAD~ | sed 's/app.py/lost.py/g'", "src/lost.py is not in the repo"),
    ],
)
def test_an_unreadable_patch_gets_its_cause(folder, edits_of, command, cause):
    with pytest.raises(PatchError, match=cause):
        edits_of(output(folder, command))


def test_files_that_diff_only_mentions_are_named(folder):
    assert left_out(output(folder, "diff -ru a b").decode()) == ["b/lib", "a/src/gone.py"]
    assert left_out("Only in b: __pycache__\n") == []
