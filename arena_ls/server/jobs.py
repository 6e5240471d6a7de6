"""Blocking work in a thread, with progress and a Cancel, while the server keeps answering."""

import asyncio
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from arena_ls.remedies import for_editor
from arena_ls.runner.events import Event, Notice, Observer
from arena_ls.server.documents import path_of
from arena_ls.server.messages.failures import NotRunError, with_short_paths
from arena_ls.server.messages.progress import JobProgress
from arena_ls.server.messages.run_events import (
    JobEndedEvent,
    JobIdentity,
    JobStartedEvent,
    JobState,
    RunEvent,
    run_event,
)
from arena_ls.server.server import Server
from arena_ls.server.transport.protocol import current_command
from arena_ls.system.cancellation import Cancellation

T = TypeVar("T")

_WRITE_RUNS = frozenset(
    f"arena.{name}"
    for name in ("run", "compareInstructions", "resume", "extend", "rerun", "rejudge")
)


async def run_job(
    server: Server,
    title: str,
    work: Callable[[Observer], T],
    *,
    uris: Sequence[str] = (),
    listener: Callable[[Event], None] | None = None,
) -> T:
    """Call it from a command. `uris` are the packs concerned; `listener` runs on the loop."""
    refuse_if_restricted(server)
    refuse_if_busy(server, uris)
    job = Job(server, title, uris, listener)
    server.jobs.append(job)
    server.jobs_changed.send(job)
    try:
        return await job.run(work)
    finally:
        server.jobs.remove(job)
        server.jobs_changed.send(job)


def refuse_if_restricted(server: Server) -> None:
    if server.options.restricted:
        raise NotRunError(
            "restricted", "Nothing runs in restricted mode. Trust this workspace to run packs."
        )


def refuse_if_busy(server: Server, uris: Sequence[str]) -> None:
    """A second click must not pay for a second run."""
    command, packs = current_command.get().command, _paths(uris)
    alike = _WRITE_RUNS if command in _WRITE_RUNS else {command}
    for job in server.jobs:
        if job.command in alike and job.packs & packs:
            raise NotRunError("busy", f"{job.title} is under way. Wait for it, or cancel it.")


def _paths(uris: Sequence[str]) -> set[Path | str]:
    return {path_of(uri) or uri for uri in uris}


class Job:
    def __init__(
        self,
        server: Server,
        title: str,
        uris: Sequence[str],
        listener: Callable[[Event], None] | None,
    ) -> None:

        request = current_command.get()
        self.id = str(uuid.uuid4())
        self.command = request.command
        self.title = title
        self.uris = list(uris)
        self.packs = _paths(uris)
        self._server = server
        self._listener = listener
        self._token = request.work_done_token
        self._cancellation = Cancellation()
        self._progress = JobProgress()
        self._identity = JobIdentity(job=self.id, command=self.command, uris=self.uris)

    def cancel(self) -> None:
        self._cancellation.set()

    def interrupt(self) -> None:
        """Stops the job because the server must go. The user did not ask for that."""
        self._cancellation.interrupt()

    async def run(self, work: Callable[[Observer], T]) -> T:
        await self._begin_progress()
        self._announce(JobStartedEvent(**dict(self._identity), title=self.title))
        thread = self._start(work)
        try:
            return await asyncio.shield(thread)
        except asyncio.CancelledError:
            # The answer to a cancelled request means that its processes are gone.
            if self._server.protocol.is_shutting_down:
                self.interrupt()
            self.cancel()
            while not thread.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([thread])
            raise
        finally:
            failed = thread.exception() is not None
            cancelled = self._cancellation.is_set()
            state: JobState = "cancelled" if cancelled else "failed" if failed else "done"
            self._announce(JobEndedEvent(**dict(self._identity), state=state))
            if self._token is not None:
                self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())

    def _start(self, work: Callable[[Observer], T]) -> "asyncio.Future[T]":
        loop = asyncio.get_running_loop()
        outcome: Future[T] = Future()

        def forward(event: Event) -> None:
            loop.call_soon_threadsafe(self._on_event, event)

        def run() -> None:
            try:
                outcome.set_result(work(Observer(forward, self._cancellation)))
            except BaseException as error:
                outcome.set_exception(error)

        # Not the loop's pool: long jobs would fill it, and keep the short ones waiting.
        threading.Thread(target=run, name=self.title).start()
        return asyncio.wrap_future(outcome)

    async def _begin_progress(self) -> None:
        progress = self._server.work_done_progress
        window = self._server.client_capabilities.window
        if self._token is None and window and window.work_done_progress:
            with suppress(JsonRpcException):
                await progress.create_async(self.id)
                self._token = self.id
        if self._token is not None:
            begin = types.WorkDoneProgressBegin(title=self.title, cancellable=True, percentage=0)
            progress.begin(self._token, begin)
            progress.tokens[self._token].add_done_callback(lambda _: self.cancel())

    def _on_event(self, event: Event) -> None:

        if isinstance(event, Notice):
            worded = for_editor(event.message, event.remedy)
            event = Notice(with_short_paths(worded, self._server.folders_in_view))
        if self._server.options.run_events:
            self._announce(run_event(self._identity, event))
        message = self._progress.advance(event)
        if message and self._token is not None:
            report = types.WorkDoneProgressReport(
                message=message, percentage=self._progress.percentage, cancellable=True
            )
            self._server.work_done_progress.report(self._token, report)
        if isinstance(event, Notice) and not self._server.options.run_events:
            notice = types.ShowMessageParams(type=types.MessageType.Warning, message=event.message)
            self._server.window_show_message(notice)
        if self._listener:
            self._listener(event)

    def _announce(self, event: RunEvent) -> None:
        self._server.announce("arena/runEvent", event)
