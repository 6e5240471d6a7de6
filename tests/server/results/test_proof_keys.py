"""The key that the server keeps up change by change is the one that a real snapshot gives."""

import shutil

import pytest

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.repository.location import Places
from arena_ls.repository.snapshots.freezing import current_proof_key
from arena_ls.server.results.proof_finder import ProofKeys
from arena_ls.server.workspace.working_files import note_changes
from tests.support.repositories import commit, git, write
from tests.support.samples.greeter import PACK, greeter

OTHER = PACK.replace("id: greet", "id: other")
FILES = {
    ".gitignore": "*.log\n",
    "hidden/a.txt": "a",
    "src/a.py": "a",
    "src/a/b.py": "b",
    "src/a-b.json": "{}",
    "tests/t.py": "t",
    "spare.patch": "",
}
# None deletes, and a function is given the path.
CHANGES = [
    ("src/a.py", "edited"),
    ("src/a.py", "a"),
    ("src/new/é [1].py", "new"),
    ("build.log", "ignored"),
    (".env", "secret"),
    ("src/a.py", lambda path: path.chmod(0o755)),
    ("link", lambda path: path.symlink_to("src/a.py")),
    ("link", "through the link"),
    ("src/a", None),
    ("src/a", "a file now"),
    ("hidden/a.txt", "stricter"),
    ("hidden/more/b.txt", "b"),
    ("hidden/more", None),
    ("tests/t.py", "no longer a copy"),
    ("right.patch", lambda path: path.write_bytes(path.read_bytes() + b"\n")),
    ("arena.toml", "# Edited."),
    ("src/a-b.json", '{"prompt": "Now a pack.", "judges": []}'),
    ("other.yaml", OTHER),
    ("other.yaml", OTHER.replace("right.patch", "spare.patch")),
    ("other.yaml", None),
    ("report.json", '{"schemaVersion": "arena.run/v1"}'),
    ("out/tests/verifier.json", "{}"),
    ("out/task.toml", "[metadata.arena]"),
    ("out/more.txt", "in an export"),
    (".gitignore", "new/\n"),
    ("new/tracked.txt", lambda path: track(path)),
    ("new/tracked.txt", None),
    ("new/tracked.txt", "ignored, but tracked"),
    ("new/tracked.txt", lambda path: git(path.parent, "rm", "-qf", path.name)),
]


@pytest.mark.posix
@pytest.mark.parametrize("pinned", [False, True])
def test_the_key_follows_every_kind_of_change(tmp_path, pinned):
    path = greeter(tmp_path, files=FILES)
    head = git(tmp_path, "rev-parse", "HEAD").strip()
    hidden = f"hiddenFiles: [{{directory: hidden}}, {{commit: '{head}', paths: [tests]}}]\n"
    write(tmp_path, {path.name: PACK + hidden + f"baseCommit: '{head}'\n" * pinned})
    commit(tmp_path, {})
    pack, places, keys = load_pack(path), Places(tmp_path, tmp_path), ProofKeys()
    first = keys.current(pack, places)
    assert first == current_proof_key(pack, places)

    for name, change in CHANGES[10:15] if pinned else CHANGES:
        make(tmp_path / name, change)
        assert keys.current(pack, places) == current_proof_key(pack, places), (name, change)

    git(tmp_path, "clean", "-fdxq")
    git(tmp_path, "checkout", ".")
    note_changes([])
    assert keys.current(pack, places) == first
    make(tmp_path / "wrong.patch", None)
    with pytest.raises(ArenaError, match=r"wrong\.patch"):
        keys.current(pack, places)


@pytest.mark.parametrize("pinned", [False, True])
def test_the_key_holds_where_a_file_only_lends_its_tests(tmp_path, pinned):
    path = greeter(tmp_path, files={"hidden/a.txt": "a", "lib.rs": "fn a() {}"})
    base = git(tmp_path, "rev-parse", "HEAD").strip()
    fix = commit(tmp_path, {"lib.rs": "fn a() { 1 }\n#[test]\nfn b() {}"})
    lender = f"{{commit: '{fix}', paths: [lib.rs], testsOnly: true}}"
    text = PACK + f"hiddenFiles: [{{directory: hidden}}, {lender}]\n"
    text += f"baseCommit: '{base}'\nalternativeSolutions: [{{commit: '{fix}'}}]\n" * pinned
    places, keys = Places(tmp_path, tmp_path), ProofKeys()
    whole = text.replace(", testsOnly: true", "")
    for name, change in [(path.name, text), ("hidden/a.txt", "b"), (path.name, whole)]:
        make(tmp_path / name, change)
        pack = load_pack(path)
        assert keys.current(pack, places) == current_proof_key(pack, places), (name, change)


def track(path):
    write(path.parent, {path.name: "tracked"})
    git(path.parent, "add", "--force", path.name)


def make(path, change):
    if callable(change):
        change(path)
    elif change is not None:
        write(path.parent, {path.name: change})
    elif path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
    note_changes([path])


def test_a_pinned_key_follows_the_container_files_that_the_working_tree_lends(tmp_path):
    path = greeter(tmp_path)
    keys = f"baseCommit: '{commit(tmp_path, {})}'\ncontainer: {{devcontainer: .devcontainer}}\n"
    files = {".devcontainer/devcontainer.json": '{"dockerFile": "../Dockerfile"}'}
    write(tmp_path, {path.name: PACK + keys, "Dockerfile": "FROM a", **files})
    pack, places, kept = load_pack(path), Places(tmp_path, tmp_path), ProofKeys()
    seen = {kept.current(pack, places)}
    for change in ({"Dockerfile": "FROM other"}, {".devcontainer/up.sh": ""}):
        write(tmp_path, change)
        seen.add(key := kept.current(pack, places))
        assert key == current_proof_key(pack, places)
    assert len(seen) == 3
