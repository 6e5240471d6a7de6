"""Runs one command under a keeper, and watches its output and its time."""

import marshal
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from arena_ls.execution.process.command import Command, Completed, LineListener
from arena_ls.execution.process.output import Excerpt, LineSplitter
from arena_ls.system.batch_files import BatchFileError, without_cmd
from arena_ls.system.processes import detached_with, kill_group

Interruption = Literal["timed-out", "stopped"]

_POLL_SECONDS = 0.05
_SHUTDOWN_SECONDS = 15
"""How long a keeper may take to end its tree."""
_CHANNELS = ("stdout", "stderr", "report")
_INTERPRETER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")


@dataclass(frozen=True)
class CommandPrefix:
    """A program that starts the command in its turn."""

    argv: Sequence[str]
    failed_to_start: Callable[[bytes, str], bool]
    """Given what was written to the keeper's `STATUS_DESCRIPTOR`, and stderr."""


def supervise(
    command: Command,
    argv: Sequence[str],
    cwd: Path,
    environment: Mapping[str, str],
    *,
    wrapper: CommandPrefix | None = None,
    on_line: LineListener | None = None,
    should_stop: Callable[[], bool] = lambda: False,
    settle_seconds: float = 0,
) -> Completed:
    """Returns, or raises, only once every process of the command is dead.

    What the command leaves running has `settle_seconds` to end by itself.
    """
    started = time.monotonic()
    output = _CapturedOutput(command.stdout_limit, on_line)
    try:
        if wrapper is None:
            argv, environment = without_cmd(
                argv, environment, skip_stand_ins=command.keeps_interpreter
            )
        keeper = _Keeper()
    except BatchFileError as error:
        return not_started(str(error))
    except OSError as error:
        return not_started(f"Cannot start {command.argv[0]}: {error.strerror}.")
    interruption: Interruption | None = None
    try:
        prefix = list(wrapper.argv) if wrapper else []
        stdin = command.stdin or b""
        keeper.send(prefix, list(argv), str(cwd), dict(environment), stdin, settle_seconds)
        while keeper.has_open_pipes():
            if interruption is None and keeper.is_alive():
                if should_stop():
                    interruption = "stopped"
                elif (time.monotonic() - started) * 1000 >= command.timeout_ms:
                    interruption = "timed-out"
                if interruption:
                    keeper.ask_to_stop()
            if chunk := keeper.receive():
                output.add(*chunk)
        output.close()
    finally:
        keeper.close()

    stdout, stderr = output.stdout.text(), output.stderr.text()
    duration_ms = round((time.monotonic() - started) * 1000)
    if interruption:
        return Completed(interruption, None, stdout, stderr, duration_ms, output.stdout.is_cut)
    if cause := _why_not_started(keeper, stderr, wrapper):
        return not_started(f"Cannot start {command.argv[0]}: {cause}.")
    # A command that kills its keeper has itself been killed by now.
    exit_code = int(keeper.reported("exited") or 128 + 9)
    return Completed("exited", exit_code, stdout, stderr, duration_ms, output.stdout.is_cut)


def not_started(cause: str) -> Completed:
    return Completed("not-started", None, "", cause, 0)


class _CapturedOutput:
    def __init__(self, stdout_limit: int, on_line: LineListener | None) -> None:
        self.stdout, self.stderr = Excerpt(stdout_limit), Excerpt()
        self._lines: dict[str, LineSplitter] = {}
        if on_line:
            self._lines["stdout"] = LineSplitter(partial(on_line, "stdout"))
            self._lines["stderr"] = LineSplitter(partial(on_line, "stderr"))

    def add(self, stream: str, chunk: bytes) -> None:
        (self.stdout if stream == "stdout" else self.stderr).add(chunk)
        if self._lines:
            self._lines[stream].add(chunk)

    def close(self) -> None:
        for lines in self._lines.values():
            lines.close()


class _Keeper:
    """Our end of one keeper process."""

    def __init__(self) -> None:
        self.report = b""
        # The bound makes a command wait for a slow listener, rather than fill our memory.
        self._chunks: queue.Queue[tuple[str, bytes]] = queue.Queue(maxsize=16)
        self._open = set(_CHANNELS)
        self._give_up_at = float("inf")
        self._closed = False
        reading, writing = zip(*(os.pipe() for _ in _CHANNELS), strict=True)
        for channel, pipe in zip(_CHANNELS, reading, strict=True):
            threading.Thread(target=self._read, args=(channel, pipe), daemon=True).start()
        try:
            options, self._report_handle = detached_with(writing[2])
            self._process = subprocess.Popen(
                _keeper_argv(),
                stdin=subprocess.PIPE,
                stdout=writing[0],
                stderr=writing[1],
                env={key: os.environ[key] for key in _INTERPRETER_VARIABLES if key in os.environ},
                **options,
            )
        finally:
            for pipe in writing:
                os.close(pipe)
        assert self._process.stdin
        self._lifeline = self._process.stdin

    def send(self, *fields: Any) -> None:
        with suppress(OSError):
            self._lifeline.write(marshal.dumps((*fields, self._report_handle)))
            self._lifeline.flush()

    def is_alive(self) -> bool:
        return "report" in self._open and self._process.poll() is None

    def has_open_pipes(self) -> bool:
        return bool(self._open) and time.monotonic() < self._give_up_at

    def receive(self) -> tuple[str, bytes] | None:
        """The next piece of the command's output, if one comes soon."""
        try:
            channel, chunk = self._chunks.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        if not chunk:
            self._open.remove(channel)
            if channel == "report":
                self._kill_orphans()
                self._give_up_at = min(self._give_up_at, time.monotonic() + _SHUTDOWN_SECONDS)
        elif channel == "report":
            self.report = (self.report + chunk)[-4096:]
        else:
            return channel, chunk
        return None

    def reported(self, word: str) -> str | None:
        lines = self.report.decode(errors="replace").splitlines()
        return next((line.partition(" ")[2] for line in lines if line.startswith(f"{word} ")), None)

    def ask_to_stop(self) -> None:
        self._give_up_at = min(self._give_up_at, time.monotonic() + _SHUTDOWN_SECONDS)
        if not self._lifeline.closed:
            with suppress(OSError), self._lifeline:
                self._lifeline.write(b"\n")

    def close(self) -> None:
        self.ask_to_stop()
        while self.has_open_pipes():
            self.receive()
        if "report" in self._open:
            self._kill_orphans()
        self._closed = True
        self._process.kill()
        self._process.wait()

    def _kill_orphans(self) -> None:
        if (pid := self.reported("started")) and not self.reported("exited"):
            kill_group(int(pid))
            # What escaped the group may hold the pipes open for ever.
            self._give_up_at = time.monotonic() + 1

    def _read(self, channel: str, pipe: int) -> None:
        try:
            while not self._closed and (chunk := os.read(pipe, 65536)):
                self._pass_on(channel, chunk)
        finally:
            os.close(pipe)
            self._pass_on(channel, b"")

    def _pass_on(self, channel: str, chunk: bytes) -> None:
        while not self._closed:
            with suppress(queue.Full):
                self._chunks.put((channel, chunk), timeout=1)
                return


def _why_not_started(keeper: _Keeper, stderr: str, wrapper: CommandPrefix | None) -> str | None:
    if cause := keeper.reported("not-started"):
        return cause
    wrapper_failed = wrapper is not None and wrapper.failed_to_start(keeper.report, stderr)
    keeper_failed = not keeper.report and stderr
    return stderr.strip().splitlines()[-1] if wrapper_failed or keeper_failed else None


@cache
def _keeper_argv() -> list[str]:
    packages = [find_spec(name) for name in ("arena_ls", "psutil")]
    folders = [str(Path(spec.origin).parents[1]) for spec in packages if spec and spec.origin]
    keeper = "arena_ls.execution.process.keeper"
    start = f"import sys; sys.path += sys.argv[1:]; import {keeper} as k; k.main()"
    return [sys.executable, "-I", "-S", "-c", start, *folders]
