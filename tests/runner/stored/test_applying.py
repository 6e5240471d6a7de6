import json
import os
import shutil
from pathlib import Path

import pytest

from arena_ls.errors import ArenaError
from arena_ls.results.store.runs import StoredRun
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Comparison, Options
from arena_ls.runner.stored.applying import carry_out, plan_application
from arena_ls.runner.stored.cleaning import clean
from tests.support.repositories import arena, arena_json, git, write
from tests.support.samples.projects import BUGGY, FIX, FIXED, HAS_FIX, TESTS, Project

TAIL = "".join(f"\nx{number} = {number}" for number in range(9)) + "\n"
MANIFEST = '# Ours.\n[project]\nname = "calc"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'
FILES = {
    "calc.py": BUGGY + TAIL,
    "tests/test_calc.py": TESTS,
    "pyproject.toml": MANIFEST,
    "logo.bin": b"\0old",
    "run.sh": "true\n",
    "old/name.txt": "moved\n",
    "swap": "a file\n",
}
AGENT = f"""\
write("calc.py", {FIXED + TAIL!r})
write("tests/test_calc.py", "")
write("tests/test_new.py", "def test_new(): pass")
write("pyproject.toml", {MANIFEST.replace('"calc"', '"sums"').replace("-q", "-k none")!r})
Path("logo.bin").write_bytes(b"\\0new")
os.chmod("run.sh", 0o755)
os.symlink("calc.py", "link")
os.renames("old/name.txt", "new/näme.txt")
os.remove("swap")
write("swap/inner.txt", "[redacted]")
"""
JUDGED = {
    "calc.py": (FIXED + TAIL).encode(),
    "tests/test_calc.py": TESTS.encode(),
    "pyproject.toml": MANIFEST.replace('"calc"', '"sums"').encode(),
    "logo.bin": b"\0new",
    "run.sh": b"true\n",
    "link": (FIXED + TAIL).encode(),
    "new/näme.txt": b"moved\n",
    "swap/inner.txt": b"[redacted]",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("applying"), FILES)


@pytest.fixture
def root(original, tmp_path):
    """A copy of a repository that holds one run."""
    if not original.pack_path.exists():
        original.pack(HAS_FIX)
        original.run(original.agent("agent", AGENT), "noop")
    return Path(shutil.copytree(original.root, tmp_path / "moved", symlinks=True))


def contents(root):
    files = (file.relative_to(root) for file in root.rglob("*") if file.is_file())
    own = (".git", ".arena", "task.taskpack.yaml")
    return {
        file.as_posix(): (root / file).read_bytes() for file in files if file.parts[0] not in own
    }


def apply(root, include="judged"):
    stored = StoredRun(max((root / ".arena/runs").glob("2*")))
    run = stored.load()
    application = plan_application(stored, run, run.trials[0], include)
    carry_out(application)
    return application


def stored_file(root, name):
    return next(root.glob(f".arena/runs/*/trials/task/agent/1/{name}"))


def as_the_first_release_stored_it(root):
    record = json.loads(stored_file(root, "trial.json").read_bytes())
    del record["patchDigest"]
    stored_file(root, "trial.json").write_text(json.dumps(record))


@pytest.mark.posix
def test_the_judged_edits_are_applied_and_the_others_are_offered(root):
    (root / "calc.py").chmod(0o600)
    first = apply(root)
    assert (first.status, contents(root)) == ("applied", JUDGED)
    assert first.unjudged == ["pyproject.toml", "tests/test_calc.py", "tests/test_new.py"]
    assert (root / "link").is_symlink()
    assert os.access(root / "run.sh", os.X_OK)
    assert (root / "calc.py").stat().st_mode & 0o777 == 0o600
    assert not (root / "old").exists()
    assert apply(root).status == "already-applied"

    assert [step.path for step in apply(root, "new-tests").steps] == ["tests/test_new.py"]
    write(root, {"pyproject.toml": JUDGED["pyproject.toml"].replace(b"\n", b"\r\n")})
    assert apply(root, "all").unjudged_included == ["pyproject.toml", "tests/test_calc.py"]
    assert b'-k none"\r\n' in contents(root)["pyproject.toml"]
    last = apply(root)
    assert (last.status, last.unjudged) == ("already-applied", [])


@pytest.mark.posix
@pytest.mark.parametrize("base_from", ["snapshot", "history"])
def test_a_tree_that_moved_on_is_merged_in_its_own_line_endings(root, base_from):
    def mine(text):
        return (text + TAIL).replace("x1 = 1", "x1 = 'mine'").replace("\n", "\r\n").encode()

    stored_file(root, "files.zip").unlink()
    if base_from == "history":
        clean(root / ".arena/runs", keep=0, dry_run=False)
    else:
        shutil.rmtree(root / ".git")
    write(root, {"calc.py": mine(BUGGY)})
    assert apply(root).status == "merged"
    assert contents(root)["calc.py"] == mine(FIXED)
    assert apply(root).status == "already-applied"


@pytest.mark.posix
def test_a_change_of_mode_keeps_the_users_edit(root):
    write(root, {"run.sh": "false\n"})
    assert apply(root).status == "merged"
    assert (root / "run.sh").read_text() == "false\n"
    assert os.access(root / "run.sh", os.X_OK)


@pytest.mark.posix
def test_without_a_version_to_merge_from_only_hunks_that_fit_are_applied(root):
    stored_file(root, "files.zip").unlink()
    clean(root / ".arena/runs", keep=0, dry_run=False)
    shutil.rmtree(root / ".git")
    write(root, {"calc.py": BUGGY + TAIL.replace("x0 = 0", "x0 = 5")})
    assert apply(root, "all").conflicts == {"calc.py": "no-base"}
    write(root, {"calc.py": BUGGY + TAIL + "more = 1\n"})
    assert apply(root, "all").status == "merged"
    assert (root / "calc.py").read_text() == FIXED + TAIL + "more = 1\n"
    assert apply(root, "all").status == "already-applied"


@pytest.mark.posix
def test_a_conflict_names_its_files_and_changes_nothing(root, tmp_path):
    mine = {"calc.py": BUGGY.replace("-", "*") + TAIL, "logo.bin": b"\0mine", "link": "mine"}
    write(root, {**mine, "run.sh": None, "swap": "edited\n"})
    (tmp_path / "elsewhere").mkdir()
    (root / "new").symlink_to(tmp_path / "elsewhere")
    before = contents(root)
    assert apply(root).conflicts == {
        "calc.py": "same-lines",
        "link": "both-added",
        "logo.bin": "not-text",
        "new/näme.txt": "in-the-way",
        "run.sh": "gone",
        "swap": "changed-and-deleted",
    }
    assert contents(root) == before


@pytest.mark.posix
def test_a_write_that_fails_is_undone(root, monkeypatch):
    rename = Path.rename

    def failing(source, target):
        if target == root / "swap/inner.txt":
            raise PermissionError(13, "Permission denied", str(source), None, str(target))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    before = sorted(root.rglob("*"))
    with pytest.raises(ArenaError, match=r"swap/inner.txt cannot be written"):
        apply(root)
    assert sorted(root.rglob("*")) == before
    assert git(root, "diff") == ""


@pytest.mark.posix
@pytest.mark.parametrize("has_digest", [True, False])
@pytest.mark.parametrize(
    "damage",
    [
        lambda patch: patch.replace(b"+    return a + b", b"+    return a % b"),
        lambda patch: patch[: patch.index(b"diff --git a/run.sh")],
        lambda patch: patch.replace(b"new mode 100755", b"new mode 100644"),
    ],
)
def test_a_damaged_patch_is_refused(root, damage, has_digest):
    if not has_digest:
        as_the_first_release_stored_it(root)
    patch = stored_file(root, "patch.diff")
    patch.write_bytes(damage(patch.read_bytes()))
    with pytest.raises(ArenaError, match="stored patch"):
        apply(root)
    assert git(root, "diff") == ""


def test_a_removed_secret_never_reaches_the_source(project, monkeypatch):
    monkeypatch.setenv("OWN_TOKEN", "Made-up-0123456789")
    project.pack(HAS_FIX, envAllowList=["OWN_TOKEN"])
    leak = "write({!r}, os.environ['OWN_TOKEN'])\n".format
    honest = FIX + "write('log.py', 'MASK = \"[redacted]\"')\n" + leak("tests/test_key.py")
    stored = project.run(project.agent("a", FIX + leak("key.py")), project.agent("b", honest))
    run = stored.load()
    with pytest.raises(ArenaError, match=r"\[redacted\] into key.py"):
        plan_application(stored, run, run.trials[0], "judged")
    with pytest.raises(ArenaError, match=r"\[redacted\] into tests/test_key.py\."):
        plan_application(stored, run, run.trials[1], "all")
    carry_out(plan_application(stored, run, run.trials[1], "judged"))
    assert (project.root / "log.py").read_text() == 'MASK = "[redacted]"'


def test_each_tasks_patch_goes_to_its_own_repository(project, tmp_path):
    other = Project(tmp_path / "other")
    packs = [project.pack(HAS_FIX), other.pack(HAS_FIX, id="second")]
    options = Options(config=project.config, sandbox="off")
    stored = compare(Comparison(packs, [project.agent("a", FIX)], options), Observer())
    run = stored.load()
    carry_out(plan_application(stored, run, run.trials[1], "judged"))
    assert [(each.root / "calc.py").read_text() for each in (project, other)] == [BUGGY, FIXED]


@pytest.mark.slow
def test_the_command_line_says_what_happened(root):
    command = ("apply", "latest", "--agent", "agent")
    dry = arena_json(*command, "--dry-run", cwd=root / "tests")
    assert (dry["status"], dry["newTests"]) == ("applied", ["tests/test_new.py"])
    assert {"path": "logo.bin", "change": "changed", "merged": False, "binary": True} in dry[
        "files"
    ]
    assert git(root, "diff") == ""

    done = arena(*command, cwd=root)
    assert (done.returncode, contents(root)) == (0, JUDGED)
    assert "Applied agent's patch" in done.stdout
    assert "--unjudged" in done.stdout

    write(root, {"calc.py": "mine\n"})
    conflict = arena(*command, cwd=root)
    assert conflict.returncode == 1
    assert "calc.py: you changed the same lines" in conflict.stdout
    assert "nothing to apply" in arena("apply", "latest", "--agent", "noop", cwd=root).stdout
