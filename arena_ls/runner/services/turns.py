"""Without a private network, services use the machine's own ports, and take turns on them."""

import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from arena_ls.ecosystems.servers import unix_sockets
from arena_ls.execution.network import ports
from arena_ls.pack.services import Service
from arena_ls.runner.services.errors import ServiceError
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.scratch import meeting_place

_POLL_SECONDS = 0.1
_DYING_SECONDS = 1
"""A run that is killed gives up its turn a moment before its services are dead."""


@contextmanager
def turn_on_host(services: Sequence[Service], cancellation: Cancellation) -> Iterator[None]:
    """Waits for this user's other threads and processes, and refuses a port that is busy."""
    lock = FileLock(meeting_place() / "services.lock", timeout=_POLL_SECONDS)
    with ExitStack() as held:
        while not lock.is_locked:
            cancellation.check()
            with suppress(Timeout):
                held.enter_context(lock)
        for service in services:
            _refuse_busy(service)
        yield


def _refuse_busy(service: Service) -> None:
    deadline = time.monotonic() + _DYING_SECONDS
    while place := _in_use_at(service.port):
        if time.monotonic() > deadline:
            raise ServiceError(
                f"The service {service.id} was not started: {place} is already in use, and "
                "without the sandbox the tests would reach whatever is there. Stop that program, "
                "or give the service another port."
            )
        time.sleep(_POLL_SECONDS)


def _in_use_at(port: int) -> str | None:
    if ports.answers(port):
        return f"port {port}"
    if sys.platform != "win32":
        for path in unix_sockets(port):
            with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
                probe.settimeout(1)
                probe.connect(path)
                return f"{path}, the Unix socket for port {port},"
    return None
