"""The built-in agents. They follow a script, say so, and invent no tokens or cost."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena_ls.agents.equipment.placement import Overlay, Placement
from arena_ls.agents.protocol import Assignment, Attempt
from arena_ls.errors import ArenaError
from arena_ls.execution.launcher import Launcher
from arena_ls.results.records.variants import Preflight, VariantLock, VariantRecord
from arena_ls.results.usage import TraceEvent
from arena_ls.settings.adapters import SCRIPTED

_NOTES = "agentarena-demo"


@dataclass(frozen=True)
class ScriptedAgent:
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
        return VariantRecord(
            agent=self.name,
            tier="scripted",
            preflight=Preflight(state="ready", message=SCRIPTED[self.name]),
            lock=VariantLock(adapter=self.name),
        )

    def attempt(self, assignment: Assignment) -> Attempt:
        if assignment.launcher.cancellation.is_set():
            return Attempt("cancelled", 0)
        if self.name == "reference" and assignment.script.reference is None:
            message = "The pack has no reference solution to apply. Add `referenceSolution`."
            return Attempt("preflight", 0, message)
        started = time.monotonic()
        try:
            said = f"This is a scripted agent, not a model. {self._act(assignment)}"
        except (ArenaError, OSError) as error:
            return Attempt("machine", 0, f"The script could not be followed: {error}")
        duration_ms = round((time.monotonic() - started) * 1000)
        assignment.on_event(TraceEvent(kind="message", at_ms=duration_ms, text=said))
        return Attempt("finished", duration_ms, stdout=f"{said}\n")

    def _act(self, assignment: Assignment) -> str:
        script = assignment.script
        if self.name == "noop":
            return "It did nothing."
        if self.name in ("reference", "demo-thorough") and script.reference:
            script.apply(script.reference)
            return "It applied the pack's reference solution."
        if self.name == "demo-fast" and script.wrong:
            script.apply(script.wrong[0])
            return "It applied the pack's first wrong solution."
        self._write_note(assignment.launcher.root, assignment.prompt)
        return f"It only wrote {_NOTES}/{self.name}.md."

    def _write_note(self, root: Path, prompt: str) -> None:
        note = root / _NOTES / f"{self.name}.md"
        # This runs outside the sandbox, so a link in the repository must not be followed.
        if not note.resolve().is_relative_to(root.resolve()):
            raise ArenaError(f"{_NOTES} is a link that leads out of the workspace.")
        note.parent.mkdir(exist_ok=True)
        note.write_text(
            f"# {self.name}\n\nA built-in demo adapter wrote this note, and did not attempt the "
            f"task.\n\n## Prompt\n\n{prompt.rstrip()}\n",
            encoding="utf-8",
            errors="replace",
            newline="\n",
        )
