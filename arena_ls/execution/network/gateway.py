"""The only way out of a private network: a proxy, and the allowed ports of our own loopback."""

import asyncio
import socket
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.execution.backends.protocol import Backend, Launch, Network
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.network.hosts import Allowlist, Endpoint, HostRule, address_in, is_loopback
from arena_ls.execution.network.listeners import Handler, serve_in_thread
from arena_ls.execution.network.proxy import HostRefusedError, Onward, serve_proxy
from arena_ls.execution.network.streams import (
    Channel,
    connect,
    family_of,
    loopback_addresses,
    splice,
)
from arena_ls.execution.network.upstream import upstream_for
from arena_ls.execution.process.command import Completed
from arena_ls.execution.process.supervision import not_started
from arena_ls.system.sockets import host_sockets, listening_ports

MOST_REFUSALS = 100
_INSIDE = "localhost,127.0.0.1,::1"


@dataclass(frozen=True)
class Gateway:
    """Lets commands reach the hosts of an allowlist, and remembers what it refused."""

    allowlist: Allowlist
    own_ports: Collection[int] = ()
    """Those of the services inside, in whose place the host's never answer."""
    refused: list[Endpoint] = field(default_factory=list)
    """The first so many, each once. The names are of a command's choosing."""

    def run(self, backend: Backend, launch: Launch) -> Completed:
        """A command that may have the network gets this instead, for as long as it runs."""
        if not self.allowlist.allows_everyone:
            hidden = (*launch.mounts.hidden, *host_sockets())
            launch = replace(launch, mounts=replace(launch.mounts, hidden=hidden))
        if not launch.command.network:
            return backend.run(launch)
        with ExitStack() as stack:
            try:
                network = launch.network or stack.enter_context(backend.open_network())
                variables = stack.enter_context(self.serving(network, launch.environment))
            except (NoNetworkError, OSError) as error:
                return not_started(f"Cannot start {launch.command.argv[0]}: {error}")
            environment = {**launch.environment, **variables}
            return backend.run(replace(launch, network=network, environment=environment))

    @contextmanager
    def serving(self, network: Network, environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """Takes a command's variables, which may name the user's proxy, and gives those to set."""
        routes = _Routes(self, network, environment)
        with ExitStack() as sockets:
            handlers: dict[socket.socket, Handler] = {}
            for inside, outside in self._forwards():
                # An address that is taken inside stays with what is there. So does a missing one.
                with suppress(OSError):
                    listener = sockets.enter_context(_listen(network, inside))
                    handlers[listener] = partial(_forward, outside)
                    routes.forwarded.add(inside.port)
            listener = sockets.enter_context(_listen(network, Endpoint("127.0.0.1", 0)))
            handlers[listener] = partial(serve_proxy, dial=routes.dial)
            with serve_in_thread(handlers):
                yield _proxy_variables(Endpoint(*listener.getsockname()), environment)

    def refusal(self, target: Endpoint, reason: str) -> HostRefusedError:
        if target not in self.refused and len(self.refused) < MOST_REFUSALS:
            self.refused.append(target)
        return HostRefusedError(f"The network is sealed, and {target} {reason}.")

    def _forwards(self) -> Iterator[tuple[Endpoint, Endpoint]]:
        """Programs bypass the proxy for the loopback, so its allowed ports must be there inside."""
        rules = [HostRule("localhost")] if self.allowlist.allows_everyone else self.allowlist.rules
        for host, port in (rule for rule in rules if is_loopback(rule.host)):
            for each in {*([port] if port else listening_ports())}.difference(self.own_ports):
                for address in loopback_addresses(host):
                    yield Endpoint(address, each), Endpoint(host, each)


class _Routes:
    def __init__(self, gateway: Gateway, network: Network, environment: Mapping[str, str]) -> None:
        self._gateway, self._network, self._environment = gateway, network, environment
        self.forwarded: set[int] = set()

    async def dial(self, target: Endpoint, is_plain: bool) -> Onward:
        gateway, (host, port) = self._gateway, target
        is_allowed = gateway.allowlist.allows(target)
        if is_loopback(host) and not (is_allowed and port in self.forwarded):
            # Some programs send even this to the proxy, and mean a server of their own.
            try:
                return Onward(await connect(loopback_addresses(host), port, self._network.socket))
            except OSError:
                if port in gateway.own_ports:
                    raise
        if not is_allowed:
            raise gateway.refusal(target, "is not among the allowed hosts")
        if proxy := upstream_for(target, self._environment, is_plain=is_plain or port == 80):
            if is_plain and proxy.speaks_http:
                return Onward(await proxy.connect(), proxy)
            return Onward(await proxy.tunnel_to(target))
        found = await _addresses_of(host)
        if port in gateway.own_ports and any(map(is_loopback, found)):
            return Onward(await connect(found, port, self._network.socket))
        if checked := [each for each in found if gateway.allowlist.allows_at(target, each)]:
            return Onward(await connect(checked, port))
        raise gateway.refusal(target, "leads to a local address, which no wildcard allows")


async def _addresses_of(host: str) -> list[str]:
    if is_loopback(host) or address_in(host):
        return loopback_addresses(host)
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def _forward(target: Endpoint, client: Channel) -> None:
    server = await connect(loopback_addresses(target.host), target.port)
    try:
        await splice(client, server)
    finally:
        server.abort()


def _listen(network: Network, where: Endpoint) -> socket.socket:
    listener = network.socket(family_of(where.host))
    try:
        # An earlier command's connections to this port may still be closing.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(where)
        listener.listen(socket.SOMAXCONN)
        listener.setblocking(False)
    except OSError:
        listener.close()
        raise
    return listener


def _proxy_variables(proxy: Endpoint, environment: Mapping[str, str]) -> dict[str, str]:
    variables = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), f"http://{proxy}")
    variables["NO_PROXY"] = _INSIDE
    variables |= {name.lower(): value for name, value in variables.items()}
    for toolchain in TOOLCHAINS:
        if toolchain.proxy_settings:
            variables |= toolchain.proxy_settings(proxy.host, proxy.port, environment)
    return variables
