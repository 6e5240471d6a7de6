"""What an agent is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from arena_ls.agents.equipment.placement import Overlay, Placement
from arena_ls.execution.launcher import Launcher
from arena_ls.results.records.run import Ending, LastingError
from arena_ls.results.records.variants import VariantLock, VariantRecord
from arena_ls.results.usage import Cost, Tokens, TraceEvent


@dataclass(frozen=True)
class Script:
    """The pack's solutions, for the scripted agents alone."""

    reference: Path | None
    wrong: Sequence[Path]
    apply: Callable[[Path], None]
    """Applies one of these patches to the workspace."""


@dataclass(frozen=True)
class Assignment:
    prompt: str
    launcher: Launcher
    timeout_ms: int
    script: Script
    on_event: Callable[[TraceEvent], None] = lambda event: None
    """Called with each trace event as it happens, with secrets already removed."""
    lock: VariantLock | None = None
    """What the run knows the agent as. An agent that no longer matches it does not start."""
    sealed: bool = False
    """Switches the agent's own web tools off. The launcher is what cuts off the network."""


@dataclass(frozen=True)
class Attempt:
    """One invocation of an agent, with the values of secrets removed."""

    ending: Ending
    duration_ms: int
    message: str = ""
    tokens: Tokens = field(default_factory=Tokens)
    cost: Cost = field(default_factory=Cost)
    model: str | None = None
    stdout: str = ""
    stderr: str = ""
    litter: Sequence[str] = ()
    """Globs of files that the CLI itself leaves behind, which are not the agent's change."""
    secrets: Sequence[str] = field(default=(), repr=False)
    """Values that must not be stored, should they turn up in the patch or a judge's output."""
    usage_problem: str = ""
    """Why what the agent reported of its spending could not be used."""
    lasting_error: LastingError | None = None
    key_source: str | None = None
    """Where the CLI said that it took an API key from."""


class Agent(Protocol):
    """A variant that is ready to be tried. It is picklable, and holds no secret of the host's."""

    @property
    def name(self) -> str: ...

    @property
    def instructions(self) -> Sequence[str]:
        """The files and folders of a repository that are known to steer it."""
        ...

    @property
    def placement(self) -> Placement: ...

    @property
    def overlay(self) -> Overlay:
        """The caller lays it over the workspace before an attempt."""
        ...

    def preflight(
        self,
        launcher: Launcher,
        *,
        probe_auth: bool = False,
        sealed: bool = False,
        allowed_hosts: Sequence[str] = (),
    ) -> VariantRecord:
        """Checks the agent on this machine, and locks its settings for the launcher's workspace.

        `allowed_hosts` are those that the user lets a sealed agent reach, besides the lock's.
        """
        ...

    def attempt(self, assignment: Assignment) -> Attempt:
        """Lets the agent work. If the user cancels, the ending says so."""
        ...
