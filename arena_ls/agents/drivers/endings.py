"""Decides how an agent ended, and whether that was its own doing."""

import re
from typing import NamedTuple

from arena_ls.agents.failures import Failure, classify
from arena_ls.agents.secrets import Redactor
from arena_ls.agents.transcript import Transcript, without_colour
from arena_ls.execution.process.command import Completed
from arena_ls.results.records.run import Ending, LastingError

_LONGEST_CAUSE = 400
_SHARE_OF_TIME_THAT_MAY_BE_LOST = 0.2


class Ended(NamedTuple):
    ending: Ending
    message: str = ""
    lasting_error: LastingError | None = None


_REFUSALS: dict[Failure, Ended] = {
    "login": Ended("login", "The login failed", "login"),
    "forbidden": Ended("login", "The login failed", "login"),
    "billing": Ended("rate-limit", "The account's credit or spending limit is used up", "billing"),
    "usage-limit": Ended("rate-limit", "The account's usage limit was reached", "usage-limit"),
    "unknown-model": Ended("preflight", "The provider does not offer the model", "unknown-model"),
    "rate-limit": Ended("rate-limit", "The provider's rate or usage limit was reached"),
    "outage": Ended("outage", "The provider could not be reached, or failed"),
}


def ending_of(
    transcript: Transcript,
    completed: Completed,
    timeout_ms: int,
    redactor: Redactor,
    lost_ms: int = 0,
) -> Ended:
    """`lost_ms` went on model calls that failed, and on waiting to retry them."""
    stderr = without_colour(redactor.text(completed.stderr))
    error = "" if transcript.finished else _cause(redactor.text(transcript.error))
    if completed.ending == "not-started":
        return Ended("preflight", stderr)
    if transcript.out_of_turns:
        return Ended("out-of-turns", "The agent ran out of turns.")
    if transcript.failure and not transcript.finished:
        failure, cause = transcript.failure
        return refusal(failure, redactor.text(cause), answered=transcript.answered)
    if completed.ending == "timed-out":
        return _out_of_time(transcript, timeout_ms, lost_ms)
    went_wrong = completed.exit_code != 0 or bool(error)
    if not transcript.answered and (went_wrong or not completed.stdout.strip()):
        return _before_any_answer(error, stderr, completed.exit_code)
    if error:
        return Ended("crashed", f"The agent gave up: {error}")
    if completed.ending == "stopped":
        return Ended("outage", "The provider kept failing, so the agent was stopped.")
    if completed.exit_code:
        return Ended("crashed", exit_message(completed.exit_code, stderr))
    if transcript.denied:
        calls = _cause(redactor.text(", ".join(dict.fromkeys(transcript.denied))))
        held_back = f"The CLI's own permission rules refused these tool calls: {calls}."
        return Ended("finished", held_back)
    return Ended("finished")


def refusal(failure: Failure, cause: str, *, answered: bool) -> Ended:
    ending, sentence, lasting_error = _REFUSALS[failure]
    if answered and failure == "forbidden":
        # The login has just worked, and a gateway may object to one request alone.
        sentence, lasting_error = "The provider refused a request", None
    if answered and ending == "preflight":
        ending = "outage"
    return Ended(ending, f"{sentence}: {_cause(cause)}", lasting_error)


def time_message(timeout_ms: int) -> str:
    return f"The agent was stopped at its time limit of {timeout_ms / 1000:g} s."


def exit_message(exit_code: int, stderr: str, subject: str = "The agent") -> str:
    how = f"exited with status {exit_code}" if exit_code >= 0 else f"died of signal {-exit_code}"
    cause = _cause(without_colour(stderr).strip().rpartition("\n")[2])
    return f"{subject} {how}{f': {cause}' if cause else '.'}"


def without_middle(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]} [...] {text[-longest // 2 :]}"


def _out_of_time(transcript: Transcript, timeout_ms: int, lost_ms: int) -> Ended:
    stopped = time_message(timeout_ms)
    if not transcript.answered:
        ending: Ending = "outage" if transcript.shows_first_answer else "timed-out"
        return Ended(ending, f"{stopped} The model had not yet answered.")
    if lost_ms > timeout_ms * _SHARE_OF_TIME_THAT_MAY_BE_LOST:
        lost = f"The provider's failures had taken {lost_ms / 1000:.0f} s of that."
        return Ended("outage", f"{stopped} {lost}")
    return Ended("timed-out", stopped)


def _before_any_answer(error: str, stderr: str, exit_code: int | None) -> Ended:
    """No model has spoken, so all of stderr is the CLI's own, and none of it the agent's fault."""
    lines = [line for line in stderr.splitlines() if re.match(r"(?!warning)\S", line, re.I)]
    errors = [line for line in lines if re.match(r"\W*(error|fatal)", line, re.I)]
    cause = error or _cause(errors[0] if errors else lines[-1] if lines else "")
    if not error and (failure := classify(cause)):
        return refusal(failure, cause, answered=False)
    cause = cause or f"it exited with status {exit_code}, and gave no reason."
    return Ended("preflight", f"The CLI stopped before any model answered: {cause}")


def _cause(text: str) -> str:
    return without_middle(" ".join(text.split()), _LONGEST_CAUSE)
