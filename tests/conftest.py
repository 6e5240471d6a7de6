import sys

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
    if item.get_closest_marker("posix") and sys.platform == "win32":
        pytest.skip("needs a POSIX system")
    if item.get_closest_marker("parser") and sys.version_info >= (3, 15):
        pytest.importorskip("ast_grep_py")


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings, remembered trust or caches."""
    monkeypatch.setenv("ARENA_HOME", str(tmp_path_factory.mktemp("arena-home")))
    for name in ("EVAL", "RISKY_COMMANDS"):
        monkeypatch.delenv(f"AGENTARENA_ALLOW_{name}_IN_JUDGES", raising=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A repository with a bug, whose packs find a `python` that has pytest."""
    from tests.support.repositories import arena_environment
    from tests.support.samples.projects import Project

    monkeypatch.setenv("PATH", arena_environment()["PATH"])
    return Project(tmp_path)
