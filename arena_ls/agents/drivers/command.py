"""Any program as an agent: the prompt on stdin, the workspace as its directory."""

import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena_ls.agents.access.sealing import leak_caveats
from arena_ls.agents.costs import usage_file
from arena_ls.agents.costs.pricing import cost_of
from arena_ls.agents.drivers.endings import exit_message, refusal, time_message
from arena_ls.agents.drivers.program import (
    Program,
    fails_in_image,
    find_program,
    missing_interpreter,
    missing_script,
    not_in_image,
)
from arena_ls.agents.equipment.placement import (
    Overlay,
    Placement,
    hash_equipment,
    overlay_of,
    record_of,
)
from arena_ls.agents.equipment.servers import LocalServers, write_config
from arena_ls.agents.failures import classify_failed_call
from arena_ls.agents.home.instructions import hash_variables
from arena_ls.agents.identity import pinning
from arena_ls.agents.protocol import Assignment, Attempt
from arena_ls.agents.secrets import Redactor, secret_values
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command, Completed, Stream
from arena_ls.results.records.run import Ending
from arena_ls.results.records.variants import Preflight, VariantLock, VariantRecord
from arena_ls.results.usage import TraceEvent
from arena_ls.settings.equipment import Equipment
from arena_ls.settings.project import ProjectSettings, Variant
from arena_ls.system.files import remove_tree

_OUTPUT_LIMIT = 4 * 1024 * 1024
_TRACED_LINES = 2000
_LONGEST_MODEL = 200
_USAGE = "usage.json"
_HASH_PREFIX = "sha256:"
_OWN_SEARCH = "ran as a command, whose provider's web search we cannot switch off"
_PLACEMENT = Placement("AGENTS.md", ["**/AGENTS.md"], skills=".agents/skills", mcp=True)


@dataclass
class CommandAgent:
    name: str
    variant: Variant
    settings: ProjectSettings
    equipment: Equipment = field(default_factory=Equipment)
    instructions: tuple[str, ...] = ()
    _copy: pinning.Copy | None = field(default=None, repr=False, compare=False)
    """Taken by the preflight. A cluster's workers have none, and run the files where they are."""

    @property
    def folder(self) -> Path:
        return self.settings.folder

    @property
    def placement(self) -> Placement:
        return _PLACEMENT

    @property
    def overlay(self) -> Overlay:
        return overlay_of(self.equipment, _PLACEMENT)

    def preflight(
        self,
        launcher: Launcher,
        *,
        probe_auth: bool = False,
        sealed: bool = False,
        allowed_hosts: Sequence[str] = (),
    ) -> VariantRecord:
        program = find_program(self._command, self.folder, launcher)
        lock = VariantLock(
            adapter="command",
            version=self.variant.version,
            model=self.variant.model,
            reasoning=self.variant.reasoning,
            command=self._command,
            instructions=hash_variables(self.variant.env) | hash_equipment(self.equipment),
        )
        if program:
            lock = self._pin(lock, program, launcher)
        preflight = self._check(program, launcher)
        return VariantRecord(
            agent=self.name,
            tier="custom",
            preflight=preflight,
            lock=lock,
            equipment=record_of(self.equipment, self.variant.instructions),
            caveats=leak_caveats(self.name, _OWN_SEARCH if sealed and allowed_hosts else ""),
        )

    def attempt(self, assignment: Assignment) -> Attempt:
        launcher = assignment.launcher
        program = find_program(self._command, self.folder, launcher)
        if program is None:
            return Attempt("preflight", 0, self._check(program, launcher).message)
        locked = self._locked_code(assignment.lock, program)
        copy = self._copy if assignment.lock else None
        if changed := pinning.changed_code(locked, self.folder, copy):
            return Attempt("agent-changed", 0, pinning.changed_message(changed, started=False))
        if copy:
            try:
                # A fixed name, so that every trial starts from the same files.
                folder = launcher.temp / "agent"
                remove_tree(folder)
                folder.mkdir(parents=True)
                program = replace(program, argv=copy.write(program.argv, folder))
            except OSError as error:
                return Attempt("machine", 0, f"The agent's script could not be copied: {error}.")
        try:
            attempt = self._accounted_work(program, assignment)
        except OSError as error:
            return Attempt("machine", 0, f"The agent's own folder could not be prepared: {error}.")
        changed = pinning.changed_code(locked, self.folder, copy)
        if changed and attempt.ending != "cancelled":
            message = pinning.changed_message(changed, started=True)
            return replace(attempt, ending="agent-changed", message=message)
        return attempt

    def _pin(self, lock: VariantLock, program: Program, launcher: Launcher) -> VariantLock:
        code = pinning.code_of(program, self.variant, launcher)
        self._copy = pinning.copy_of(program, code)
        version, paths = self.variant.version, {*code.paths, *self._servers(launcher).scripts}
        if program.script and version:
            paths.add(program.script)
        elif program.script:
            # The script stands in for a version: editing it makes a different agent.
            version = _HASH_PREFIX + pinning.hash_path(program.script)[:12]
            paths.discard(program.script)
        redactor = Redactor(secret_values(launcher.environment(self._as_command(program))))
        facts = {
            "version": version,
            "code": pinning.hash_code(list(paths), self.folder),
            "unpinned": [] if self.variant.version else sorted(map(redactor.text, code.unpinned)),
        }
        return lock.model_copy(update=facts)

    def _locked_code(self, lock: VariantLock | None, program: Program) -> dict[str, str]:
        if lock is None:
            return {}
        locked = dict(lock.code or {})
        if lock.version and not self.variant.version:
            script = self._copy.script if self._copy else program.script
            name = pinning.label_of(script, self.folder) if script else "its script"
            locked[name] = lock.version.removeprefix(_HASH_PREFIX)
        return locked

    def _as_command(self, program: Program) -> Command:
        told = {"ARENA_MODEL": self.variant.model, "ARENA_REASONING": self.variant.reasoning}
        return Command(
            program.argv,
            pass_env=self.variant.pass_env,
            env={**{name: value for name, value in told.items() if value}, **self.variant.env},
            network=True,
            stdout_limit=_OUTPUT_LIMIT,
            keeps_interpreter=True,
        )

    def _servers(self, launcher: Launcher) -> LocalServers:
        return LocalServers(self.equipment, self.folder, self.variant.mcp, launcher)

    def _accounted_work(self, program: Program, assignment: Assignment) -> Attempt:
        assignment.launcher.temp.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="command-", dir=assignment.launcher.temp))
        try:
            return self._with_usage(self._work(program, assignment, folder), folder / _USAGE)
        finally:
            # It may hold the keys of the MCP servers.
            with suppress(OSError):
                remove_tree(folder)

    def _with_usage(self, attempt: Attempt, path: Path) -> Attempt:
        redactor = Redactor(attempt.secrets)
        try:
            usage = usage_file.read_usage(path)
        except ArenaError as error:
            return replace(attempt, usage_problem=redactor.text(str(error)))
        model = redactor.text(usage.model or "").strip()[:_LONGEST_MODEL] or None
        is_whole = attempt.ending in ("finished", "crashed")
        tokens = usage.tokens(ran_to_its_end=is_whole)
        cost = cost_of(
            usage.usd, tokens, self.settings, asked_for=self.variant.model, reported=model
        )
        if usage.usd:
            cost = cost.model_copy(update={"quality": "known" if is_whole else "estimated"})
        attempt = replace(attempt, tokens=tokens, cost=cost, model=model)
        cause = redactor.text(usage.provider_error or "").strip()
        failure = classify_failed_call(cause) if cause else None
        if failure is None or attempt.ending == "cancelled":
            return attempt
        return replace(attempt, **refusal(failure, cause, answered=bool(tokens.total))._asdict())

    def _work(self, program: Program, assignment: Assignment, folder: Path) -> Attempt:
        launcher, servers = assignment.launcher, self._servers(assignment.launcher)
        told = {usage_file.VARIABLE: str(folder / _USAGE)}
        if self.variant.mcp:
            told["ARENA_MCP_FILE"] = write_config(servers.servers, folder / "mcp.json")
        command = self._as_command(program)
        command = replace(
            command,
            env={**command.env, **told},
            timeout_ms=assignment.timeout_ms,
            stdin=assignment.prompt.encode(errors="replace"),
            readable=[*program.readable(launcher), *servers.readable],
        )
        redactor = Redactor([*servers.secrets, *secret_values(launcher.environment(command))])
        started, traced = time.monotonic(), 0

        def elapsed_ms() -> int:
            return round((time.monotonic() - started) * 1000)

        def trace(stream: Stream, line: str) -> None:
            nonlocal traced
            if stream == "stdout" and line.strip() and traced < _TRACED_LINES:
                traced += 1
                text = redactor.text(line.rstrip())
                assignment.on_event(TraceEvent(kind="message", at_ms=elapsed_ms(), text=text))

        try:
            completed = launcher.run(command, on_line=trace)
        except CancelledError:
            return Attempt("cancelled", elapsed_ms(), secrets=redactor.values)
        except BackendError as error:
            return Attempt("machine", elapsed_ms(), error.problem, secrets=redactor.values)
        stdout, stderr = redactor.text(completed.stdout), redactor.text(completed.stderr)
        ending, message = _ending(completed, stderr, assignment.timeout_ms)
        return Attempt(
            ending,
            completed.duration_ms,
            message,
            stdout=stdout,
            stderr=stderr,
            secrets=redactor.values,
        )

    @property
    def _command(self) -> list[str]:
        return list(self.variant.command or ())

    def _check(self, program: Program | None, launcher: Launcher) -> Preflight:
        next_step = f"Correct `command` under [agents.{self.name}]; paths start from {self.folder}."
        if program is None and launcher.image_name:
            return not_in_image(self._command[0], launcher)
        if program is None:
            message = f"The program `{self._command[0]}` was not found, or is not executable."
            return Preflight(state="missing", message=message, next_step=next_step)
        if script := missing_script(program, launcher):
            message = f"The script `{script}` was not found."
            return Preflight(state="missing", message=message, next_step=next_step)
        if "PATH" not in self.variant.env and (needed := missing_interpreter(program, launcher)):
            message = f"The #! line of `{self._command[0]}` names `{needed}`, which was not found."
            return Preflight(state="missing", message=message, next_step=f"Install {needed}.")
        start = replace(self._as_command(program), readable=program.readable(launcher))
        if cause := launcher.why_unstartable(start):
            return fails_in_image(self._command[0], cause, launcher)
        if blocked := self._servers(launcher).check(self._as_command(program)):
            return blocked
        unset = [name for name in self.variant.pass_env if name not in os.environ]
        note = f" Not set here: {', '.join(unset)}." if unset else ""
        return Preflight(state="ready", message=f"Found {program.script or program.argv[0]}.{note}")


def _ending(completed: Completed, stderr: str, timeout_ms: int) -> tuple[Ending, str]:
    if completed.ending == "not-started":
        return "preflight", stderr
    if completed.ending == "timed-out":
        return "timed-out", time_message(timeout_ms)
    if completed.exit_code:
        return "crashed", exit_message(completed.exit_code, stderr)
    return "finished", ""
