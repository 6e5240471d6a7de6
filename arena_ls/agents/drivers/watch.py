"""Follows a running CLI: its trace, its spending, and the time that its provider loses it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arena_ls.agents.drivers.endings import without_middle
from arena_ls.agents.secrets import Redactor
from arena_ls.agents.transcript import Transcript
from arena_ls.execution.process.command import Stream
from arena_ls.results.usage import Tokens, TraceEvent

# One refusal proves little: a CLI may answer it by renewing its token.
_FAILURES_ENOUGH = 3
_FAILING_SECONDS_ENOUGH = 3
_SPENT = ("billing", "usage-limit")
_POLL_SECONDS = 0.5
_LONGEST_EVENT = 20_000


class Watch:
    def __init__(
        self, transcript: Transcript, redactor: Redactor, on_event: Callable[[TraceEvent], None]
    ) -> None:
        self.give_up = threading.Event()
        """Set once the provider has clearly failed, and only if no paid work would be lost."""
        self.lost_ms = 0
        """The time that went on model calls that failed, up to the answer that ended them."""
        self._transcript, self._redactor, self._on_event = transcript, redactor, on_event
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._failing_since: float | None = None
        self._failures_seen = 0
        self._asking_since: float | None = self._started
        """When the CLI last went back to its model. None while a tool runs."""
        self._losing_since: float | None = None

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)

    def on_line(self, stream: Stream, line: str) -> None:
        with self._lock:
            self._transcript.read(stream, line)
            self._pass_on()

    @contextmanager
    def polling(self, also: Callable[[], None]) -> Iterator[None]:
        """Some CLIs print nothing while they retry, so their files are watched too."""
        over = threading.Event()

        def poll() -> None:
            while not over.wait(_POLL_SECONDS):
                with self._lock:
                    also()
                    self._transcript.poll()
                    self._pass_on()

        thread = threading.Thread(target=poll, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def close(self, exit_code: int | None) -> None:
        transcript = self._transcript
        transcript.close(exit_code)
        if transcript.total and not transcript.sum_of_calls:
            transcript.events.append(TraceEvent(kind="usage", tokens=transcript.total))
        self._pass_on()

    def _pass_on(self) -> None:
        transcript = self._transcript
        events, transcript.events = transcript.events, []
        for event in map(self._redactor.event, events):
            text = without_middle(event.text, _LONGEST_EVENT)
            self._on_event(event.model_copy(update={"at_ms": self.elapsed_ms, "text": text}))
        now, has_failed = time.monotonic(), transcript.failures > self._failures_seen
        self._failures_seen = transcript.failures
        self._count_lost_time(events, now, has_failed=has_failed)
        # A CLI may sleep through a limit of hours without another word.
        is_waiting_it_out = transcript.failure and transcript.failure[0] in _SPENT
        if transcript.answered or not (has_failed or is_waiting_it_out):
            return
        self._failing_since = self._failing_since or now
        long_enough = now - self._failing_since >= _FAILING_SECONDS_ENOUGH
        if transcript.failures >= _FAILURES_ENOUGH or long_enough:
            self.give_up.set()

    def _count_lost_time(self, events: list[TraceEvent], now: float, *, has_failed: bool) -> None:
        # A stalled call is reported minutes after it was made.
        if has_failed and self._losing_since is None:
            self._losing_since = self._asking_since or now
        if self._losing_since is not None and not self._transcript.failure:
            self.lost_ms += round((now - self._losing_since) * 1000)
            self._losing_since, self._asking_since = None, now
        for event in events:
            if event.kind not in ("error", "usage"):
                self._asking_since = None if event.kind == "tool-call" else now


def tokens_of(transcript: Transcript, *, ran_to_its_end: bool) -> Tokens:
    if transcript.total:
        return transcript.total
    if transcript.sum_of_calls is None:
        return Tokens()
    # The call that was cut short may be billed too.
    quality = "known" if ran_to_its_end else "estimated"
    return transcript.sum_of_calls.model_copy(update={"quality": quality})
