"""Tells a provider's failures from the agent's own, and those that pass from those that last.

Only what a CLI reports as an error may come here: never what a model says or a tool prints.
"""

import re
from typing import Literal

Failure = Literal[
    "login", "forbidden", "billing", "usage-limit", "unknown-model", "rate-limit", "outage"
]

_LONGEST_PASSING_WAIT_SECONDS = 600
_STATUS = re.compile(r"(?:^|status:? |HTTP |API Error: |\"code\": ?)([45]\d\d)\b", re.IGNORECASE)
_WAIT = re.compile(
    r"(?:retry|try again|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?)+)", re.IGNORECASE
)
_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|[smhd])", re.IGNORECASE)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_FILE_OR_ADDRESS = re.compile(r"(?<![\w./-])[\w./-]*\w\.[a-z]{1,4}\b[\w./#-]*")

_OVERFLOW = (
    r"context.?(window|length)|(prompt|input) is too long|exceeds the maximum number of tokens"
    r"|max_output_tokens|output token maximum"
)
_BAD_REQUEST = r"invalid_request_error|BadRequestError"
_THROTTLED = r"not your usage limit|per.?min|#token-limit"
_DAILY = r"per.?day|daily (\w+ )?(limit|quota)"

# Vendors send these under any status, 400 included, so each is a phrase that means nothing else.
_PHRASES: dict[Failure, str] = {
    "billing": r"credit balance is too low|insufficient.(quota|balance|credits?|funds)"
    r"|out of (\w+ )?(credits|usage)|(more|requires usage) credits|payment required"
    r"|spend(ing)?.?(cap|limit)|specified (\w+ )?API usage limits|plan and billing"
    r"|billing.(error|hard.limit|not.active)|budget has been exceeded|upgrade to plus:",
    "usage-limit": r"(hit|reached|exceeded) your ((?!rate|context|turn)\S+ ){0,3}limit"
    r"|(usage|session|weekly|monthly|hour).limit.(reached|exceeded)|you have no quota",
    "login": r"API key not valid|API.key.(invalid|expired)|organization has been disabled"
    r"|IneligibleTier",
    "unknown-model": r"model.?not.?found|(unknown|invalid|unsupported) model\b"
    r"|issue with the selected model|cannot use this model|not a valid model"
    r"|\bmodels?\b.{0,80}(does not exist|not found)|model (\S+ )?is not (supported|available)",
}
# These are common words, which a reply that quotes the request could hold.
_WORDS: dict[Failure, str] = {
    "billing": r"credit balance",
    "usage-limit": r"(usage|session|weekly) limit",
    "rate-limit": r"rate.?limit|too many requests|quota|resource.exhausted|billing",
    "login": r"unauthori[sz]ed|authenticat|api[ _-]?key|credentials|not (logged|signed) in"
    r"|(log|sign) ?in again|[ /]login\b|auth (type|method)|token.{0,40}(expired|revoked|refreshed)",
    "forbidden": r"forbidden|permissiondenied",
    "outage": r"overloaded|high demand|at capacity|unavailable|internal.?(server.?)?error"
    r"|server.error|bad.?gateway|fetch failed|disconnected|connection|(unable to|cannot) connect"
    r"|network|socket|error sending request|timed? ?out|ECONN|ENOTFOUND|EAI_AGAIN|certificate"
    r"|stalled|went to sleep|stopped arriving|never arrived|no response from|no stream activity"
    r"|premature close|error: terminated|reading the server response",
}
_BY_STATUS: dict[int, Failure] = {
    401: "login",
    402: "billing",
    403: "forbidden",
    407: "login",
    408: "outage",
    429: "rate-limit",
}


def classify(
    message: str, status: int | None = None, reported: Failure | None = None
) -> Failure | None:
    """None if the agent is the cause. `reported` is what the CLI's own typed field says."""
    if reported and reported != "rate-limit":
        return reported
    if not reported and _has(_OVERFLOW, message):
        return None
    if status is None and (found := _STATUS.search(message)):
        status = int(found[1])
    named, words = reported or _by_status(status), _FILE_OR_ADDRESS.sub("", message)
    failure = _first(_PHRASES, words) or named
    if failure is None and status is None and not _has(_BAD_REQUEST, message):
        failure = _first(_WORDS, words)
    if failure in ("rate-limit", "usage-limit", "billing") and named != "billing":
        return _by_length(failure, message)
    return named if named in ("outage", "rate-limit", "billing") else failure


def classify_failed_call(
    message: str, status: int | None = None, reported: Failure | None = None
) -> Failure | None:
    """For an error that is known to come from the provider, even in words that are new to us."""
    return classify(message, status, reported) or (None if _has(_OVERFLOW, message) else "outage")


def is_long_wait(seconds: float) -> bool:
    return seconds > _LONGEST_PASSING_WAIT_SECONDS


def _by_status(status: int | None) -> Failure | None:
    return None if status is None else "outage" if status >= 500 else _BY_STATUS.get(status)


def _by_length(limit: Failure, message: str) -> Failure:
    """One status, and often one wording, stands for a minute's throttling and a month's cap."""
    # A daily quota's message may still name a wait of seconds.
    if _has(_DAILY, message):
        return "usage-limit"
    wait = _WAIT.search(message)
    if parts := wait and _DURATION.findall(wait[1]):
        seconds = sum(float(amount) * _SECONDS[unit.lower()] for amount, unit in parts)
        return "usage-limit" if is_long_wait(seconds) else "rate-limit"
    return "rate-limit" if _has(_THROTTLED, message) else limit


def _first(patterns: dict[Failure, str], message: str) -> Failure | None:
    return next((kind for kind, pattern in patterns.items() if _has(pattern, message)), None)


def _has(pattern: str, message: str) -> bool:
    return re.search(pattern, message, re.IGNORECASE) is not None
