"""Tells a provider's failures from the agent's own.

Only what a CLI reports as an error may come here: never what a model says or a tool prints.
"""

import re
from typing import Literal

Failure = Literal["login", "rate-limit", "outage"]

_STATUS = re.compile(r"(?:^|status:? |HTTP |API Error: |\"code\": ?)([45]\d\d)\b", re.IGNORECASE)
_OUT_OF_CREDIT = r"credit balance|insufficient.(quota|balance|credits?|funds)|billing"
_WORDS: dict[Failure, str] = {
    "rate-limit": rf"rate.?limit|too many requests|quota|resource.exhausted|{_OUT_OF_CREDIT}"
    r"|(usage|session|weekly|daily) limit|hit your limit",
    "login": r"unauthori[sz]ed|authenticat|forbidden|permissiondenied|api[ _-]?key|credentials"
    r"|not (logged|signed) in|(log|sign) ?in again|[ /]login\b|auth (type|method)"
    r"|token.{0,40}(expired|revoked|refreshed)",
    "outage": r"overloaded|high demand|at capacity|unavailable|internal.?(server.?)?error"
    r"|server.error|bad.?gateway|fetch failed|disconnected|connection|(unable to|cannot) connect"
    r"|network|socket|error sending request|timed? ?out|ECONN|ENOTFOUND|EAI_AGAIN|certificate",
}


def classify(message: str, status: int | None = None) -> Failure | None:
    if status is None and (found := _STATUS.search(message)):
        status = int(found[1])
    if status in (401, 403, 407):
        return "login"
    if status in (402, 429):
        return "rate-limit"
    if status and (status >= 500 or status == 408):
        return "outage"
    if status and status >= 400:
        # The request was at fault, and the reply may quote it.
        # Two vendors also use 400 for billing and login errors.
        if re.search(r"credit balance|API key not valid|API_KEY_INVALID", message):
            return "rate-limit" if "credit" in message else "login"
        return None
    return next((kind for kind, words in _WORDS.items() if re.search(words, message, re.I)), None)
