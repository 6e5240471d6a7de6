"""The exports, checked by the tools that are to read them."""

import os
import subprocess

import pytest
import yaml

from tests.support.repositories import arena, arena_environment, commit
from tests.support.samples import report_runs
from tests.support.tools import TOOLS, missing, require

ODD_PACK = """-it's "$(touch ran)" `x` ${{ github.token }} #ü/a: b.taskpack.yaml"""
PACK = """
id: greet
title: Greet
prompt: Write hello.txt.
judges: [{id: there, type: file-exists, label: It is there, path: hello.txt}]
"""


def actionlint(root):
    program = require("actionlint", "actionlint/bin")
    shellcheck = require("shellcheck", "actionlint/bin")
    command = [program, "-shellcheck", shellcheck, ".github/workflows/arena.yml"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    "more",
    [
        ["--agents", "noop"],
        ["--agents", "codex,aider,gemini-cli:a'b$c", "--on", "weekly", "--on", "pull-request"],
        [
            "--agents",
            "noop",
            "--install",
            "arena-ls @ git+https://git.example/a@v1",
            "--allow-eval",
        ],
    ],
)
def test_actionlint_accepts_the_workflow(tmp_path, more):
    commit(tmp_path, {ODD_PACK: PACK, ".gitmodules": ""})
    result = arena("init-ci", f"--task={ODD_PACK}", *more, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert actionlint(tmp_path) == (0, "")


def test_the_workflows_own_commands_run_an_oddly_named_pack_and_write_the_reports(tmp_path):
    require("bwrap")
    root = tmp_path / "repo"
    root.mkdir()
    commit(root, {ODD_PACK: PACK})
    arena("init-ci", f"--task={ODD_PACK}", "--agents", "noop", "--repeat", 2, cwd=root)
    document = yaml.safe_load((root / ".github/workflows/arena.yml").read_bytes())
    steps = {step.get("id"): step for step in document["jobs"]["compare"]["steps"]}

    def perform(step):
        values = step.get("env", {})
        assert not any("${{" in value.replace("${{ '$' }}", "") for value in values.values())
        env = arena_environment(
            RUNNER_TEMP=str(tmp_path),
            GITHUB_STEP_SUMMARY=str(tmp_path / "summary.md"),
            **{name: value.replace("${{ '$' }}", "$") for name, value in values.items()},
        )
        command = ["bash", "-ec", step["run"]]
        return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)

    compared, reported = perform(steps["compare"]), perform(steps["reports"])
    assert (compared.returncode, compared.stderr, reported.returncode) == (1, "", 0)
    first, *_, last = compared.stdout.splitlines()
    token = first.removeprefix("::stop-commands::")
    assert (len(token), last) == (32, f"::{token}::")
    assert "| 0 of 2 |" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert len(list((tmp_path / "arena-report").iterdir())) == 3
    assert not (root / "ran").exists()


def test_harbor_accepts_the_trajectories(tmp_path):
    python = TOOLS / "harbor/bin/python"
    if not python.exists():
        missing("Harbor")
    for shape in (report_runs.mixed, report_runs.hostile):
        stored = shape(tmp_path / shape.__name__)
        arena("export", stored.folder, "--format", "atif", "--output", "traces", cwd=tmp_path)
    files = sorted((tmp_path / "traces").iterdir())
    assert len(files) == 6
    for file in (files[0], *tmp_path.glob("traces/fix-it.careful.1.*"), files[-1]):
        command = [python, "-m", "harbor.utils.trajectory_validator", file]
        env = os.environ | {"HARBOR_TELEMETRY": "0"}
        result = subprocess.run(command, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
