"""A Linux network namespace, reached through a small process of ours that lives in it.

A socket stays in the namespace where it was made, whoever uses it. So the holder makes sockets
and passes them out, and we can listen and connect inside with no program in the sandbox.
"""

import os
import socket as sockets
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena_ls.execution.network import ports
from arena_ls.execution.network.errors import NoNetworkError

_HOLDER = """
import os, socket
line = socket.socket(fileno=0)
try:
    with open("/proc/sys/net/ipv4/ip_unprivileged_port_start", "w") as lowest_port:
        lowest_port.write("0")
except OSError:
    pass
own = [os.open("/proc/self/ns/" + kind, os.O_RDONLY) for kind in ("user", "net")]
socket.send_fds(line, [bytes(1)], own)
while family := line.recv(1):
    try:
        with socket.socket(family[0]) as made:
            socket.send_fds(line, [bytes(1)], [made.fileno()])
    except OSError as error:
        line.send(bytes([error.errno]))
"""
"""Answers each address family with a socket or an errno, and ends when our end closes."""
_PATIENCE_SECONDS = 60
_LOST = "The private network is gone: the process that held it has ended."


class NamespaceNetwork:
    """Any thread may use it."""

    def __init__(self, line: sockets.socket, user: int, net: int) -> None:
        self._line, self._user, self._net = line, user, net
        self._turn = threading.Lock()

    def answers(self, port: int) -> bool:
        return ports.answers(port, self.socket)

    def socket(self, family: sockets.AddressFamily = sockets.AF_INET) -> sockets.socket:
        with self._turn:
            try:
                self._line.send(bytes([family]))
                errno, descriptors = _receive(self._line)
            except OSError:
                # A late answer would be taken for that of the next request.
                self._line.close()
                raise NoNetworkError("lost", _LOST) from None
        if not descriptors:
            raise OSError(errno, os.strerror(errno))
        return sockets.socket(fileno=descriptors[0])

    def nsenter_options(self) -> list[str]:
        """By descriptor, since a process id could come to mean a process of the host's network."""
        if self._line.fileno() < 0:
            raise NoNetworkError("lost", _LOST)
        ours = Path("/proc/self").resolve() / "fd"
        return [
            "--preserve-credentials",
            f"--user={ours}/{self._user}",
            f"--net={ours}/{self._net}",
        ]


@contextmanager
def hold_namespace(prefix: Sequence[str]) -> Iterator[NamespaceNetwork]:
    """`prefix` is a command that makes or enters the namespace, and runs its arguments there."""
    with ExitStack() as stack:
        line, theirs = sockets.socketpair()
        stack.enter_context(line).settimeout(_PATIENCE_SECONDS)
        try:
            with theirs:
                holder = subprocess.Popen(
                    [*prefix, sys.executable, "-I", "-S", "-c", _HOLDER],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
        except OSError as error:
            raise _refusal(f"{prefix[0]}: {error.strerror}") from None
        stack.callback(_end, holder, line)
        try:
            _, (user, net) = _receive(line)
        except (OSError, ValueError):
            raise _refusal(_end(holder, line) or "its holder does not answer") from None
        stack.callback(os.close, user)
        stack.callback(os.close, net)
        stack.callback(line.close)
        yield NamespaceNetwork(line, user, net)


def _receive(line: sockets.socket) -> tuple[int, list[int]]:
    if sys.platform != "linux":
        raise ConnectionError
    status, descriptors, _, _ = sockets.recv_fds(line, 1, 2)
    if not status:
        raise ConnectionError
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return status[0], descriptors


def _end(holder: subprocess.Popen[bytes], line: sockets.socket) -> str:
    """Returns the holder's last complaint."""
    line.close()
    if holder.returncode is not None:
        return ""
    with suppress(subprocess.TimeoutExpired):
        complaint = holder.communicate(timeout=_PATIENCE_SECONDS)[1]
        return complaint.decode(errors="replace").strip().rpartition("\n")[2]
    holder.kill()
    holder.wait()
    return ""


def _refusal(cause: str) -> NoNetworkError:
    return NoNetworkError("refused", f"A private network cannot be made here ({cause}).")
