"""A private network: that of a container which does nothing but hold it."""

import socket as sockets
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arena_ls.execution.backends.container.engine import Engine
from arena_ls.execution.backends.container.entry import SHELL
from arena_ls.execution.backends.container.running import Container
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.network.namespace import NamespaceNetwork, hold_namespace
from arena_ls.system.platform import is_superuser
from arena_ls.system.processes import detached
from arena_ls.system.programs import which

_HOLD = b"echo; read -r arena_end\n"
"""It ends when its input closes, so it does not outlive us."""
_LIST_SOCKETS = 'for f in tcp tcp6; do while read -r l; do echo "$l"; done </proc/net/$f; done; :'
_LISTENING = "0A"


class ContainerNetwork:
    """Any thread may use it."""

    def __init__(self, holder: Container, cleanup: ExitStack) -> None:
        self.option = f"--network=container:{holder.name}"
        self._holder, self._cleanup = holder, cleanup
        self._turn = threading.Lock()
        self._entered: NamespaceNetwork | NoNetworkError | None = None

    def answers(self, port: int) -> bool:
        if isinstance(entered := self._enter(), NamespaceNetwork):
            return entered.answers(port)
        table = self._holder.engine.call("exec", self._holder.name, SHELL, "-c", _LIST_SOCKETS)
        return port in listening_ports(table)

    def socket(self, family: sockets.AddressFamily = sockets.AF_INET) -> sockets.socket:
        if isinstance(entered := self._enter(), NoNetworkError):
            raise entered
        return entered.socket(family)

    def _enter(self) -> NamespaceNetwork | NoNetworkError:
        with self._turn:
            if self._entered is None:
                try:
                    self._entered = self._cleanup.enter_context(hold_namespace(self._nsenter()))
                except NoNetworkError as error:
                    self._entered = NoNetworkError("no-sockets", error.problem)
            return self._entered

    def _nsenter(self) -> list[str]:
        engine = self._holder.engine
        if cause := why_out_of_reach(engine):
            message = f"A private network of {engine.title}'s cannot be reached from here: {cause}."
            raise NoNetworkError("no-sockets", message)
        pid = engine.call("inspect", "--format", "{{.State.Pid}}", self._holder.name).strip()
        user = ("--user", "--preserve-credentials") if engine.rootless else ()
        return [which("nsenter") or "", *user, "--net", "--target", pid, "--"]


def why_out_of_reach(engine: Engine) -> str | None:
    """Why this process cannot have sockets in the engine's networks."""
    if not engine.local:
        return "its containers run in another machine"
    if not (engine.rootless or is_superuser()):
        return "its containers belong to root"
    return None if which("nsenter") else "nsenter, of util-linux, is not installed"


@contextmanager
def hold_network(holder: Container) -> Iterator[ContainerNetwork]:
    with ExitStack() as cleanup:
        pipe = subprocess.PIPE
        client = cleanup.enter_context(
            subprocess.Popen(
                holder.argv, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, **detached()
            )
        )
        assert client.stdin and client.stdout
        cleanup.callback(_release, holder, client)
        with suppress(OSError):
            client.stdin.write(_HOLD)
        if not client.stdout.readline():
            raise holder.engine.failure(client.communicate()[1].decode(errors="replace"))
        yield ContainerNetwork(holder, cleanup)


def listening_ports(table: str) -> set[int]:
    """From the lines of /proc/net/tcp."""
    rows = [line.split() for line in table.splitlines()]
    return {int(row[1].rpartition(":")[2], 16) for row in rows if row[3:4] == [_LISTENING]}


def _release(holder: Container, client: subprocess.Popen[bytes]) -> None:
    with suppress(subprocess.TimeoutExpired, ValueError, BackendError):
        client.communicate(timeout=60)
    if client.returncode != 0:
        holder.engine.remove(holder.name)
        client.kill()
