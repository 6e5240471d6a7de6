"""One running service."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace

from arena_ls.ecosystems.servers import is_starting
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network import ports
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.process.command import Command, Completed, Stream
from arena_ls.execution.process.output import Excerpt
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.services import Service
from arena_ls.runner.services.errors import ServiceError

_READY_WITHIN_MS = 60_000
_LIFETIME_MS = 20 * 24 * 60 * 60 * 1000
_POLL_SECONDS = 0.02
_RETRY_SECONDS = 0.25
_SILENCE_SECONDS = 5
"""How long a port may be closed, or too busy to answer, before its service counts as lost."""


class ServiceProcess:
    """It runs from when it is made until `stop`."""

    def __init__(
        self, service: Service, launcher: Launcher, env: Mapping[str, str], *, unprivileged: bool
    ) -> None:
        self._service, self._launcher = service, launcher
        self._command = Command(
            split_command(service.command),
            cwd=service.cwd,
            pass_env=service.env_allow_list,
            env={**env, **service.env},
            timeout_ms=_LIFETIME_MS,
            unprivileged=unprivileged,
        )
        self._log = Excerpt()
        self._says_it_is_starting = False
        self._stop = threading.Event()
        self._run: Future[Completed] = Future()
        # A pool's thread would keep us from exiting for as long as the service runs.
        threading.Thread(target=self._serve, daemon=True).start()

    def wait_until_ready(self) -> None:
        limit_ms = self._service.timeout_ms or _READY_WITHIN_MS
        deadline = time.monotonic() + limit_ms / 1000
        late = f"within {limit_ms / 1000:g} s (its timeoutMs)"
        if not self._wait_for(self._answers, deadline):
            raise self._failure(f"did not answer on port {self._service.port} {late}")
        # What it printed before it listened may still be on its way.
        wait([self._run], _POLL_SECONDS)
        if not self._wait_for(lambda: not self._says_it_is_starting, deadline):
            raise self._failure(f"was not ready {late}")
        if line := self._service.ready_command:
            self._try_until_it_passes(line, deadline, late)

    def check(self) -> None:
        """Raises ServiceError if it no longer serves."""
        if not self._wait_for(self._answers, time.monotonic() + _SILENCE_SECONDS, is_up=True):
            raise self._failure(f"no longer answers on port {self._service.port}")

    def stop(self) -> None:
        """Returns once all of its processes are dead."""
        self._stop.set()
        wait([self._run])

    def _serve(self) -> None:
        try:
            ended = self._launcher.run(self._command, on_line=self._note, stop=self._stop)
        except BaseException as error:
            self._run.set_exception(error)
        else:
            self._run.set_result(ended)

    def _try_until_it_passes(self, line: str, deadline: float, late: str) -> None:
        told: Completed | None = None
        while (left_ms := round((deadline - time.monotonic()) * 1000)) > 0:
            command = replace(self._command, argv=split_command(line), timeout_ms=left_ms)
            tried = self._launcher.run(command)
            if tried.exit_code == 0:
                return
            if tried.ending == "not-started":
                raise self._failure(f"has a readyCommand that could not start: {tried.stderr}")
            # The deadline cuts the last try short, so an earlier one has more to say.
            told = told if told and tried.ending == "timed-out" else tried
            self._raise_if_ended(_RETRY_SECONDS, is_up=False)
        if told:
            self._log.add(f"{told.stdout}{told.stderr}".encode())
        raise self._failure(f"did not pass its readyCommand {late}")

    def _wait_for(self, holds: Callable[[], bool], deadline: float, *, is_up: bool = False) -> bool:
        self._raise_if_ended(0, is_up=is_up)
        while not holds():
            self._raise_if_ended(_POLL_SECONDS, is_up=is_up)
            if time.monotonic() > deadline:
                return False
        return True

    def _raise_if_ended(self, within_seconds: float, *, is_up: bool) -> None:
        if not wait([self._run], within_seconds).done:
            return
        ended = self._run.result()
        if ended.ending == "not-started":
            raise self._failure(f"could not start: {ended.stderr}")
        how = f"exited with status {ended.exit_code}"
        if not is_up:
            how += " before it was ready"
            how += ". Its command must stay in the foreground" if ended.exit_code == 0 else ""
        raise self._failure(how, ended.exit_code)

    def _answers(self) -> bool:
        network, port = self._launcher.network, self._service.port
        try:
            return network.answers(port) if network else ports.answers(port)
        except NoNetworkError as error:
            raise self._failure(f"cannot be reached. {error.problem}") from None

    def _note(self, stream: Stream, line: str) -> None:
        self._log.add(f"{line}\n".encode())
        if (says := is_starting(line)) is not None:
            self._says_it_is_starting = says

    def _failure(self, what: str, exit_code: int | None = None) -> ServiceError:
        heading = f"The service {self._service.id} {what.strip().removesuffix('.')}."
        return ServiceError(heading, self._log.text(), exit_code)
