"""Runs commands directly on this machine, with the user's own access."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from arena_ls.execution.backends.protocol import Launch, Network
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.process.command import Completed
from arena_ls.execution.process.supervision import supervise


@dataclass(frozen=True)
class HostBackend:
    note: str = "The sandbox is switched off."
    isolates = False

    def run(self, launch: Launch) -> Completed:
        return supervise(
            launch.command,
            launch.argv,
            launch.cwd,
            launch.environment,
            on_line=launch.on_line,
            should_stop=launch.should_stop,
        )

    def open_network(self) -> AbstractContextManager[Network]:
        raise NoNetworkError("unsandboxed", f"A private network needs the sandbox. {self.note}")
