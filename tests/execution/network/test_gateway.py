import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.launchers import isolating_backend
from tests.support.repositories import PROJECT

pytestmark = [pytest.mark.linux, pytest.mark.slow]


def test_the_gateway_where_even_a_faulty_one_can_reach_nothing_but_our_servers(tmp_path):
    loopback_only = [isolating_backend().boundary[0], "--dev-bind", "/", "/", "--unshare-net"]
    cases = Path(__file__).with_name("gateway_cases.py")
    run = ["pytest", "-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "cases", cases]
    done = subprocess.run(
        [*loopback_only, sys.executable, "-m", *run], cwd=PROJECT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" not in done.stdout
