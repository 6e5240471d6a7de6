import pytest

from tests.support.judging import Testbed


@pytest.fixture
def testbed(tmp_path, monkeypatch):
    return Testbed(tmp_path, monkeypatch)
