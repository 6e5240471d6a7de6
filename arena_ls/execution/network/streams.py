"""Connections, and copying between two of them."""

import asyncio
import socket
from collections.abc import Callable, Iterable
from typing import NamedTuple

from arena_ls.execution.network.hosts import address_in

_CHUNK_BYTES = 1 << 16
_NEXT_ADDRESS_SECONDS = 5


class Channel(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    async def over(cls, connected: socket.socket) -> "Channel":
        return cls(*await asyncio.open_connection(sock=connected))

    async def receive(self) -> bytes:
        """Empty at the end."""
        return await self.reader.read(_CHUNK_BYTES)

    async def send(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()

    async def close(self) -> None:
        """Sends what is still buffered."""
        self.writer.close()
        await self.writer.wait_closed()

    def abort(self) -> None:
        self.writer.transport.abort()


async def connect(
    addresses: Iterable[str],
    port: int,
    new_socket: Callable[[socket.AddressFamily], socket.socket] = socket.socket,
) -> Channel:
    """Tries each address in turn, and looks nothing up. There must be at least one."""
    *earlier, last = addresses
    for address in earlier:
        try:
            # A machine with no route for one family may get no answer at all.
            async with asyncio.timeout(_NEXT_ADDRESS_SECONDS):
                return await _connect_to(address, port, new_socket)
        except OSError:
            continue
    return await _connect_to(last, port, new_socket)


async def splice(one: Channel, other: Channel) -> None:
    """Until both sides have ended. One may still answer after the other has finished sending."""
    async with asyncio.TaskGroup() as copying:
        copying.create_task(_copy(one, other))
        copying.create_task(_copy(other, one))
    await other.close()


def family_of(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def loopback_addresses(host: str) -> list[str]:
    """For a host of which `is_loopback` holds."""
    return [host] if address_in(host) else ["127.0.0.1", "::1"]


async def _connect_to(
    address: str, port: int, new_socket: Callable[[socket.AddressFamily], socket.socket]
) -> Channel:
    made = new_socket(family_of(address))
    try:
        made.setblocking(False)
        await asyncio.get_running_loop().sock_connect(made, (address, port))
        return await Channel.over(made)
    except BaseException:
        made.close()
        raise


async def _copy(source: Channel, target: Channel) -> None:
    while data := await source.receive():
        await target.send(data)
    if target.writer.can_write_eof():
        target.writer.write_eof()
    else:
        target.writer.close()
