"""The real programs that tests need beyond Python, git and Node."""

import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("ARENA_TEST_TOOLS") or Path.home() / ".cache" / "arena-ls-test-tools")
"""Where the scripts in `.ci/` install editors, agent CLIs and toolchains."""


def missing(what):
    """Skips on a developer's machine. In CI a missing tool is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI must install it")
    pytest.skip(f"{what} is missing; see CONTRIBUTING.md")


def require(program, *folders):
    """The program's path, from these folders of TOOLS or else from PATH."""
    search = os.pathsep.join([*(str(TOOLS / folder) for folder in folders), os.environ["PATH"]])
    return Path(shutil.which(program, path=search) or missing(program))
