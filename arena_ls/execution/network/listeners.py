"""Serves the connections of listening sockets, in a thread of their own."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

from arena_ls.execution.network.streams import Channel

Handler = Callable[[Channel], Awaitable[None]]

_MOST_CONNECTIONS = 200
"""Each takes two of this process's descriptors, which other trials need too. The rest wait."""
_RETRY_SECONDS = 0.1


@contextmanager
def serve_in_thread(handlers: Mapping[socket.socket, Handler]) -> Iterator[None]:
    """Leaving ends every connection, and waits for no lookup."""
    loop, stop = asyncio.new_event_loop(), asyncio.Event()
    thread = threading.Thread(
        target=loop.run_until_complete, args=[_serve(handlers, stop)], name="gateway", daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
        loop.close()


async def _serve(handlers: Mapping[socket.socket, Handler], stop: asyncio.Event) -> None:
    room = asyncio.Semaphore(_MOST_CONNECTIONS)
    # The loop holds its tasks only weakly.
    tasks: set[asyncio.Task[None]] = set()

    async def accept(listener: socket.socket, handler: Handler) -> None:
        while True:
            try:
                client = await Channel.over((await loop.sock_accept(listener))[0])
            except OSError:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            try:
                await room.acquire()
            except asyncio.CancelledError:
                client.abort()
                raise
            task = loop.create_task(_handle(client, handler))
            tasks.add(task)
            task.add_done_callback(partial(end, client))

    def end(client: Channel, task: asyncio.Task[None]) -> None:
        client.abort()
        tasks.discard(task)
        room.release()

    loop = asyncio.get_running_loop()
    tasks.update(loop.create_task(accept(*pair)) for pair in handlers.items())
    await stop.wait()
    while others := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in others:
            task.cancel()
        await asyncio.wait(others)
    # Transports close their sockets on the loop's next turn.
    await asyncio.sleep(0)


async def _handle(client: Channel, handler: Handler) -> None:
    # Whatever goes wrong with one connection, the command sees it closed.
    with suppress(Exception):
        await handler(client)
        await client.close()
