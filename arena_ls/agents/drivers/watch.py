"""Follows a running CLI, and decides how it ended."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arena_ls.agents.failures import Failure, classify
from arena_ls.agents.secrets import Redactor
from arena_ls.agents.transcript import Transcript, without_colour
from arena_ls.execution.process.command import Completed, Stream
from arena_ls.results.records.run import Ending
from arena_ls.results.usage import Tokens, TraceEvent

# One refusal proves little: a CLI may answer it by renewing its token.
_FAILURES_ENOUGH = 3
_FAILING_SECONDS_ENOUGH = 3
_POLL_SECONDS = 0.5
_LONGEST_EVENT = 20_000
_LONGEST_CAUSE = 400
_FAILURE_SENTENCES: dict[Failure, str] = {
    "login": "The login failed",
    "rate-limit": "The provider's rate or usage limit was reached",
    "outage": "The provider could not be reached, or failed",
}


class Watch:
    def __init__(
        self, transcript: Transcript, redactor: Redactor, on_event: Callable[[TraceEvent], None]
    ) -> None:
        self.give_up = threading.Event()
        """Set once the provider has clearly failed, and only if no paid work would be lost."""
        self._transcript, self._redactor, self._on_event = transcript, redactor, on_event
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._failing_since: float | None = None
        self._failures_seen = 0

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
            text = _shorten(event.text, _LONGEST_EVENT)
            self._on_event(event.model_copy(update={"at_ms": self.elapsed_ms, "text": text}))
        if transcript.answered or transcript.failures == self._failures_seen:
            return
        self._failures_seen, now = transcript.failures, time.monotonic()
        self._failing_since = self._failing_since or now
        long_enough = now - self._failing_since >= _FAILING_SECONDS_ENOUGH
        if transcript.failures >= _FAILURES_ENOUGH or long_enough:
            self.give_up.set()


def ending_of(
    transcript: Transcript, completed: Completed, timeout_ms: int, redactor: Redactor
) -> tuple[Ending, str]:
    stderr = without_colour(redactor.text(completed.stderr))
    error = "" if transcript.finished else _cause(redactor.text(transcript.error))
    if completed.ending == "not-started":
        return "preflight", stderr
    if transcript.out_of_turns:
        return "out-of-turns", "The agent ran out of turns."
    if transcript.failure and not transcript.finished:
        failure, cause = transcript.failure
        return failure, f"{_FAILURE_SENTENCES[failure]}: {_cause(redactor.text(cause))}"
    if completed.ending == "timed-out":
        silent = "" if transcript.answered else " The model had not yet answered."
        return "timed-out", time_message(timeout_ms) + silent
    went_wrong = completed.exit_code != 0 or bool(error)
    if not transcript.answered and (went_wrong or not completed.stdout.strip()):
        return _before_any_answer(error, stderr, completed.exit_code)
    if error:
        return "crashed", f"The agent gave up: {error}"
    if completed.ending == "stopped":
        return "outage", "The provider kept failing, so the agent was stopped."
    if completed.exit_code:
        return "crashed", exit_message(completed.exit_code, stderr)
    if transcript.denied:
        calls = _cause(redactor.text(", ".join(dict.fromkeys(transcript.denied))))
        return "finished", f"The CLI's own permission rules refused these tool calls: {calls}."
    return "finished", ""


def tokens_of(transcript: Transcript, *, ran_to_its_end: bool) -> Tokens:
    if transcript.total:
        return transcript.total
    if transcript.sum_of_calls is None:
        return Tokens()
    # The call that was cut short may be billed too.
    quality = "known" if ran_to_its_end else "estimated"
    return transcript.sum_of_calls.model_copy(update={"quality": quality})


def time_message(timeout_ms: int) -> str:
    return f"The agent was stopped at its time limit of {timeout_ms / 1000:g} s."


def exit_message(exit_code: int, stderr: str, subject: str = "The agent") -> str:
    how = f"exited with status {exit_code}" if exit_code >= 0 else f"died of signal {-exit_code}"
    cause = _cause(without_colour(stderr).strip().rpartition("\n")[2])
    return f"{subject} {how}{f': {cause}' if cause else '.'}"


def _before_any_answer(error: str, stderr: str, exit_code: int | None) -> tuple[Ending, str]:
    """No model has spoken, so all of stderr is the CLI's own, and none of it the agent's fault."""
    lines = [line for line in stderr.splitlines() if re.match(r"(?!warning)\S", line, re.I)]
    errors = [line for line in lines if re.match(r"\W*(error|fatal)", line, re.I)]
    cause = error or _cause(errors[0] if errors else lines[-1] if lines else "")
    if not error and (failure := classify(cause)):
        return failure, f"{_FAILURE_SENTENCES[failure]}: {cause}"
    cause = cause or f"it exited with status {exit_code}, and gave no reason."
    return "preflight", f"The CLI stopped before any model answered: {cause}"


def _cause(text: str) -> str:
    return _shorten(" ".join(text.split()), _LONGEST_CAUSE)


def _shorten(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]} [...] {text[-longest // 2 :]}"
