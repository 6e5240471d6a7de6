import pytest

from tests.support.repositories import arena_environment


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty folder, whose packs find a `python` that has pytest."""
    monkeypatch.setenv("PATH", arena_environment()["PATH"])
    folder = tmp_path / "my repo"
    folder.mkdir()
    return folder
