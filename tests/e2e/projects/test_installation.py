"""The package works away from its checkout, with only its declared dependencies."""

import json
import subprocess
import sys

import pytest

from tests.support.repositories import BIN, PROJECT


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_core_pack(tmp_path, source):
    requirement = f"git+{PROJECT.as_uri()}"
    if source == "wheel":
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
        subprocess.run(build, cwd=PROJECT, check=True)
        [requirement] = tmp_path.glob("*.whl")
    venv = tmp_path / ".venv"
    subprocess.run([BIN / "uv", "venv", "-q", "--python", sys.executable, venv], check=True)
    subprocess.run([BIN / "uv", "pip", "install", "-q", "--python", venv, requirement], check=True)
    assert list(venv.glob("lib/*/site-packages/arena_ls/schemas/*.json"))
    demo = ["run", "--task", "core:failing-test-fix", "--agents", "demo-fast,demo-thorough"]
    result = subprocess.run(
        [venv / "bin" / "arena", *demo, "--json"], cwd=tmp_path, capture_output=True, check=False
    )
    assert result.returncode == 1, result.stderr
    outcomes = [trial["outcome"] for trial in json.loads(result.stdout)["trials"]]
    assert outcomes == ["critical-failed", "passed"]
