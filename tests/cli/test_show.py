import json
import subprocess
import sys

from tests.support.samples.runs import run, store, trial


def arena(folder, *arguments):
    command = [sys.executable, "-c", "from arena_ls.cli.main import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def test_a_run_is_found_by_its_id_its_folder_or_as_the_latest(tmp_path):
    runs = tmp_path / ".arena" / "runs"
    older = store(runs, run(trial("first"), run_id="1"))
    store(runs, run(trial("second"), run_id="2"))
    assert "second passed." in arena(tmp_path, "show").stdout
    assert "first passed." in arena(tmp_path, "show", str(older.folder)).stdout
    assert json.loads(arena(tmp_path, "show", "1", "--json").stdout)["runId"] == "1"


def test_no_runs_is_an_error_to_show_but_an_empty_history(tmp_path):
    missing = arena(tmp_path, "show", "nope")
    assert missing.returncode == 2
    assert "There is no run nope" in missing.stderr
    empty = arena(tmp_path, "history")
    assert empty.returncode == 0
    assert "No trials" in empty.stdout
    assert not list(tmp_path.iterdir())
