import json
import sys

import pytest

from tests.support.repositories import write


def preflight(desk, adapter, server):
    script = "import sys; sys.exit('No module named mcp')"
    write(
        desk.checkout, {"x/m.json": json.dumps({"mcpServers": {"docs": server}}), "x/s.py": script}
    )
    return desk.stand_in(adapter, "", 'mcp = "x/m.json"').preflight(desk.launcher).preflight


@pytest.mark.parametrize(
    ("adapter", "server", "cause"),
    [
        ("aider", {"command": sys.executable}, "no way to give its agent `mcp`"),
        ("gemini-cli", {"command": "no-such-program"}, "no-such-program was not found"),
        ("command", {"command": sys.executable, "args": ["s.py"]}, "No module named mcp"),
        ("codex", {"url": "http://127.0.0.1:9/${DOCS_KEY}"}, "DOCS_KEY, which the MCP server"),
    ],
)
def test_a_variant_does_not_run_without_its_servers(desk, adapter, server, cause):
    found = preflight(desk, adapter, server)
    assert found.state == "blocked"
    assert cause in found.message
