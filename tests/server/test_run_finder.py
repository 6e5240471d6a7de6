import shutil

import pytest

from arena_ls.server.run_finder import RunFinder
from tests.support import runs
from tests.support.repositories import write


def store(home, run_id, pack="a.yaml", task="fix-it"):
    write(home, {pack: ""})
    run = runs.run(
        runs.trial(task=task),
        tasks=[runs.task(task, pack_path=str(home / pack))],
        run_id=run_id,
        repository=str(home),
    )
    runs.store(home / ".arena" / "runs", run)


def found(home, pack="a.yaml"):
    last = RunFinder(home / pack).find("fix-it", [home], cleared_at=0)
    return last and last.run.run_id


def test_a_pack_gets_its_own_newest_run_and_no_namesakes(tmp_path):
    store(tmp_path, "1")
    store(tmp_path, "2")
    store(tmp_path, "3", pack="copy.yaml")
    store(tmp_path, "4", task="another")
    assert (found(tmp_path), found(tmp_path, "copy.yaml")) == ("2", "3")
    assert found(tmp_path, "never-run.yaml") is None


def test_runs_go_with_a_copied_repository(tmp_path):
    store(tmp_path / "first", "1")
    assert found(shutil.copytree(tmp_path / "first", tmp_path / "second")) == "1"


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\x00", b"[]", b'{"repository": 3}', b'{"repository": "", "tasks": [1]}']
)
def test_an_unreadable_run_is_passed_over(tmp_path, damage):
    store(tmp_path, "1")
    write(tmp_path / ".arena" / "runs", {"2/run.json": damage, "notes.txt": "Not a run."})
    assert found(tmp_path) == "1"
