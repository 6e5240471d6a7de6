"""Carries the protocol over stdio, and ends the server once the editor is gone."""

import asyncio
import json
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcParseError

from arena_ls.server.server import Server
from arena_ls.server.signals import contained
from arena_ls.system.platform import termination_signals

_EDITOR_CHECK_SECONDS = 2
_SHUTDOWN_SECONDS = 20


async def serve(server: Server, source: BinaryIO, sink: BinaryIO) -> int:
    """Answers until told to stop, then stops every job. Returns the exit status."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        try:
            for body in _bodies(source):
                loop.call_soon_threadsafe(_handle, server, body)
        finally:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(server.stop)

    server.protocol.set_writer(_MessageWriter(server, sink))
    for number in (signal.SIGINT, *termination_signals()):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(server.stop, 1))
    server.ready.connect(lambda _: server.spawn(_stop_with_editor(server)))
    # pygls' reader costs three hops between threads for each message, and blocks the exit.
    threading.Thread(target=read, name="protocol", daemon=True).start()

    await server.stopping.wait()
    with suppress(TimeoutError):
        async with asyncio.timeout(_SHUTDOWN_SECONDS):
            while server.jobs:
                for job in server.jobs:
                    job.interrupt()
                await asyncio.sleep(0.02)
    return server.exit_status


class _MessageWriter:
    def __init__(self, server: Server, sink: BinaryIO) -> None:
        self._server = server
        self._sink = sink

    def write(self, data: bytes) -> None:
        try:
            self._sink.write(data)
            self._sink.flush()
        except OSError:
            self._server.stop(1)

    def close(self) -> None:
        self._sink.close()


def _bodies(source: BinaryIO) -> Iterator[bytes]:
    length = 0
    while header := source.readline():
        name, _, value = header.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length and not header.strip():
            yield source.read(length)
            length = 0


def _handle(server: Server, body: bytes) -> None:
    if server.stopping.is_set():
        return
    with contained("Handling a message"):
        try:
            data = json.loads(body)
        except ValueError:
            _refuse(server, None, JsonRpcParseError())
            return
        try:
            message = server.protocol.structure_message(data)
        except JsonRpcException:
            # pygls would leave the client waiting for ever.
            if "id" in data and "method" in data:
                problem = f"The params of {data['method']} do not follow the protocol."
                _refuse(server, data["id"], JsonRpcInvalidParams(problem))
            raise
        server.protocol.handle_message(message)


def _refuse(server: Server, request: Any, error: JsonRpcException) -> None:
    answer = types.ResponseErrorMessage(id=request, error=error.to_response_error())
    server.protocol._send_data(answer)


async def _stop_with_editor(server: Server) -> None:
    """A killed editor's other children can hold our input open, so its process is watched."""
    if not server.process_id:
        return
    # psutil is slow to import, so the first diagnostics go first.
    await asyncio.sleep(0.25)
    import psutil

    try:
        editor = psutil.Process(server.process_id)
    except psutil.Error:
        # The editor runs in another container or on another machine.
        return
    with suppress(psutil.NoSuchProcess):
        while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(_EDITOR_CHECK_SECONDS)
    server.stop(1)
