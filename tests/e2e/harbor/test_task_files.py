import shutil
import tomllib

import pytest

from arena_ls.errors import ArenaError
from arena_ls.integrations.harbor.task import export_harbor
from arena_ls.pack.bundled import core_packs
from arena_ls.pack.load import load_pack
from arena_ls.repository.listing import repository_files
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.runner.trial.prompt import first_prompt
from tests.support.harbor_tasks import Exported, harbor
from tests.support.repositories import arena, commit, git, write
from tests.support.samples.projects import BUGGY, FIXED, HAS_FIX, patch

REFERENCE = {"referenceSolution": {"patch": "fix.patch"}}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_harbor_accepts_every_core_pack(tmp_path):
    tasks = []
    for name, path in core_packs().items():
        pack_file = load_pack(path)
        task = export_harbor(pack_file, tmp_path / name, Options(), Observer())
        tasks.append(task)
        assert (task / "instruction.md").read_text() == first_prompt(pack_file.pack)
        image = contents(task / "environment")
        answers = set(contents(path.parent / name).values()) | {path.read_bytes()}
        assert not answers & set(image.values()), name
        assert {each.split("/")[0] for each in image} == {"Dockerfile", "prepare.sh", "repo"}
        for dockerfile in (task / "environment/Dockerfile", task / "tests/Dockerfile"):
            assert ("--from=node:" in dockerfile.read_text()) == ("repo/package.json" in image)
    assert len(tasks) == 10
    broken = shutil.copytree(tasks[0], tmp_path / "broken")
    (broken / "instruction.md").unlink()

    accepted = harbor("harbor", "lint", *tasks, home=tmp_path)
    refused = harbor("harbor", "lint", broken, home=tmp_path)

    assert (accepted.returncode, accepted.stdout) == (0, ""), accepted.stderr
    assert "invalid-task-files" in refused.stdout


def test_the_agents_image_holds_no_later_commit(project, tmp_path):
    fix = commit(project.root, {"calc.py": FIXED, "tests/test_secret.py": "SECRET = 1\n"})
    pack = project.pack(
        HAS_FIX,
        baseCommit=project.head,
        referenceSolution={"commit": fix},
        hiddenFiles=[{"commit": fix, "paths": ["tests/test_secret.py"]}],
    )
    exported = Exported(pack, tmp_path)
    exported.prepare()

    objects = git(exported.work, "cat-file", "--batch-all-objects", "--batch-check")
    assert objects.count(" blob ") == 2
    assert git(exported.work, "ls-files").split() == ["calc.py", "tests/test_calc.py"]
    assert (exported.work / "calc.py").read_text() == BUGGY
    assert str(project.root).encode() not in b"".join(contents(exported.task).values())


def test_the_packs_text_stays_text(project, tmp_path):
    text = 'it\'s "$(touch ran)" `touch ran` {{ 7 * 7 }} \\\nRUN touch ran\n[agent]'
    project.write({"a b/note.py": "import os, sys; print(os.environ['NOTE'], sys.argv[1:])"})
    step = {
        "label": text,
        "command": "python note.py '$HOME; *'",
        "cwd": "a b",
        "env": {"NOTE": text},
    }
    exported = Exported(project.pack(HAS_FIX, title=text, setupCommands=[step]), tmp_path)

    assert exported.prepare() == f"Setup: {text}\n{text} ['$HOME; *']\n"
    config = tomllib.loads((exported.task / "task.toml").read_text())
    assert config["task"]["description"] == text
    assert config["verifier"]["environment"]["network_mode"] == "public"
    for name in ("environment/Dockerfile", "tests/Dockerfile", "tests/test.sh"):
        assert "touch ran" not in (exported.task / name).read_text()


def test_a_failed_setup_step_fails_the_build(project, tmp_path):
    steps = [{"label": "Break", "command": "false"}, {"label": "Later", "command": "true"}]
    exported = Exported(project.pack(HAS_FIX, setupCommands=steps), tmp_path)
    exported.unpack()
    script = exported.task / "environment/prepare.sh"

    failed = exported.run(script, check=False)

    assert (failed.returncode, failed.stdout) == (1, "Setup: Break\n")
    assert "has a git history" in exported.run(script, check=False).stdout


def test_the_user_hears_what_does_not_carry_over(project, tmp_path):
    judges = [
        {"label": "Specs", "type": "command", "command": "rspec"},
        {"label": "Builds", "type": "compilation"},
        {"id": "thrift", "label": "Thrifty", "type": "token-efficiency", "tokenBudget": 9},
    ]
    project.write({"go.mod": "module calc\n"})
    exported = Exported(project.pack(*judges, envAllowList=["DATABASE_URL"]), tmp_path)

    for words in ("no reference", "no current proof", "lack rspec.", "DATABASE_URL", "thrift"):
        assert words in exported.notices
    assert "--from=golang:" in (exported.task / "tests/Dockerfile").read_text()
    assert not (exported.task / "solution").exists()


def test_only_force_replaces_an_export_and_only_its_own_files(project, tmp_path):
    project.write({"fix.patch": patch(BUGGY, FIXED)})
    task = Exported(project.pack(HAS_FIX, **REFERENCE), tmp_path).task
    write(task, {"README.md": "Mine"})
    before = contents(task)

    with pytest.raises(ArenaError, match="--force"):
        Exported(project.pack(HAS_FIX), tmp_path)
    project.write({"fix.patch": patch("other\n", FIXED)})
    with pytest.raises(ArenaError, match="does not apply"):
        Exported(project.pack(HAS_FIX, **REFERENCE), tmp_path, force=True)
    assert contents(task) == before

    Exported(project.pack(HAS_FIX), tmp_path, force=True)
    names = {path.name for path in task.iterdir()}
    assert names == {"README.md", "environment", "instruction.md", "task.toml", "tests"}


@pytest.mark.parametrize("output", [".", "calc.py", "calc.py/task"])
def test_what_is_no_export_is_never_replaced(project, output):
    pack = project.pack(HAS_FIX)
    before = contents(project.root)
    with pytest.raises(ArenaError, match="--output"):
        export_harbor(pack, project.root / output, Options(), Observer(), force=True)
    assert contents(project.root) == before


def test_an_export_inside_the_repository_stays_out_of_later_snapshots(project):
    project.pack(HAS_FIX)
    before = repository_files(project.root, None)

    result = arena(
        "export", "--format", "harbor", project.pack_path, "--output", "out/add", cwd=project.root
    )

    assert result.returncode == 0, result.stderr
    assert (project.root / "out/add/task.toml").exists()
    assert repository_files(project.root, None) == before
