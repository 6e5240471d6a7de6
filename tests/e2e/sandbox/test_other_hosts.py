"""The sandbox's own tests again, as an ordinary user and from inside another sandbox."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repositories import PROJECT
from tests.support.tools import require

NOBODY = "65534"


def run_tests(wrapper, *selection):
    pytest_run = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *selection]
    result = subprocess.run(
        [require("bwrap"), "--die-with-parent", *wrapper, *pytest_run],
        cwd=PROJECT,
        env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "CI": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout + result.stderr


def our_files():
    """A private /tmp and no superuser's home, but with this project and its interpreter."""
    mounts = ["--perms", "1777", "--tmpfs", "/tmp", "--tmpfs", "/root"]
    for path in map(Path, (sys.base_prefix, PROJECT, sys.prefix)):
        for parent in reversed(path.parents[:-1]):
            mounts += ["--dir", parent]
        mounts += ["--ro-bind", path, path]
    return mounts


@pytest.mark.skipif(os.geteuid() != 0, reason="the ordinary tests already ran as such a user")
@pytest.mark.parametrize(
    "selection",
    [
        # The test without an engine makes a project, and so writes to our virtual environment.
        ("tests/execution", "tests/system", "-k", "not endless and not without_an_engine"),
        ("tests/e2e/services", "-k", "stored and require"),
    ],
    ids=["sandbox", "services"],
)
def test_as_an_ordinary_user(selection):
    step_down = [require("setpriv"), "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]
    wrapper = ["--dev-bind", "/", "/", *our_files(), *step_down]
    run_tests(wrapper, *selection)


@pytest.mark.parametrize(
    ("outer", "selection"),
    [
        ("--dev-bind / / --unshare-net", "test_sandbox or outlives"),
        # Root gets no new /proc in here, and a third level of bubblewrap would need one.
        (
            "--ro-bind / / --dev /dev --proc /proc --unshare-all --cap-add CAP_SETFCAP",
            "(test_sandbox or outlives) and not nests_inside",
        ),
    ],
    ids=["network only", "strict"],
)
def test_inside_another_bubblewrap(outer, selection):
    files = ("tests/execution/test_sandbox.py", "tests/execution/test_launcher.py")
    run_tests([*outer.split(), *our_files()], *files, "-k", selection)
