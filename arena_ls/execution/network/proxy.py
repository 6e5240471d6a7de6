"""An HTTP proxy's side of one connection: tunnels, and plain requests checked one by one."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import NamedTuple

import h11

from arena_ls.execution.network.hosts import Endpoint
from arena_ls.execution.network.streams import Channel, splice
from arena_ls.execution.network.upstream import UpstreamProxy

Headers = list[tuple[bytes, bytes]]

_PLAIN_URL = re.compile(r"(?i)(?:http|ws)://(?:[^/?#]*@)?(?P<authority>[^/?#]*)(?P<path>[^#]*)")
_TUNNEL = re.compile(rb"\A(CONNECT \S+ HTTP/1)\.1")
_HOP_BY_HOP = (b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization", b"host")
_CONNECT_SECONDS = 60


class HostRefusedError(Exception):
    """Its text is shown to the command that asked."""


class Onward(NamedTuple):
    channel: Channel
    proxy: UpstreamProxy | None = None
    """Set if the channel ends at the user's proxy, which is to be given the whole URL."""


Dialer = Callable[[Endpoint, bool], Awaitable[Onward]]
"""Takes the target, and whether the request is plain HTTP. Raises HostRefusedError or OSError."""


async def serve_proxy(channel: Channel, dial: Dialer) -> None:
    client = _Peer(channel, h11.SERVER)
    # Some clients ask for a tunnel with no Host header, which only HTTP/1.0 may leave out.
    client.http.receive_data(_TUNNEL.sub(rb"\1.0", await channel.receive()))
    while True:
        try:
            request = await client.receive()
        except h11.RemoteProtocolError:
            return await client.refuse(HTTPStatus.BAD_REQUEST, "This is not an HTTP request.")
        if not isinstance(request, h11.Request):
            return None
        await _answer(client, request, dial)
        if (client.http.our_state, client.http.their_state) != (h11.DONE, h11.DONE):
            return None
        client.http.start_next_cycle()


class _Peer:
    def __init__(self, channel: Channel, role: type[h11.CLIENT | h11.SERVER]) -> None:
        self.channel = channel
        self.http = h11.Connection(role)

    async def receive(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.channel.receive())
        return event

    async def send(self, event: h11.Event) -> None:
        await self.channel.send(self.http.send(event) or b"")

    async def copy_body_to(self, other: "_Peer") -> None:
        while isinstance(event := await self.receive(), h11.Data):
            await other.send(h11.Data(event.data))
        await other.send(h11.EndOfMessage())

    async def refuse(self, status: HTTPStatus, reason: str) -> None:
        """Also reads what the client still sends, or the reset would destroy the answer."""
        body = f"{reason}\n".encode()
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
            f"Content-Type: text/plain; charset=utf-8\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        await self.channel.send(head.encode() + body)
        self.channel.writer.write_eof()
        while await self.channel.receive():
            pass


async def _answer(client: _Peer, request: h11.Request, dial: Dialer) -> None:
    target = request.target.decode("latin-1")
    is_plain = request.method != b"CONNECT"
    url = _PLAIN_URL.match(target) if is_plain else None
    try:
        if is_plain and not url:
            raise ValueError("it is not an http:// URL, and HTTPS needs CONNECT")
        endpoint = Endpoint.parse(url["authority"], 80) if url else Endpoint.parse(target)
    except ValueError as error:
        return await client.refuse(HTTPStatus.BAD_REQUEST, f"The target is not valid: {error}.")
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            onward = await dial(endpoint, is_plain)
    except HostRefusedError as refusal:
        return await client.refuse(HTTPStatus.FORBIDDEN, str(refusal))
    except OSError as error:
        cause = error.strerror or str(error) or "it does not answer"
        return await client.refuse(HTTPStatus.BAD_GATEWAY, f"Cannot reach {endpoint}: {cause}.")
    try:
        if url:
            outgoing = _outgoing(request, endpoint, url["path"], onward.proxy)
            return await _relay(client, outgoing, _Peer(onward.channel, h11.CLIENT))
        await client.channel.send(b"HTTP/1.1 200 Connection established\r\n\r\n")
        await onward.channel.send(client.http.trailing_data[0])
        return await splice(client.channel, onward.channel)
    finally:
        onward.channel.abort()


def _outgoing(
    request: h11.Request, endpoint: Endpoint, path: str, proxy: UpstreamProxy | None
) -> h11.Request:
    """The host that was checked is the only one that it names, whatever its own Host said."""
    host = str(endpoint).removesuffix(":80")
    target = f"{f'http://{host}' if proxy else ''}{path if path.startswith('/') else f'/{path}'}"
    headers = [(b"Host", host.encode()), *_end_to_end(request), *(proxy.headers if proxy else ())]
    headers.append((b"Connection", b"Upgrade" if _has(request, b"upgrade") else b"close"))
    return h11.Request(method=request.method, target=target.encode("latin-1"), headers=headers)


async def _relay(client: _Peer, request: h11.Request, server: _Peer) -> None:
    await server.send(request)
    # A server may answer before it has the whole body, as it does to `Expect: 100-continue`.
    sending = asyncio.create_task(client.copy_body_to(server))
    sending.add_done_callback(lambda task: _give_up_if_cut_short(task, client, server))
    try:
        try:
            while isinstance(response := await server.receive(), h11.InformationalResponse):
                if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
                    await sending
                    return await _upgrade(client, response, server)
                await client.send(response)
        except (h11.RemoteProtocolError, OSError):
            response = None
        if not isinstance(response, h11.Response):
            sending.cancel()
            await asyncio.wait([sending])
            return await client.refuse(HTTPStatus.BAD_GATEWAY, "The server gave no answer.")
        status, reason = response.status_code, response.reason
        await client.send(
            h11.Response(status_code=status, reason=reason, headers=_end_to_end(response))
        )
        return await server.copy_body_to(client)
    finally:
        sending.cancel()


def _give_up_if_cut_short(sending: asyncio.Task[None], client: _Peer, server: _Peer) -> None:
    """The server would wait for the rest of the body for ever."""
    if not sending.cancelled() and sending.exception() and client.http.their_state is h11.ERROR:
        server.channel.abort()


async def _upgrade(client: _Peer, response: h11.InformationalResponse, server: _Peer) -> None:
    await client.send(response)
    await client.channel.send(server.http.trailing_data[0])
    await server.channel.send(client.http.trailing_data[0])
    await splice(client.channel, server.channel)


def _end_to_end(message: h11.Request | h11.Response) -> Headers:
    # With both, the next server might find the end of the body elsewhere than we did.
    dropped = (*_HOP_BY_HOP, *([b"content-length"] if _has(message, b"transfer-encoding") else ()))
    return [pair for pair in message.headers.raw_items() if pair[0].lower() not in dropped]


def _has(message: h11.Request | h11.Response, header: bytes) -> bool:
    return any(name == header for name, _ in message.headers)
