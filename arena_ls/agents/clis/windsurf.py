"""Windsurf, which cannot be driven. It is listed so that the user learns why."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena_ls.agents.equipment.placement import Overlay, Placement
from arena_ls.agents.protocol import Assignment, Attempt
from arena_ls.execution.launcher import Launcher
from arena_ls.results.records.variants import Preflight, VariantLock, VariantRecord

_PREFLIGHT = Preflight(
    state="blocked",
    message="The Windsurf editor has no headless mode that we know of.",
    next_step="The Devin CLI that it bundles may work as a `command` agent.",
)


@dataclass(frozen=True)
class BlockedAgent:
    name: str
    instructions: tuple[str, ...] = ()
    placement: Placement = field(default_factory=Placement)
    overlay: Overlay = field(default_factory=Overlay)

    def preflight(
        self,
        launcher: Launcher,
        *,
        probe_auth: bool = False,
        sealed: bool = False,
        allowed_hosts: Sequence[str] = (),
    ) -> VariantRecord:
        lock = VariantLock(adapter="windsurf")
        return VariantRecord(agent=self.name, tier="blocked", preflight=_PREFLIGHT, lock=lock)

    def attempt(self, assignment: Assignment) -> Attempt:
        return Attempt("preflight", 0, _PREFLIGHT.message)
