import os

import pytest

from tests.support.launchers import isolating_backend
from tests.support.servers import http_server


@pytest.fixture
def registry(monkeypatch):
    """At an address for which programs ask the proxy, as they would for a real one."""
    isolating_backend()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with http_server("registry", host="127.0.0.2") as server:
        server.paths = lambda: [line.split()[1] for line, _ in server.seen]
        yield server
