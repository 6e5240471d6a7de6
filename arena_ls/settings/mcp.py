"""The MCP servers of a `{"mcpServers": ...}` file."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from arena_ls.errors import ArenaError

_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}")
_SHAPE = '{"mcpServers": {"NAME": {"command": ...}}}'


class McpServer(BaseModel):
    """A program, or an address. It holds only what every CLI can be told."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)

    type: Literal["stdio", "http", "sse"] = "stdio"
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}

    @property
    def argv(self) -> list[str]:
        return [self.command, *self.args]

    @property
    def variables(self) -> dict[str, bool]:
        """The host variables that it names as `${NAME}`, each with whether it must be set."""
        texts = (*self.argv, self.url, *self.env.values(), *self.headers.values())
        found = [match for text in texts for match in _VARIABLE.finditer(text)]
        needed = {match[1] for match in found if match[2] is None}
        return {match[1]: match[1] in needed for match in found}

    def expanded(self, host: Mapping[str, str]) -> "McpServer":
        def expand(text: str) -> str:
            return _VARIABLE.sub(lambda match: host.get(match[1]) or match[2] or "", text)

        return McpServer(
            type=self.type,
            command=expand(self.command),
            args=list(map(expand, self.args)),
            env={name: expand(value) for name, value in self.env.items()},
            url=expand(self.url),
            headers={name: expand(value) for name, value in self.headers.items()},
        )

    def table(self) -> dict[str, Any]:
        """In the usual shape."""
        keys = {"type", "url", "headers"} if self.url else {"command", "args", "env"}
        return self.model_dump(include=keys)


def parse_servers(text: str) -> dict[str, McpServer]:
    """An error never quotes a value, which may be a secret."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise ArenaError(f"It is not JSON: {error.msg} on line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise ArenaError(f"Expected {_SHAPE}.") from None
    servers = document.get("mcpServers") if isinstance(document, dict) else None
    if not isinstance(servers, dict):
        raise ArenaError(f"Expected {_SHAPE}.")
    return {name: _server(name, table) for name, table in servers.items()}


def _server(name: str, table: object) -> McpServer:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ArenaError(f"The server name {name!a} may hold only letters, digits, `_` and `-`.")
    if not isinstance(table, dict) or bool(table.get("command")) == bool(table.get("url")):
        raise ArenaError(f"The server `{name}` needs either a `command` or a `url`.")
    remote = bool(table.get("url"))
    keys = ("type", "url", "headers") if remote else ("type", "command", "args", "env")
    if unknown := [key for key, value in table.items() if key not in keys and value]:
        raise ArenaError(
            f"The server `{name}` has `{unknown[0]}`, which not every CLI can be told. "
            f"Use only {', '.join(keys)}."
        )
    given = {key: table[key] for key in keys if key in table}
    if given.get("type") in (None, "streamable-http", "local"):
        given["type"] = "http" if remote else "stdio"
    try:
        server = McpServer.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise ArenaError(f"In the server `{name}`, `{where}`: {first['msg']}.") from None
    if remote == (server.type == "stdio"):
        raise ArenaError(
            f"The server `{name}` has the `type` {server.type}, which does not fit it."
        )
    return server
