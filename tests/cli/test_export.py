import json

import pytest

from tests.support.repositories import arena
from tests.support.samples import report_runs


@pytest.fixture
def stored(tmp_path):
    return report_runs.mixed(tmp_path / ".arena" / "runs")


@pytest.mark.slow
def test_csv_takes_many_runs_each_once_and_no_other_format_does(tmp_path):
    report_runs.history(tmp_path / ".arena" / "runs")

    def days(*arguments):
        lines = arena("export", *arguments, cwd=tmp_path).stdout.splitlines()
        return "".join(line[7] for line in lines[1::8])

    assert days("--all-runs", "--redact") == "123456"
    assert days("20260302-093000-a1b2", "latest", "20260306-093000-a1b2") == "26"
    refused = arena("export", "--all-runs", "-o", "all.html", cwd=tmp_path)
    assert "Only CSV holds 6 runs" in refused.stderr


def test_the_latest_run_goes_to_stdout_in_utf8_whatever_the_console(tmp_path, stored):
    result = arena("export", "--format", "md", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("## Fix it\n")
    assert "✅" in result.stdout


def test_a_file_takes_its_format_from_its_suffix_and_a_folder_gets_a_name(tmp_path, stored):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    result = arena("export", stored.folder, "--output", "new/report.html", cwd=elsewhere)
    assert (result.returncode, result.stdout) == (0, "")
    assert (elsewhere / "new/report.html").read_bytes().startswith(b"<!doctype html>")
    arena("export", stored.folder.name, "--format", "junit", "--output", "out/", cwd=tmp_path)
    assert (tmp_path / "out" / f"{stored.folder.name}.xml").read_bytes().startswith(b"<?xml")


@pytest.mark.slow
def test_traces_go_one_to_a_line_or_one_to_a_file(tmp_path, stored):
    lines = arena("export", "--format", "atif", cwd=tmp_path).stdout.splitlines()
    arena("export", "--format", "atif", "--output", "traces", cwd=tmp_path)
    assert len(lines) == len(list((tmp_path / "traces").iterdir())) == 5
    first = json.loads((tmp_path / "traces/fix-it.careful.1.json").read_bytes())
    assert first == json.loads(lines[0])


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["--format", "pdf"], "Choose from: html, markdown"),
        (["nope"], "There is no run nope"),
        (["--output", "all.json"], "Name a folder"),
        (["--task", "core:failing-test-fix"], "--task goes with --format harbor"),
        (["--format", "harbor", "core:failing-test-fix"], "--output DIR"),
        (["--format", "csv", "--output", ".arena/runs/{run}/run.json"], "run's own record"),
        (["--output", ".arena/runs/{run}/run.json/a.md"], "Cannot write"),
    ],
)
def test_a_mistake_is_named_and_harms_nothing(tmp_path, stored, arguments, hint):
    result = arena("export", *(a.format(run=stored.folder.name) for a in arguments), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert hint in result.stderr
    assert stored.load().damaged == []


def test_a_pack_becomes_a_harbor_task_which_is_replaced_only_by_force(tmp_path):
    export = ["export", "--format", "harbor", "--output", "task"]
    first = arena(*export, "core:failing-test-fix", cwd=tmp_path)
    assert first.returncode == 0, first.stderr
    assert list((tmp_path / "task").rglob("task.toml"))
    again = arena(*export, "--task", "core:failing-test-fix", cwd=tmp_path)
    assert again.returncode == 2
    assert "--force" in again.stderr
