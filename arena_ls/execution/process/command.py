"""What a child process is asked to do, and how it ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

DEFAULT_TIMEOUT_MS = 5 * 60 * 1000

ProcessEnding = Literal["exited", "timed-out", "stopped", "not-started"]
Stream = Literal["stdout", "stderr"]
LineListener = Callable[[Stream, str], None]


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    cwd: str | None = None
    """From the workspace root."""
    pass_env: Sequence[str] = ()
    """Names of host variables to pass, beyond the task's."""
    env: Mapping[str, str] = field(default_factory=dict)
    timeout_ms: int = DEFAULT_TIMEOUT_MS
    stdin: bytes | None = None
    network: bool = False
    readable: Sequence[Path] = ()
    """Paths that the sandbox must show although it would hide them."""
    writable: Sequence[Path] = ()
    """Paths beyond the workspace and the temporary folder, such as a tool's login and caches."""
    stdout_limit: int = 256 * 1024
    """Bytes to keep: the start and the end. Stderr keeps the default."""
    keeps_interpreter: bool = False
    """Whether the program itself starts as it would without the pack's toolchain. An agent may
    not run on the project's old Node, which is still what its own commands get."""
    installs: bool = False
    """Whether later commands need what it writes to a container's own files."""
    unprivileged: bool = False
    """Where it would run as root, it has another user id, and the same access to files."""


@dataclass(frozen=True)
class Completed:
    ending: ProcessEnding
    """`stopped` means that the caller's own `stop` event was set."""
    exit_code: int | None
    stdout: str
    stderr: str
    """For `not-started`, the cause."""
    duration_ms: int
    stdout_cut: bool = False
