import json
import re
import subprocess
import sys

from tests.support.samples import report_runs
from tests.support.samples.runs import run, store, trial


def arena(folder, *arguments):
    command = [sys.executable, "-c", "from arena_ls.cli.main import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def test_a_run_is_found_by_its_id_its_folder_or_as_the_latest(tmp_path):
    runs = tmp_path / ".arena" / "runs"
    older = store(runs, run(trial("first"), run_id="1"))
    store(runs, run(trial("second"), run_id="2"))
    assert "second" in arena(tmp_path, "show").stdout
    assert "first" in arena(tmp_path, "show", str(older.folder)).stdout
    assert json.loads(arena(tmp_path, "show", "1", "--json").stdout)["runId"] == "1"


def test_a_suite_is_opened_one_task_or_trial_at_a_time(tmp_path):
    report_runs.suite(tmp_path / ".arena" / "runs", tasks=2)
    assert "return a + b" not in arena(tmp_path, "show").stdout
    one = arena(tmp_path, "show", "--task", "task-1", "--agent", "steady", "--repeat", "2").stdout
    assert one.count("return a + b") == 1
    assert set(re.findall(r"\w+ on task-\d, trial \d", one)) == {"steady on task-1, trial 2"}
    assert "It has task-0 and task-1." in arena(tmp_path, "show", "--agent", "steady").stderr


def test_no_runs_is_an_error_to_show_but_an_empty_history(tmp_path):
    missing = arena(tmp_path, "show", "nope")
    assert missing.returncode == 2
    assert "There is no run nope" in missing.stderr
    empty = arena(tmp_path, "history")
    assert empty.returncode == 0
    assert "No trials" in empty.stdout
    assert not list(tmp_path.iterdir())
