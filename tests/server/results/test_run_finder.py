import shutil
import time

import pytest

from arena_ls.authoring.run_feedback.results import UnreadableRun
from arena_ls.server.results.run_finder import RunFinder
from tests.support.repositories import write
from tests.support.samples import runs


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
def test_no_older_run_stands_in_for_an_unreadable_one(tmp_path, damage):
    store(tmp_path, "1")
    folder = tmp_path / ".arena" / "runs" / "2"
    write(folder, {"run.json": damage})
    finder = RunFinder(tmp_path / "a.yaml")
    last = finder.find("fix-it", [tmp_path], cleared_at=0)
    assert isinstance(last, UnreadableRun)
    assert last.cause.startswith("The run .arena/runs/2 cannot be read")
    assert finder.find("fix-it", [tmp_path], cleared_at=time.time_ns()) is None
    store(tmp_path, "3")
    assert found(tmp_path) == "3"


def test_what_is_not_this_packs_run_is_passed_over(tmp_path):
    store(tmp_path, "1")
    others = {"2/run.json": "", "2/tasks/another/pack.txt": "", "3/lock.toml": "", "notes.txt": ""}
    write(tmp_path / ".arena" / "runs", others)
    assert found(tmp_path) == "1"
