"""Debian's Python as it comes, without the package python3-venv."""

import subprocess
from pathlib import Path

from tests.support.repositories import BIN
from tests.support.samples.shop import shop_with_history
from tests.support.tools import missing, require


def test_a_pack_is_made_all_the_same(tmp_path):
    ensurepip = Path("/usr/lib/python3.11/ensurepip")
    if not ensurepip.exists():
        missing("Debian 12's python3-venv")
    without = [require("bwrap"), "--dev-bind", "/", "/", "--tmpfs", ensurepip]
    arena = [BIN / "arena", "init-taskpack", "--from-commit", "HEAD"]
    result = subprocess.run(
        [*without, "--setenv", "PATH", "/usr/bin:/bin", *arena],
        cwd=shop_with_history(tmp_path / "shop"),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
