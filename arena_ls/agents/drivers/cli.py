"""Drives an agent CLI by its adapter: the preflight, and the attempt."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace

from arena_ls.agents.access import sealing
from arena_ls.agents.access.login import account_of, check_login, with_billing
from arena_ls.agents.adapter import Account, Adapter, Invocation
from arena_ls.agents.costs.pricing import cost_of
from arena_ls.agents.drivers import cli_lock
from arena_ls.agents.drivers.endings import Ended, ending_of, exit_message
from arena_ls.agents.drivers.program import Program, fails_in_image, find_program, not_in_image
from arena_ls.agents.drivers.session import QUESTION_TIMEOUT_MS, Session, open_session
from arena_ls.agents.drivers.watch import Watch, tokens_of
from arena_ls.agents.equipment.placement import (
    Overlay,
    Placement,
    hash_equipment,
    overlay_of,
    record_of,
    refusal,
)
from arena_ls.agents.equipment.servers import LocalServers
from arena_ls.agents.home.instructions import repository_instructions
from arena_ls.agents.protocol import Assignment, Attempt, Script
from arena_ls.agents.registry import load_adapter, tier_of
from arena_ls.errors import CancelledError
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Completed
from arena_ls.results.records.variants import (
    Preflight,
    VariantLock,
    VariantRecord,
    billing_caveats,
    observed_billing,
)
from arena_ls.results.wording import LASTING_ERROR_STEPS
from arena_ls.settings.equipment import Equipment
from arena_ls.settings.project import ProjectSettings, Provider, Variant

_PROBE = "Reply with the single word OK. Use no tools."


@dataclass(frozen=True)
class CliAgent:
    name: str
    variant: Variant
    settings: ProjectSettings
    equipment: Equipment = field(default_factory=Equipment)

    @property
    def instructions(self) -> Sequence[str]:
        return [each for each in self._adapter.instructions if each not in self.overlay.removed]

    @property
    def placement(self) -> Placement:
        return self._adapter.placement

    @property
    def overlay(self) -> Overlay:
        return overlay_of(self.equipment, self.placement)

    def preflight(
        self,
        launcher: Launcher,
        *,
        probe_auth: bool = False,
        sealed: bool = False,
        allowed_hosts: Sequence[str] = (),
    ) -> VariantRecord:
        lock = VariantLock(
            adapter=self.variant.adapter,
            provider=self.variant.provider,
            base_url=self._provider and self._provider.base_url,
            model=self.variant.model,
            reasoning=self.variant.reasoning,
            command=self.variant.command,
            isolated=self.variant.isolated,
            instructions=hash_equipment(self.equipment),
        )
        program, account = self._find(launcher), Account()
        if refused := refusal(self.equipment, self.placement, self.variant.adapter):
            preflight = refused
        elif program is None:
            preflight = self._not_found(launcher)
        elif sealed and not self._adapter.seals:
            preflight = sealing.CANNOT_SEAL
        else:
            try:
                with self._session(program, launcher, "", sealed=sealed) as session:
                    account = account_of(self._adapter.login, session.setup)
                    preflight, lock = self._inspect(session, lock, account, allowed_hosts)
            except OSError as error:
                preflight = Preflight(state="blocked", message=_no_home(error))
        if probe_auth and preflight.state == "unverified":
            preflight = self._probe(launcher, preflight)
        caveats = billing_caveats(self.name, preflight.billing)
        if sealed and preflight.state in ("ready", "unverified"):
            caveats += sealing.leak_caveats(self.name, account.leak, sealing.model_leak(lock.model))
        return VariantRecord(
            agent=self.name,
            tier=tier_of(self.variant.adapter),
            preflight=with_billing(preflight),
            lock=lock,
            equipment=record_of(self.equipment, self.variant.instructions),
            caveats=caveats,
        )

    def attempt(self, assignment: Assignment) -> Attempt:
        program = self._find(assignment.launcher)
        if program is None:
            return Attempt("preflight", 0, self._not_found(assignment.launcher).message)
        if obstacle := self._obstacle():
            return Attempt("preflight", 0, f"{obstacle.message} {obstacle.next_step}")
        if assignment.sealed and not self._adapter.seals:
            return Attempt("preflight", 0, sealing.CANNOT_SEAL.message)
        try:
            with self._session(
                program, assignment.launcher, assignment.prompt, sealed=assignment.sealed
            ) as session:
                if change := cli_lock.change_since(assignment.lock, session, self.settings.folder):
                    return Attempt("agent-changed", 0, change)
                return self._work(session, assignment)
        except CancelledError:
            return Attempt("cancelled", 0)
        except OSError as error:
            return Attempt("machine", 0, _no_home(error))

    @property
    def _adapter(self) -> Adapter:
        return load_adapter(self.variant.adapter)

    @property
    def _provider(self) -> Provider | None:
        return self.settings.providers.get(self.variant.provider or "")

    def _find(self, launcher: Launcher) -> Program | None:
        commands = [self.variant.command] if self.variant.command else None
        for command in commands or ([name] for name in self._adapter.programs):
            if program := find_program(command, self.settings.folder, launcher):
                return program
        return None

    def _not_found(self, launcher: Launcher) -> Preflight:
        if launcher.image_name:
            name = (self.variant.command or self._adapter.programs)[0]
            return not_in_image(name, launcher, self._adapter.install)
        if self.variant.command:
            message = f"The program `{self.variant.command[0]}` was not found."
            return Preflight(state="missing", message=message, next_step="Correct `command`.")
        message = f"`{self._adapter.programs[0]}` is not on PATH."
        return Preflight(state="missing", message=message, next_step=self._adapter.install)

    def _obstacle(self) -> Preflight | None:
        key = self._provider and self._provider.api_key_env
        if key and not os.environ.get(key):
            message = f"{key}, the key of the provider `{self.variant.provider}`, is not set."
            return Preflight(state="blocked", message=message, next_step=f"Set {key}.")
        if self._adapter.needs_model and not self.variant.model:
            return Preflight(
                state="blocked",
                message="With no model named, it may send your code to a service of its choosing.",
                next_step=f"Name one, as in `{self.name}:PROVIDER/MODEL`.",
            )
        return None

    def _session(
        self, program: Program, launcher: Launcher, prompt: str, *, sealed: bool
    ) -> AbstractContextManager[Session]:
        servers = LocalServers(self.equipment, self.settings.folder, self.variant.mcp, launcher)
        return open_session(
            self._adapter,
            self.variant,
            self._provider,
            program,
            launcher,
            prompt,
            servers,
            sealed=sealed,
        )

    def _inspect(
        self, session: Session, lock: VariantLock, account: Account, allowed_hosts: Sequence[str]
    ) -> tuple[Preflight, VariantLock]:
        answer = session.ask(["--version"])
        if answer.exit_code != 0:
            cause = session.redactor.text(answer.stderr)
            if answer.exit_code is not None:
                cause = exit_message(answer.exit_code, cause, subject="it")
            if session.launcher.image_name:
                cause = (
                    session.launcher.why_unstartable(session.command(Invocation((), ""))) or cause
                )
                name, install = session.program.argv[0], self._adapter.install
                return fails_in_image(name, cause or "no answer", session.launcher, install), lock
            message = f"`{session.program.argv[0]} --version` failed: {cause or 'no answer.'}"
            return Preflight(
                state="missing", message=message, next_step=self._adapter.install
            ), lock
        version, sealed = cli_lock.version_in(answer), session.setup.sealed
        in_repository = repository_instructions(session.launcher.root, self.instructions)
        lock = cli_lock.with_program(lock, session, version, self.settings.folder)
        lock = cli_lock.with_settings(lock, session, self._adapter, account, in_repository)
        servers = session.servers.servers
        preflight = (
            self._obstacle()
            or self._check_reasoning(session)
            or session.servers.check(session.command(Invocation((), "")))
            or (sealing.refusal(lock.hosts, servers, allowed_hosts) if sealed else None)
            or check_login(self._adapter.login, account, session.setup)
        )
        message = f"{preflight.message}{self._version_note(version)}"
        preflight = preflight.model_copy(update={"version": version, "message": message})
        return preflight, lock

    def _version_note(self, version: str | None) -> str:
        tested = self._adapter.tested_version
        if tested is None:
            return " This adapter has never been run against the real program."
        return "" if version == tested else f" The adapter was tested with version {tested}."

    def _check_reasoning(self, session: Session) -> Preflight | None:
        """A setting that the CLI ignores would put a false label on the result."""
        flag, value = self._adapter.reasoning_flag, self.variant.reasoning
        if not flag or not value:
            return None
        said = session.redactor.text(session.ask([flag, value, "--version"]).stderr)
        warning = next((line for line in said.splitlines() if flag in line and value in line), None)
        if warning is None:
            return None
        message = f"It would not apply the reasoning setting: {warning.removeprefix('Warning: ')}"
        next_step = "Correct `reasoning` in arena.toml."
        return Preflight(state="blocked", message=message, next_step=next_step)

    def _probe(self, launcher: Launcher, so_far: Preflight) -> Preflight:
        script = Script(None, (), lambda patch: None)
        attempt = self.attempt(Assignment(_PROBE, launcher, QUESTION_TIMEOUT_MS, script))
        launcher.cancellation.check()
        billing = observed_billing(so_far.billing, attempt.key_source)
        if attempt.ending == "finished":
            message = f"The model answered.{self._version_note(so_far.version)}"
            return Preflight(
                state="ready", message=message, version=so_far.version, billing=billing
            )
        key = self._provider and self._provider.api_key_env
        next_steps = {
            **LASTING_ERROR_STEPS,
            "login": f"Check the key in {key}." if key else self._adapter.login.how,
            "rate-limit": "Wait, or raise the limit with the provider.",
            "outage": "Check the network and the provider's address.",
        }
        return Preflight(
            state="blocked",
            message=attempt.message,
            next_step=next_steps.get(attempt.lasting_error or attempt.ending),
            version=so_far.version,
            billing=billing,
        )

    def _work(self, session: Session, assignment: Assignment) -> Attempt:
        adapter, redactor = self._adapter, session.redactor
        invocation = adapter.invoke(session.setup)
        if adapter.warm_up:
            session.ask(adapter.warm_up)
        command = replace(
            session.command(invocation),
            timeout_ms=assignment.timeout_ms,
            stdin=assignment.prompt.encode(errors="replace")
            if invocation.prompt_on_stdin
            else None,
        )
        transcript = adapter.transcript(session.setup.folder)
        watch = Watch(transcript, redactor, assignment.on_event)
        completed, ended = None, Ended("cancelled")
        try:
            with watch.polling(session.keep_renewed_tokens), suppress(CancelledError):
                completed = session.launcher.run(command, on_line=watch.on_line, stop=watch.give_up)
        except BackendError as error:
            ended = Ended("machine", error.problem)
        finally:
            session.keep_renewed_tokens()
        has_ended = completed is not None
        completed = completed or Completed("stopped", None, "", "", watch.elapsed_ms)
        watch.close(completed.exit_code)
        if has_ended:
            ended = ending_of(transcript, completed, assignment.timeout_ms, redactor, watch.lost_ms)
        tokens = tokens_of(transcript, ran_to_its_end=completed.ending == "exited")
        return Attempt(
            ended.ending,
            completed.duration_ms,
            ended.message,
            tokens,
            cost_of(
                transcript.usd,
                tokens,
                self.settings,
                asked_for=self.variant.model,
                reported=transcript.model,
            ),
            transcript.model and redactor.text(transcript.model),
            redactor.text(completed.stdout),
            redactor.text(completed.stderr),
            adapter.litter,
            redactor.values,
            key_source=transcript.key_source and redactor.text(transcript.key_source),
            lasting_error=ended.lasting_error,
        )


def _no_home(error: OSError) -> str:
    return f"The agent's private home folder could not be prepared: {error}."
