import pytest

from arena_ls.errors import ArenaError
from arena_ls.settings.trust import is_trusted, remember


def test_trust_covers_exactly_what_was_shown():
    assert not is_trusted(["npm ci", "npm test"])
    remember(["npm ci", "npm test"])
    assert is_trusted(["npm test", "npm ci"])
    assert not is_trusted(["npm ci", "npm test", "npm publish"])
    assert not is_trusted(["npm ci\nnpm test"])


def test_an_unusable_folder_trusts_nothing_and_says_so(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "file"))
    with pytest.raises(ArenaError, match="ARENA_HOME"):
        remember(["npm test"])
    assert not is_trusted(["npm test"])
