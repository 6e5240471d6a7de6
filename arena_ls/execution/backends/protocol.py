"""What a backend is given, and what it must do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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
