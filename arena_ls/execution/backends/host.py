"""Runs commands directly on this machine, with the user's own access."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from arena_ls.execution.backends.protocol import Launch, Network
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.process.command import Completed
from arena_ls.execution.process.supervision import not_started, supervise
from arena_ls.system.platform import is_superuser
from arena_ls.system.users import as_nobody


@dataclass(frozen=True)
class HostBackend:
    note: str = "The sandbox is switched off."
    isolates = False

    def run(self, launch: Launch) -> Completed:
        argv = launch.argv
        if launch.command.unprivileged and is_superuser():
            if not (prefix := as_nobody()):
                return not_started(
                    f"{launch.command.argv[0]} must not run as root, and setpriv, from "
                    "util-linux, is not installed to start it as another user."
                )
            argv = [*prefix, *argv]
        return supervise(
            launch.command,
            argv,
            launch.cwd,
            launch.environment,
            on_line=launch.on_line,
            should_stop=launch.should_stop,
        )

    def open_network(self) -> AbstractContextManager[Network]:
        raise NoNetworkError("unsandboxed", f"A private network needs the sandbox. {self.note}")
