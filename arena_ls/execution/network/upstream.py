"""The proxy that the user already has, through which ours goes on."""

import asyncio
import base64
import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_network
from urllib.parse import unquote_to_bytes, urlsplit

from arena_ls.execution.network.hosts import Endpoint, address_in, canonical_host, is_loopback
from arena_ls.execution.network.streams import Channel

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080, "socks": 1080}
_SOCKS_ADDRESS_BYTES = {1: 4, 4: 16}


@dataclass(frozen=True)
class UpstreamProxy:
    variable: str
    """Messages name this and never its value, which may hold a password."""
    scheme: str
    endpoint: Endpoint
    login: tuple[bytes, bytes] | None = field(repr=False)

    @classmethod
    def named_by(cls, variable: str, url: str) -> "UpstreamProxy":
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port or _DEFAULT_PORTS[parts.scheme]
            endpoint = Endpoint(canonical_host(parts.hostname or ""), port)
        except (ValueError, KeyError):
            endpoint = None
        if endpoint is None or parts.scheme not in _DEFAULT_PORTS:
            raise ConnectionError(f"{variable} is not the URL of an HTTP, HTTPS or SOCKS5 proxy")
        login = unquote_to_bytes(parts.username or ""), unquote_to_bytes(parts.password or "")
        return cls(variable, parts.scheme, endpoint, login if parts.username else None)

    @property
    def speaks_http(self) -> bool:
        return self.scheme.startswith("http")

    @property
    def headers(self) -> list[tuple[bytes, bytes]]:
        if self.login is None:
            return []
        return [(b"Proxy-Authorization", b"Basic " + base64.b64encode(b":".join(self.login)))]

    async def connect(self) -> Channel:
        context = ssl.create_default_context() if self.scheme == "https" else None
        try:
            return Channel(*await asyncio.open_connection(*self.endpoint, ssl=context))
        except OSError as error:
            raise ConnectionError(f"the proxy in {self.variable} fails: {error}") from None

    async def tunnel_to(self, target: Endpoint) -> Channel:
        """The proxy looks the name up, since behind one this machine often cannot."""
        channel = await self.connect()
        try:
            await (self._ask_http if self.speaks_http else self._ask_socks)(channel, target)
        except (EOFError, asyncio.LimitOverrunError):
            channel.abort()
            raise ConnectionError(f"the proxy in {self.variable} gave no answer") from None
        except BaseException:
            channel.abort()
            raise
        return channel

    async def _ask_http(self, channel: Channel, target: Endpoint) -> None:
        lines = [f"CONNECT {target} HTTP/1.1".encode(), f"Host: {target}".encode()]
        await channel.send(b"\r\n".join([*lines, *map(b": ".join, self.headers), b"", b""]))
        status = (await channel.reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")[0]
        if not re.match(rb"HTTP/1\.\d +2\d\d", status):
            answer = status[:100].decode("ascii", "replace")
            raise ConnectionError(f"the proxy in {self.variable} answered {answer}")

    async def _ask_socks(self, channel: Channel, target: Endpoint) -> None:
        """RFC 1928, with the login of RFC 1929."""

        async def ask(message: bytes, *accepted: int) -> int:
            await channel.send(message)
            if (code := (await channel.reader.readexactly(2))[1]) not in accepted:
                raise ConnectionError(f"the proxy in {self.variable} refused, with code {code}")
            return code

        methods = b"\0\2" if self.login else b"\0"
        if await ask(b"\5" + _counted(methods), *methods) and self.login:
            await ask(b"\1" + b"".join(map(_counted, self.login)), 0)
        where = b"\3" + _counted(target.host.encode())
        if address := address_in(target.host):
            where = (b"\1" if address.version == 4 else b"\4") + address.packed
        await ask(b"\5\1\0" + where + target.port.to_bytes(2), 0)
        kind = (await channel.reader.readexactly(2))[1]
        length = _SOCKS_ADDRESS_BYTES.get(kind) or (await channel.reader.readexactly(1))[0]
        await channel.reader.readexactly(length + 2)


def upstream_for(
    target: Endpoint, environment: Mapping[str, str], *, is_plain: bool
) -> UpstreamProxy | None:
    """Reads the variables as curl does. Raises ConnectionError if the one that applies is bad."""
    own = "http_proxy" if is_plain else "https_proxy"
    names = (own, own.upper(), "all_proxy", "ALL_PROXY")
    variable = next((name for name in names if environment.get(name, "").strip()), None)
    exempt = environment.get("no_proxy") or environment.get("NO_PROXY", "")
    if variable is None or any(_exempts(entry, target) for entry in re.split(r"[,\s]+", exempt)):
        return None
    proxy = UpstreamProxy.named_by(variable, environment[variable].strip())
    # To a proxy on another machine, `localhost` would mean that machine.
    return None if is_loopback(target.host) and not is_loopback(proxy.endpoint.host) else proxy


def check_proxy_variables(environment: Mapping[str, str]) -> None:
    """Raises ConnectionError for a proxy that could not be used."""
    for is_plain in (True, False):
        upstream_for(Endpoint("any.invalid", 443), environment, is_plain=is_plain)


def _exempts(entry: str, target: Endpoint) -> bool:
    if entry == "*":
        return True
    with suppress(ValueError):
        if "/" in entry:
            address = address_in(target.host)
            return address is not None and address in ip_network(entry, strict=False)
        host, port = Endpoint.parse(entry.lstrip("*."), target.port)
        return port == target.port and f".{target.host}".endswith(f".{host}")
    return False


def _counted(value: bytes) -> bytes:
    return bytes([len(value[:255])]) + value[:255]
