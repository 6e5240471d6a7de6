"""Hosts as a user allows them and as a command asks for them. Nothing here looks a name up."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple

from arena_ls.errors import ArenaError, printable

_LABEL = r"[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?"
# A last label that is a number makes the resolver read the name as an address, as in `127.1`.
_NAME = re.compile(rf"(?:{_LABEL}\.)*(?!(?:\d+|0x[0-9a-f]*)$){_LABEL}")
_LONGEST_NAME = 253
_AUTHORITY = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<host>[^:]+))(?::(?P<port>[0-9]{1,5}))?")
_URL = re.compile(r"(?:[a-zA-Z][\w+.-]*://)?(?:[^/]*@)?([^/?#]*).*", re.DOTALL)
_FORMS = "as in pypi.org, *.example.com or localhost:11434"


class Endpoint(NamedTuple):
    host: str
    """In lower case and ASCII, with no final dot and no brackets."""
    port: int

    @classmethod
    def parse(cls, authority: str, default_port: int | None = None) -> "Endpoint":
        """Raises ValueError."""
        host, port = _split(authority)
        if (port := port or default_port) is None:
            raise ValueError("it has no port")
        return cls(canonical_host(host), port)

    def __str__(self) -> str:
        return _joined(self.host, self.port)


class HostRule(NamedTuple):
    host: str
    """As in an `Endpoint`. `*.` before a domain stands for every name below it."""
    port: int | None = None
    """None for any."""

    @classmethod
    def parse(cls, text: str) -> "HostRule":
        text = text.strip()
        if re.search("[/@]", text):
            # Only the host is repeated, since a URL may hold a password.
            with suppress(ValueError):
                meant = cls._read(_URL.sub(r"\1", text, count=1))
                raise ArenaError(f"An allowed host is not a URL or a range. Write {meant} alone.")
            raise ArenaError(f"An allowed host is not a URL. Write a name, {_FORMS}.")
        try:
            return cls._read(text)
        except ValueError as error:
            problem = f"“{printable(text)}” cannot be an allowed host: {error}"
            raise ArenaError(f"{problem}. Write one name, {_FORMS}.") from None

    @classmethod
    def _read(cls, text: str) -> "HostRule":
        host, port = _split(text)
        domain = host.removeprefix("*.")
        if "*" in domain:
            raise ValueError("`*` can only stand before a domain")
        name = canonical_host(domain)
        if domain == host:
            return cls(name, port)
        if address_in(name):
            raise ValueError("`*` cannot stand before an address")
        return cls(f"*.{name}", port)

    @property
    def is_wildcard(self) -> bool:
        return self.host.startswith("*.")

    def matches(self, endpoint: Endpoint) -> bool:
        if self.port not in (None, endpoint.port):
            return False
        if self.is_wildcard:
            return endpoint.host.endswith(self.host[1:])
        return endpoint.host == self.host

    def __str__(self) -> str:
        return _joined(self.host, self.port)


@dataclass(frozen=True)
class Allowlist:
    rules: tuple[HostRule, ...] = ()
    allows_everyone: bool = False

    @classmethod
    def of(cls, hosts: Iterable[str]) -> "Allowlist":
        """The order and the spelling of the hosts make no difference."""
        return cls(tuple(sorted({*map(HostRule.parse, hosts)}, key=str)))

    @property
    def hosts(self) -> list[str]:
        return list(map(str, self.rules))

    def allows(self, endpoint: Endpoint) -> bool:
        return self.allows_everyone or any(rule.matches(endpoint) for rule in self.rules)

    def allows_at(self, endpoint: Endpoint, address: str) -> bool:
        """Whether an allowed name may lead to this address.

        A stranger may own a name under a wildcard, and point it at this machine or at a cloud's
        metadata service. A company's names lead to private addresses, so those are allowed.
        """
        found = address_in(address.partition("%")[0])
        if found and not (found.is_loopback or found.is_link_local or found.is_unspecified):
            return True
        is_named = any(rule.matches(endpoint) and not rule.is_wildcard for rule in self.rules)
        return self.allows_everyone or is_named or is_loopback(endpoint.host)


EVERYONE = Allowlist(allows_everyone=True)


def canonical_host(host: str) -> str:
    """One spelling for each host. Raises ValueError."""
    if address := address_in(host):
        # Servers print the unspecified address, and a connection to it goes to the loopback.
        return "localhost" if address.is_unspecified else str(address)
    with suppress(UnicodeError):
        name = host.encode("idna").decode().lower().removesuffix(".")
        if len(name) <= _LONGEST_NAME and _NAME.fullmatch(name):
            return name
    raise ValueError("it is neither a host name nor an address")


def address_in(host: str) -> IPv4Address | IPv6Address | None:
    if "%" in host:
        return None
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    address = address_in(host)
    return address.is_loopback if address else f".{host}".endswith(".localhost")


def _split(authority: str) -> tuple[str, int | None]:
    if address_in(authority):
        return authority, None
    found = _AUTHORITY.fullmatch(authority)
    if not found:
        raise ValueError("it is not HOST or HOST:PORT")
    port = int(found["port"]) if found["port"] else None
    if port is not None and not 0 < port < 1 << 16:
        raise ValueError("a port is between 1 and 65535")
    return found["bracketed"] or found["host"], port


def _joined(host: str, port: int | None) -> str:
    if port is None:
        return host
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
