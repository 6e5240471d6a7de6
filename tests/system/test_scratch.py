"""The temporary folders that commands are given."""

import tempfile

import pytest

from arena_ls.runner.request import Options
from arena_ls.runner.roster import check_agents
from arena_ls.system.scratch import scratch_folder, short_folder
from tests.support.repositories import write

pytestmark = pytest.mark.posix
LONGEST = len("/private/tmp/0000")


@pytest.fixture(autouse=True)
def as_on_macos(tmp_path, monkeypatch):
    """Its temporary folder is long, and is reached through a link."""
    (tmp_path / "private" / ("f" * 48)).mkdir(parents=True)
    (tmp_path / "var").symlink_to("private")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "var" / ("f" * 48)))


def test_a_short_folder_has_room_for_a_socket_and_goes_with_its_scratch():
    with scratch_folder() as scratch:
        temp = short_folder(scratch)
        assert (scratch, temp) == (scratch.resolve(), temp.resolve())
        assert len(bytes(temp)) <= LONGEST
    assert not temp.exists()


def test_an_agent_that_is_only_checked_has_room_too(tmp_path):
    settings = '[agents.mine]\nadapter = "codex"\ncommand = ["sh", "codex.sh"]\n'
    write(tmp_path, {"arena.toml": settings, "codex.sh": f"echo $TMPDIR >> {tmp_path}/seen\n"})
    check_agents(["mine"], Options(repo=tmp_path, sandbox="off"), probe_auth=True)
    seen = set((tmp_path / "seen").read_text().split())
    assert len(seen) == 2, "Codex has a folder of its own"
    assert max(map(len, seen)) <= LONGEST
