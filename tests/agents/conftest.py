import os

import pytest

from tests.support.agents.stand_ins import Desk


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """No test sees the developer's own home folder, keys or agents' settings."""
    desk = Desk(tmp_path)
    for name in set(os.environ) - {"PATH", "ARENA_HOME", "CI", "SYSTEMROOT", "LD_LIBRARY_PATH"}:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(desk.home))
    return desk


@pytest.fixture
def sandboxed(desk):
    from arena_ls.execution.backends.selection import choose_backend
    from tests.support.tools import missing

    backend = choose_backend("auto")
    if not backend.isolates:
        missing("A working bubblewrap")
    desk.launcher = desk.make_launcher(backend=backend)
    return desk
