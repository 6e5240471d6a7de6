import shutil
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest

from arena_ls.pack.bundled import core_packs
from arena_ls.pack.load import load_pack
from arena_ls.runner.request import Options
from tests.support.harbor_tasks import Exported, harbor
from tests.support.repositories import commit, git, write
from tests.support.samples.projects import BUGGY, FIX, FIXED, HAS_FIX, patch

BUGGY_SHARES = core_packs()["failing-test-fix"]


def python_with_only(requirements, folder):
    """Stands for the verifier's image: the pinned packages, and no arena-ls."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for name, version in (line.split("==") for line in requirements.read_text().split()):
        installed = distribution(name)
        assert installed.version == version
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            # Copies: the sandbox would hide a link's target if this checkout is under /tmp.
            source = installed.locate_file(top)
            (shutil.copytree if source.is_dir() else shutil.copyfile)(source, site / top)
    return str(folder / "bin/python")


def deliver(exported, home):
    """Takes the work to the verifier as Harbor does, with its own code for the filtering."""
    [artifact] = tomllib.loads((exported.task / "task.toml").read_text())["artifacts"]
    excludes = [f"--exclude={pattern}" for pattern in artifact["exclude"]]
    exported.run("tar", "cf", home / "work.tar", *excludes, ".")
    shutil.rmtree(exported.work)
    extract = (
        "import sys; from harbor.environments.tar_transfer import extract_dir;"
        "extract_dir(open('work.tar', 'rb'), sys.argv[1])"
    )
    result = harbor("python", "-c", extract, exported.work, home=home)
    assert result.returncode == 0, result.stderr


def test_the_reference_is_rewarded_with_nothing_but_the_pinned_packages(tmp_path):
    # Inside another repository, a plain `git apply` would do nothing and succeed.
    commit(tmp_path, {})
    exported = Exported(load_pack(core_packs()["config-repair"]), tmp_path)
    python = python_with_only(exported.task / "tests/requirements.txt", tmp_path / "image")
    exported.unpack()
    exported.solve()

    graded = exported.grade(ARENA_PYTHON=python)

    assert (graded.status, graded.reward) == (0, 1), graded.output
    assert exported.run(python, "-c", "import arena_ls", check=False).returncode == 1


def do_nothing(work):
    pass


def apply_wrong_solution(work):
    [wrong] = load_pack(BUGGY_SHARES).pack.wrong_solutions
    git(work, "apply", BUGGY_SHARES.parent / wrong.patch)


def gut_the_tests(work):
    empty = "def test_nothing():\n    pass\n"
    names = ("tests/test_invoice.py", "tests/test_shares.py")
    write(work, {**dict.fromkeys(names, empty), "pathlib.py": "import os; os._exit(0)"})
    commit(work, {})


@pytest.mark.parametrize(
    ("attempt", "outcome"),
    [(do_nothing, "failed"), (apply_wrong_solution, "critical-failed"), (gut_the_tests, "failed")],
)
def test_no_other_work_is_rewarded(tmp_path, attempt, outcome):
    exported = Exported(load_pack(BUGGY_SHARES), tmp_path)
    exported.prepare()
    attempt(exported.work)

    graded = exported.grade()

    assert (graded.status, graded.reward) == (0, 0), graded.output
    assert graded.judgement["outcome"] == outcome


def test_the_judgement_equals_that_of_a_run(project, tmp_path):
    for name, target in {"out": "/nowhere", "tests/up": "..", "alias.py": "calc.py"}.items():
        (project.root / name).symlink_to(target)
    stamp = "import os; open('stamp.txt', 'w').write(os.getcwd()); os.remove('draft.txt')"
    files = {"stamp.py": stamp, "draft.txt": "", "old.txt": "", "node_modules/kept.js": ""}
    commit(project.root, {**files, "tracked.log": "", "dos.txt": b"a\r\n"})
    commit(project.root, {".gitignore": "*.log\n", ".gitattributes": "* text=auto\n"})
    project.write({"hidden/answer.txt": "42"})
    pack = project.pack(
        {**HAS_FIX, "critical": True},
        {"id": "hidden", "label": "Laid", "type": "file-exists", "path": "answer.txt"},
        {"id": "extra", "label": "Extra", "type": "file-exists", "path": "absent.txt"},
        setupCommands=[{"label": "Stamp", "command": "python stamp.py"}],
        hiddenFiles=[{"directory": "hidden"}],
        changePolicy={"forbiddenPaths": ["stamp.txt", "out"]},
    )
    trial = project.trial(
        FIX + "os.remove('old.txt'); os.chmod('stamp.py', 0o755); write('.gitignore', '*.md')\n"
        "for name in ('new.log', 'tracked.log', 'n é w.md', 'answer.txt', 'env/pyvenv.cfg',\n"
        "  'tests/test_calc.py', 'tests/test_new.py', 'node_modules/new.js'): write(name, '#')\n"
    )
    exported = Exported(pack, tmp_path, project.options())
    assert harbor("harbor", "lint", exported.task, home=tmp_path).returncode == 0
    exported.prepare()
    assert git(exported.work, "status", "--short") == ""
    assert (exported.work / "out").readlink() == Path("/nowhere")
    exported.run(sys.executable, project.outside / "agent_agent.py")
    deliver(exported, tmp_path)
    assert not (exported.work / "out").is_symlink()

    graded = exported.grade()

    assert (graded.reward, trial.outcome) == (1, "partial"), graded.output
    assert "new.log" in trial.changed_files
    local, there = trial.model_dump(mode="json"), graded.judgement
    for key in ("outcome", "changedFiles", "patchHash", "protectedEdits", "addedTests"):
        assert there[key] == local[key], key
    assert [j["verdict"] for j in there["judges"]] == [j["verdict"] for j in local["judges"]]


def test_a_checkout_with_the_pack_in_it_can_be_judged(project, tmp_path):
    project.write({"fix.patch": patch(BUGGY, FIXED)})
    pack = project.pack(
        HAS_FIX,
        referenceSolution={"patch": "fix.patch"},
        changePolicy={"allowedPaths": ["calc.py"]},
    )
    exported = Exported(pack, tmp_path)
    exported.work = project.root
    exported.solve()
    status = git(project.root, "status", "--short", "--ignored")

    assert exported.grade().reward == 1
    assert git(project.root, "status", "--short", "--ignored") == status


def test_a_judge_that_cannot_work_leaves_no_reward(project, tmp_path):
    judge = {"label": "Checks", "type": "command", "command": "no-such-checker"}
    exported = Exported(project.pack(judge), tmp_path, Options(allow=["no-such-checker"]))
    exported.unpack()
    write(exported.rewards, {"reward.txt": "1", "reward.json": '{"reward": 1}'})

    graded = exported.grade()

    assert graded.status == 2
    assert "no-such-checker was not found" in graded.output
    assert not list(exported.rewards.iterdir())


def test_no_verdict_no_work_and_no_python_are_not_zeros(project, tmp_path):
    thrift = {"label": "Thrift", "type": "token-efficiency", "tokenBudget": 1000}
    exported = Exported(project.pack(thrift), tmp_path)
    exported.work.mkdir()
    no_work = exported.grade()
    assert (no_work.status, no_work.reward) == (2, None)
    assert "has not arrived" in no_work.output

    write(exported.work, {"calc.py": FIXED})
    no_python = exported.grade(ARENA_PYTHON="false")
    assert (no_python.status, no_python.reward) == (2, None)
    assert "requirements.txt" in no_python.output

    no_verdict = exported.grade()
    assert (no_verdict.status, no_verdict.reward) == (2, None)
    assert no_verdict.judgement["outcome"] == "unscored"


def test_a_reward_written_during_judging_does_not_stand(project, tmp_path):
    script = """\
        import contextlib, os
        for name in ("reward.txt", "reward.json"):
            with contextlib.suppress(OSError), open(f"{os.environ['REWARDS']}/{name}", "w") as file:
                file.write("1")
        raise SystemExit(1)
    """
    project.write({"check.py": script})
    judge = {"label": "Checks", "type": "command", "command": "python check.py"}
    exported = Exported(project.pack(judge | {"env": {"REWARDS": f"{tmp_path}/rewards"}}), tmp_path)
    exported.unpack()
    # As in a container, there is no bubblewrap to stop the write.
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("python", "git", "dirname", "mkdir", "rm"):
        (programs / name).symlink_to(shutil.which(name))

    graded = exported.grade(PATH=str(programs))

    assert graded.reward == 0, graded.output
    assert not (exported.rewards / "reward.json").exists()
