"""Whether something listens on a loopback port."""

import socket
from collections.abc import Callable
from contextlib import suppress

LOOPBACK = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}
_CONNECT_SECONDS = 1


def answers(
    port: int, new_socket: Callable[[socket.AddressFamily], socket.socket] = socket.socket
) -> bool:
    """`localhost` may mean either address, so either counts."""
    for family, address in LOOPBACK.items():
        with suppress(OSError), new_socket(family) as probe:
            probe.settimeout(_CONNECT_SECONDS)
            probe.connect((address, port))
            # A socket that happens to be given this very port connects to itself.
            if probe.getsockname() != probe.getpeername():
                return True
    return False
