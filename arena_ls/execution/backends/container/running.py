"""One container, from its start to its end."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from arena_ls.execution.backends.container import entry as shell
from arena_ls.execution.backends.container.engine import Engine
from arena_ls.execution.backends.container.entry import InnerCommand
from arena_ls.execution.backends.container.ownership import Owner
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.process.command import Command, Completed, LineListener, Stream
from arena_ls.execution.process.keeper import GRACE_SECONDS
from arena_ls.execution.process.supervision import Interruption, not_started, supervise

SETTLE_SECONDS = 5
"""For the engine's helpers to unmount what a container used."""
_START_SECONDS = 15 * 60
"""Podman may first copy a whole image, to give its files to another user."""
_SIGNAL_TRIES = 3
_NO_LIMIT_MS = 1 << 60
_NO_HOST_VARIABLES = ("--http-proxy=false", "--env-host=false")


@dataclass(frozen=True)
class Container:
    engine: Engine
    name: str
    image: str
    options: Sequence[str]
    kept: bool = False
    """Whether it stays once its command has exited, for the caller to remove."""

    @property
    def argv(self) -> list[str]:
        return [
            *self.engine.argv,
            *("run", "--interactive", "--pull=never", "--name", self.name),
            *(() if self.kept else ("--rm",)),
            # A log would keep what an agent prints, and SELinux would refuse it the workspace.
            *("--log-driver=none", "--no-healthcheck", "--security-opt", "label=disable"),
            # Whatever the engine's defaults are, the shell is the first of its own processes.
            "--init=false",
            *self.engine.only_podman("--pid=private", "--image-volume=ignore"),
            *(self.engine.only_podman(*_NO_HOST_VARIABLES) if self.engine.local else ()),
            *self.options,
            *("--entrypoint", shell.SHELL, self.image, *shell.ARGUMENTS),
        ]


def run_container(
    container: Container,
    owner: Owner,
    entry: InnerCommand,
    command: Command,
    *,
    on_line: LineListener | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Completed:
    """Raises BackendError if the engine fails. Its own time is not counted as the command's."""
    watch = _ContainerWatch(container, command.timeout_ms, on_line, should_stop)
    stdin = entry.script(watch.mark) + (command.stdin or b"")
    has_ended = False
    try:
        completed = supervise(
            replace(command, stdin=stdin, timeout_ms=_NO_LIMIT_MS),
            container.argv,
            owner.folder,
            os.environ,
            on_line=watch.on_line,
            should_stop=watch.should_give_up,
            settle_seconds=SETTLE_SECONDS,
        )
        completed = watch.outcome(completed, entry)
        has_ended = completed.ending == "exited"
        return completed
    finally:
        watch.close()
        if not has_ended:
            container.engine.remove(container.name)


class _ContainerWatch:
    """Follows what the container's shell says, and stops the container when it is time."""

    def __init__(
        self,
        container: Container,
        timeout_ms: int,
        on_line: LineListener | None,
        should_stop: Callable[[], bool],
    ) -> None:
        self.mark = f"arena-{secrets.token_hex(8)}-"
        self._container = container
        self._seconds = timeout_ms / 1000
        self._listener = on_line
        self._should_stop = should_stop
        self._asked_at = time.monotonic()
        self._started_at: float | None = None
        self._ended_at: float | None = None
        self._interruption: Interruption | None = None
        self._interrupted_at = 0.0
        self._gone = threading.Event()
        self._stopper = threading.Thread(target=self._stop, daemon=True)

    def on_line(self, stream: Stream, line: str) -> None:
        if stream == "stderr":
            if self._started_at is None:
                # Until then, it is the engine that speaks.
                if line.endswith(self.mark + shell.STARTED):
                    self._started_at = time.monotonic()
                return
            if line.endswith(self.mark + shell.ENDED):
                self._ended_at = time.monotonic()
                if not (line := line.removesuffix(self.mark + shell.ENDED)):
                    return
        if self._listener:
            self._listener(stream, line)

    def should_give_up(self) -> bool:
        """Whether to kill the engine's client, which is the last resort."""
        now = time.monotonic()
        if self._interruption:
            return not self._stopper.is_alive()
        if self._ended_at is not None:
            return now - self._ended_at > _START_SECONDS
        if self._should_stop():
            self._interrupt("stopped")
        elif self._started_at is None:
            return now - self._asked_at > _START_SECONDS
        elif now - self._started_at >= self._seconds:
            self._interrupt("timed-out")
        return False

    def outcome(self, completed: Completed, entry: InnerCommand) -> Completed:
        engine = self._container.engine
        before, started, stderr = completed.stderr.partition(f"{self.mark}{shell.STARTED}\n")
        own, ended, after = stderr.rpartition(f"{self.mark}{shell.ENDED}\n")
        stderr = own if ended else after
        ended_at = self._interrupted_at or self._ended_at or time.monotonic()
        duration_ms = round((ended_at - (self._started_at or ended_at)) * 1000)
        completed = replace(completed, stderr=stderr, duration_ms=duration_ms)
        if self._interruption:
            return replace(completed, ending=self._interruption, exit_code=None)
        if not started and self.mark + shell.MISSING in before:
            return not_started(_why_missing(entry.argv[0]))
        if not started:
            raise engine.failure(before or "the container did not start")
        if completed.ending != "exited" or not (ended or self._ended_at):
            raise engine.failure("the container was lost while its command ran")
        return completed

    def close(self) -> None:
        self._gone.set()
        if self._interruption:
            self._stopper.join()

    def _interrupt(self, interruption: Interruption) -> None:
        self._interruption, self._interrupted_at = interruption, time.monotonic()
        self._stopper.start()

    def _stop(self) -> None:
        """The engine would signal only the first process, and the command is not that."""
        engine, name = self._container.engine, self._container.name
        # A command can be at work before the engine lists its container as running.
        for _ in range(_SIGNAL_TRIES if self._started_at is not None else 0):
            signalled = False
            with suppress(BackendError):
                engine.call("exec", name, shell.SHELL, "-c", "kill -TERM -1", seconds=30)
                signalled = True
            if self._gone.wait(GRACE_SECONDS):
                return
            if signalled:
                break
        # It may not exist yet.
        for _ in range(SETTLE_SECONDS):
            engine.remove(name)
            if self._gone.wait(1):
                return


def _why_missing(program: str) -> str:
    if "/" in program:
        return f"{program} does not exist in the container, or is not executable."
    return f"{program} was not found on the image's PATH. Add it to the image, or to setup."
