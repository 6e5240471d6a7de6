"""A variant's MCP servers as they start on this machine, and the secrets in them."""

import json
import os
import re
import shlex
import threading
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, starmap
from pathlib import Path
from urllib.parse import parse_qsl

from arena_ls.agents.drivers.endings import exit_message
from arena_ls.agents.drivers.program import Program, find_program
from arena_ls.agents.secrets import MARK, Redactor, secret_values
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.results.records.variants import Preflight
from arena_ls.settings.equipment import Equipment, path_from
from arena_ls.settings.mcp import McpServer

_START_TIMEOUT_MS = 30_000
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{20,}")
_GREETING = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "arena-ls", "version": "1"},
    },
}


class LocalServers:
    def __init__(
        self, equipment: Equipment, folder: Path, file: str | None, launcher: Launcher
    ) -> None:
        """A program and its script are looked for from `folder`, and then beside the MCP `file`."""
        self._equipment, self._launcher = equipment, launcher
        self.servers: dict[str, McpServer] = {}
        """With the host's variables and the programs' full paths filled in."""
        self.secrets: list[str] = []
        self._programs: dict[str, Program] = {}
        folders = (folder, path_from(folder, file).parent) if file else (folder,)
        for name, written in equipment.servers.items():
            server = written.expanded(os.environ)
            named = {each: os.environ.get(each, "") for each in written.variables}
            self.secrets += [*secret_values(named), *secrets_of(server)]
            if server.command and (program := _find(server, folders, launcher)):
                self._programs[name] = program
                command, *args = program.argv
                server = server.model_copy(update={"command": command, "args": args})
            self.servers[name] = server

    @property
    def scripts(self) -> list[Path]:
        return [program.script for program in self._programs.values() if program.script]

    @property
    def readable(self) -> list[Path]:
        return [path for each in self._programs.values() for path in each.readable(self._launcher)]

    def unset_variable(self) -> Preflight | None:
        for name, server in self._equipment.servers.items():
            for variable, is_needed in server.variables.items():
                if is_needed and not os.environ.get(variable):
                    message = f"{variable}, which the MCP server `{name}` needs, is not set."
                    return Preflight(state="blocked", message=message, next_step=f"Set {variable}.")
        return None

    def check(self, like: Command) -> Preflight | None:
        """Starts each program as the agent would. Most CLIs go on in silence without a server."""
        if unset := self.unset_variable():
            return unset
        for name, server in self.servers.items():
            # The variant's files are not in the workspace until its trial.
            comes_later = any(os.path.normpath(w) in self._equipment.files for w in server.argv)
            if server.command and not comes_later and (cause := self._failure(server, like)):
                return Preflight(
                    state="blocked",
                    message=f"The MCP server `{name}` does not start: {cause}",
                    next_step="Correct its `command` and `args`; paths start from arena.toml.",
                )
        return None

    def _failure(self, server: McpServer, like: Command) -> str | None:
        answered = threading.Event()
        command = replace(
            like,
            argv=server.argv,
            env={**like.env, **server.env},
            readable=self.readable,
            stdin=f"{json.dumps(_GREETING)}\n".encode(),
            timeout_ms=_START_TIMEOUT_MS,
        )

        def listen(stream: str, line: str) -> None:
            if stream == "stdout" and '"jsonrpc"' in line:
                answered.set()

        completed = self._launcher.run(command, on_line=listen, stop=answered)
        secrets = [*self.secrets, *secret_values(self._launcher.environment(command))]
        stderr = Redactor(secrets).text(completed.stderr)
        if completed.ending == "not-started":
            return stderr
        # A sound server may leave at the end of its input, before it has answered.
        if completed.exit_code and not answered.is_set():
            return exit_message(completed.exit_code, stderr, subject="it")
        return None


def write_config(servers: Mapping[str, McpServer], path: Path) -> str:
    """Writes the usual `{"mcpServers": ...}` file, and returns its path."""
    tables = {name: server.table() for name, server in servers.items()}
    path.write_text(json.dumps({"mcpServers": tables}), encoding="utf-8")
    return str(path)


def secrets_of(server: McpServer) -> list[str]:
    """Values that are named or shaped like secrets, wherever a server's entry can hold one."""
    named = [*server.env.items(), *server.headers.items(), *_flagged(server.args), ("", server.url)]
    parts = [*server.env.values(), *server.headers.values(), *server.url.split("/")[3:]]
    opaque = list(filter(_OPAQUE.fullmatch, parts))
    return [*opaque, *(value for name, word in named for value in _secrets_in(name, word))]


def described(name: str, server: McpServer) -> str:
    """For the user to agree to. It changes with anything that the server runs, reaches or sees."""
    if server.url:
        headers = ", ".join(f"{key}: {_masked(key, each)}" for key, each in server.headers.items())
        fact = f"uses the MCP server {name} at {_masked('', server.url)}"
        fact += f" ({headers})" if headers else ""
    else:
        words = [f"{key}={_masked(key, value)}" for key, value in server.env.items()]
        words += [shlex.quote(server.command), *starmap(_masked, _flagged(server.args))]
        fact = f"starts the MCP server {name}: {' '.join(words)}"
    if server.variables:
        fact += f", with the host variables {', '.join(server.variables)}"
    return fact


def _masked(name: str, word: str) -> str:
    """Word by word, and only what looks like a key, so that no command can hide as a secret."""
    keys = [each for each in _secrets_in(name, word) if re.fullmatch(r"[\w.+/=~-]+", each)]
    shown = Redactor(keys).text(word)
    return shown if shown == MARK else shlex.quote(shown)


def _secrets_in(name: str, word: str) -> list[str]:
    pairs = [(name, word), *parse_qsl(word.partition("?")[2])]
    if assignment := re.fullmatch(r"([\w-]+)(?:=|: ?)(?!//)(.+)", word):
        pairs.append((assignment[1], assignment[2]))
    values = [each for key, value in pairs for each in secret_values({key: value})]
    # The token in `Bearer TOKEN` may be printed on its own.
    return values + [each.partition(" ")[2] for each in values if re.match(r"\w+ \S+$", each)]


def _flagged(args: list[str]) -> list[tuple[str, str]]:
    """Each argument, after the flag whose value it may be."""
    return [
        (before if before.startswith("-") and "=" not in before else "", word)
        for before, word in pairwise(["", *args])
    ]


def _find(server: McpServer, folders: tuple[Path, ...], launcher: Launcher) -> Program | None:
    found = [each for folder in folders if (each := find_program(server.argv, folder, launcher))]
    return next((each for each in found if each.argv[1:] != server.args), next(iter(found), None))
