"""What a variant needs of a sealed network, and whether it can be sealed at all."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from arena_ls.errors import ArenaError
from arena_ls.execution.network.hosts import Allowlist, Endpoint, HostRule
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.variants import Preflight
from arena_ls.settings.mcp import McpServer

CANNOT_SEAL = Preflight(
    state="blocked",
    message="It cannot be sealed, because we know no way to switch off its own web search.",
    next_step="Run it on the open network, or leave it out.",
)
_UNKNOWN_HOSTS = Preflight(
    state="blocked",
    message="The network is sealed, and we cannot tell which host its model is on.",
    next_step="Add that host to the run's allowed hosts, or give the variant a `provider`.",
)

_SEARCHING_MODEL = re.compile(r":online$|(?<![a-z])(sonar|(re)?search)(?![a-z])|groq/compound")


def hosts_of(addresses: Iterable[str]) -> list[str]:
    """`HOST:PORT` for each URL or name. If one cannot be read, the list would not be whole."""
    try:
        return sorted({str(_rule(address)) for address in addresses})
    except (ValueError, ArenaError):
        return []


def refusal(
    hosts: Sequence[str], servers: Mapping[str, McpServer], allowed_hosts: Sequence[str]
) -> Preflight | None:
    """Why every sealed trial would fail. Only the user allows a server, which may have answers."""
    if not hosts and not allowed_hosts:
        return _UNKNOWN_HOSTS
    allowlist = Allowlist.of(allowed_hosts)
    for name, server in servers.items():
        # An address that cannot be read reaches nothing, and the CLI says what is wrong with it.
        with suppress(ValueError, ArenaError):
            if server.url and not allowlist.allows(host := _endpoint(server.url)):
                return Preflight(
                    state="blocked",
                    message=f"The network is sealed, and the MCP server `{name}` is on {host}.",
                    next_step=f"If it cannot give the answer away, add {host} to the run's "
                    "allowed hosts.",
                )
    return None


def model_leak(model: str | None) -> str:
    return "used a model that searches the web" if _SEARCHING_MODEL.search(model or "") else ""


def leak_caveats(agent: str, *leaks: str) -> list[Caveat]:
    """Each leak is a predicate in the past tense, or empty."""
    return [
        Caveat.of_agent(
            agent, f"{leak}, so the seal may have let the answer in.", code="leaky-seal"
        )
        for leak in leaks
        if leak
    ]


def _endpoint(address: str) -> Endpoint:
    host, port = _rule(address)
    return Endpoint(host, port or 0)


def _rule(address: str) -> HostRule:
    url = urlsplit(address.strip() if "://" in address else f"https://{address.strip()}")
    rule = HostRule.parse(url.netloc.rpartition("@")[2])
    return rule._replace(port=rule.port or (80 if url.scheme in ("http", "ws") else 443))
