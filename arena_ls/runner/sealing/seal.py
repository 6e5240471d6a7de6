"""What a testbed of a sealed run keeps about its task's seal."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network.gateway import Gateway
from arena_ls.pack.model import Step
from arena_ls.repository.saved_folder import SavedFolder
from arena_ls.runner.trial.steps import StepFailure


@dataclass(frozen=True)
class OfflineSetup:
    """How far a setup that needs the network gets without it, on the untouched snapshot."""

    downloads: SavedFolder
    """The temporary folder, with the caches that this very setup fills and nothing else."""
    failure: StepFailure | None
    """From scratch, with those caches."""
    was_refused: bool
    """Whether it asked the gateway for a host before it failed."""
    repeatable: Sequence[Step]
    """After such a failure, the steps that work over the prepared state."""


@dataclass
class Seal:
    gateway: Gateway
    """For judges and for setup that runs again, since both run a patch's code."""
    open_launcher: Launcher
    """For the untouched snapshot alone."""
    offline: OfflineSetup | None = None
    """Set once setup is known to need a host that is not allowed."""
    skipped: list[str] = field(default_factory=list)
    """The labels of the steps that the present judging did without."""

    def start_judging(self) -> None:
        self.gateway.refused.clear()
        self.skipped.clear()
