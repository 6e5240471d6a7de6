"""What a backend is given, and what it must do."""

import socket as sockets
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from arena_ls.execution.process.command import Command, Completed, LineListener


@dataclass(frozen=True)
class Mounts:
    """The host's paths that a command needs or must not see. Each keeps its path inside."""

    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    hidden: Sequence[Path] = ()
    """A writable or readable path inside a hidden folder still shows."""
    program_folders: Sequence[Path] = ()
    """The user's PATH. From here on, a path shows only if it is not hidden."""
    programs: Sequence[Path] = ()
    """Each needs its installation and its interpreter too."""
    toolchain_paths: Sequence[Path] = ()
    """Toolchains, certificates and settings that the environment names."""
    elsewhere: Mapping[str, Path] = field(default_factory=dict)
    """For a container, readable paths by the other places that they have inside."""
    substitutes: Mapping[Path, Path] = field(default_factory=dict)
    """For a writable path, another folder of the host's to show in its place."""


class Network(Protocol):
    """A loopback interface that only the commands that join it share. It leads nowhere else."""

    def answers(self, port: int) -> bool:
        """Whether something inside listens on this TCP port, at either loopback address."""

    def socket(self, family: sockets.AddressFamily = sockets.AF_INET) -> sockets.socket:
        """A new TCP socket that binds and connects inside. May raise NoNetworkError."""


@dataclass(frozen=True)
class Launch:
    """A command with its program, folder and environment resolved."""

    command: Command
    """Holds the input, the limits and whether the network is allowed."""
    argv: Sequence[str]
    cwd: Path
    environment: Mapping[str, str]
    mounts: Mounts
    on_line: LineListener | None
    should_stop: Callable[[], bool]
    network: Network | None = None
    """One that this backend opened. The command then has no other, whatever it is allowed."""


class Backend(Protocol):
    """Backends are sent to a cluster's workers, so they must be picklable."""

    @property
    def isolates(self) -> bool:
        """Whether the mounts and the network setting are enforced."""

    @property
    def note(self) -> str:
        """One sentence for the user: what isolates the commands, or why nothing does."""

    def run(self, launch: Launch) -> Completed:
        """Returns, or raises, only once every process of the command is dead."""

    def open_network(self) -> AbstractContextManager[Network]:
        """Raises NoNetworkError where there can be none. End its commands before leaving it."""


class BackendWrapper:
    """A base for backends that change each launch, and leave all else to another."""

    def __init__(self, backend: Backend) -> None:
        self.isolates, self.note = backend.isolates, backend.note
        self._backend = backend

    def open_network(self) -> AbstractContextManager[Network]:
        return self._backend.open_network()
