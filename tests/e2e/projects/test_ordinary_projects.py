"""Real installers, and checkouts whose own environment points back at the user's code."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.repositories import BIN, arena, arena_json
from tests.support.samples.projects import BUGGY, FIXED, PYTEST, TESTS, Project
from tests.support.tools import require

BACKEND = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
CALC = BACKEND + '[project]\nname = "calc"\nversion = "1"\n'


def steps(*commands):
    return [{"label": command, "command": command} for command in commands]


def outcomes(project, source, fixed, *, sandbox, path):
    """The user's own copy is already fixed, so a judge that reaches it would pass `noop`."""
    project.write({source: fixed})
    project.agent("fixer", f"write({source!r}, {fixed!r})")
    flags = ("--config", project.config, "--sandbox", sandbox, "--agents", "fixer,noop")
    env = {"PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]])}
    run = arena_json("run", "--task", project.pack_path, *flags, cwd=project.root, env=env)
    assert [trial["changedFiles"] for trial in run.get("trials", ())] == [[source], []], run
    return [trial["outcome"] for trial in run["trials"]]


def install_editable(project, venv):
    subprocess.run([BIN / "uv", "venv", "-q", "--python", sys.executable, venv], check=True)
    install = [BIN / "uv", "pip", "install", "-q", "--python", venv, "-e", project.root, "pytest"]
    subprocess.run(install, check=True)


@pytest.fixture
def src_layout(tmp_path):
    files = {"pyproject.toml": CALC, "src/calc/__init__.py": BUGGY, "tests/test_calc.py": TESTS}
    return Project(tmp_path, files)


def test_a_pip_project_with_a_src_layout(src_layout):
    require("bwrap")
    install_editable(src_layout, src_layout.root / ".venv")
    setup = steps("python -m venv .venv", "python -m pip install -q -e . pytest")
    src_layout.pack(PYTEST, baseCommit=src_layout.head, setupCommands=setup)
    path = [src_layout.root / ".venv" / "bin"]
    found = outcomes(src_layout, "src/calc/__init__.py", FIXED, sandbox="require", path=path)
    assert found == ["passed", "failed"]


@pytest.mark.parametrize("sandbox", ["off", "require"])
def test_an_outside_environment_that_points_at_the_checkout_stops_the_run(src_layout, sandbox):
    require("bwrap")
    venv = src_layout.outside / "venv"
    install_editable(src_layout, venv)
    src_layout.pack(PYTEST)
    flags = ("--task", src_layout.pack_path, "--agents", "noop", "--sandbox", sandbox)
    env = {"PATH": f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    result = arena("run", *flags, cwd=src_layout.root, env=env)
    assert result.returncode == 2
    assert "python -m venv .venv" in result.stderr


@pytest.mark.parametrize("sandbox", ["off", "require"])
def test_a_uv_workspace(tmp_path, sandbox):
    require("bwrap")
    root = """
        [project]
        name = "app"
        version = "1"
        requires-python = ">=3.11"
        dependencies = ["calc", "pytest"]
        [tool.uv.workspace]
        members = ["packages/*"]
        [tool.uv.sources]
        calc = { workspace = true }
    """
    source = "packages/calc/src/calc/__init__.py"
    files = {"pyproject.toml": root, "packages/calc/pyproject.toml": CALC, source: BUGGY}
    project = Project(tmp_path, {**files, "tests/test_calc.py": TESTS})
    subprocess.run([BIN / "uv", "sync", "-q", "-p", sys.executable], cwd=project.root, check=True)
    judge = {**PYTEST, "command": "uv run pytest"}
    project.pack(judge, baseCommit=project.head, setupCommands=steps("uv sync"))
    path = [project.root / ".venv" / "bin", BIN]
    assert outcomes(project, source, FIXED, sandbox=sandbox, path=path) == ["passed", "failed"]


@pytest.mark.parametrize("sandbox", ["off", "require"])
def test_a_pnpm_workspace(tmp_path, sandbox):
    require("bwrap")
    pnpm = require("pnpm", "test-runners/node_modules/.bin")
    app = {
        "name": "app",
        "dependencies": {"calc": "workspace:*", "is-number": "7.0.0"},
        "scripts": {"test": "node --test"},
    }
    test = """
        require("is-number");
        require("node:test")("adds", () => require("node:assert").equal(require("calc")(2, 3), 5));
    """
    source = "packages/calc/index.js"
    files = {
        "package.json": '{"private": true}',
        "pnpm-workspace.yaml": "packages: [packages/*]",
        "packages/calc/package.json": '{"name": "calc", "version": "1.0.0"}',
        "packages/app/package.json": json.dumps(app),
        "packages/app/add.test.js": test,
        source: "module.exports = (a, b) => a - b;\n",
    }
    project = Project(tmp_path, files)
    subprocess.run([pnpm, "install", "--silent"], cwd=project.root, check=True)
    judge = {**PYTEST, "command": "pnpm --filter app test"}
    project.pack(judge, baseCommit=project.head, setupCommands=steps("pnpm install"))
    fixed = "module.exports = (a, b) => a + b;\n"
    found = outcomes(project, source, fixed, sandbox=sandbox, path=[pnpm.parent])
    assert found == ["passed", "failed"]
