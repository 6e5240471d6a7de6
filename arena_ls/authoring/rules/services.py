"""Services that would never be ready."""

import re
from collections.abc import Iterator

from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.findings import Finding, Rule, replacement

SERVICE_PORT = Rule(
    "service-port",
    "warning",
    "A service's command names another port than its `port`. That key only says where to wait for "
    "the service; it is not passed to the command.",
    "Changes `port` to the command's.",
)
SERVICE_DETACHES = Rule(
    "service-detaches",
    "warning",
    "A service's command seems to leave its server in the background and exit. All that a command "
    "started ends with it, so the server must stay in the foreground.",
)

_PORT_OPTION = re.compile(r"(?<!\S)(?:--port[ =]|-p ?)(\d{1,5})(?![\w:.])")
_DETACHING = re.compile(
    r"--daemonize yes|--fork\b|\bpg_ctl(cluster)?\b.*\bstart\b|^(systemctl|service)\b.*\bstart\b"
)


def check_services(pack: Structure) -> Iterator[Finding]:
    for command in pack.of_kind("command"):
        if command.path[::2] != ("services", "command"):
            continue
        text, port = command.node.text, pack.valid(*command.path[:2], "port")
        named = _PORT_OPTION.findall(text)
        if port and named and not re.search(rf"\b{port.node.value}\b", text):
            fix = replacement(f"Change to {named[-1]}", port.node, named[-1])
            yield SERVICE_PORT.at(port.token, f"The command names port {named[-1]}.", fix)
        # A script may start the server to fill it, and then again for good.
        if (found := _DETACHING.search(text)) and not re.search(r"\bexec\b", text):
            yield SERVICE_DETACHES.at(
                command.node.span_of(*found.span()),
                "This leaves the server in the background, where it ends with the command. "
                "Run the server itself, in the foreground.",
            )
