"""Keeps the values of secrets out of everything that is stored."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from arena_ls.results.usage import TraceEvent

MARK = "[redacted]"

# A shorter value protects nothing, and replacing it would shred ordinary text.
_SHORTEST = 8
_SECRET_NAME = re.compile(
    r"KEY|TOKEN(?!S|IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTH(?!OR(?!IZ))|COOKIE|HEADERS"
    r"|(^|_)(PAT|PASS|DSN)($|_)",
    re.IGNORECASE,
)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")


def secret_values(environment: Mapping[str, str]) -> list[str]:
    """The values of the variables that are named like secrets, and passwords in addresses."""
    values = [value for name, value in environment.items() if _SECRET_NAME.search(name)]
    for value in environment.values():
        values += _PASSWORD_IN_URL.findall(value)
    return values


def values_in_login(text: str) -> list[str]:
    """The tokens in a JSON file or value that holds a login."""
    try:
        return list(_secret_leaves(json.loads(text)))
    except (ValueError, RecursionError):
        return []


def _secret_leaves(value: Any, *, secret: bool = False) -> Iterable[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            named = key in ("access", "refresh") or bool(_SECRET_NAME.search(key))
            yield from _secret_leaves(child, secret=named or (secret and ":" in key))
    elif isinstance(value, str) and secret and len(value) >= 2 * _SHORTEST:
        yield value


class Redactor:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: list[str] = []
        """Every spelling that is removed, longest first."""
        self.add(values)

    def add(self, values: Iterable[str]) -> None:
        spellings = set(self.values)
        for value in values:
            # Output is read a line at a time, so each line of a key must go on its own.
            for part in (value, *value.splitlines(), *values_in_login(value)):
                if len(part := part.strip()) >= _SHORTEST:
                    spellings |= {part, json.dumps(part)[1:-1]}
        self.values = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))

    def text(self, text: str) -> str:
        for value in self.values:
            text = text.replace(value, MARK)
        # JSON can spell half of a surrogate pair, which no file could store.
        return text.encode("utf-8", "replace").decode("utf-8")

    def event(self, event: TraceEvent) -> TraceEvent:
        fields = ("text", "tool", "call_id", "arguments")
        return event.model_copy(update={key: self._within(getattr(event, key)) for key in fields})

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._within(child) for key, child in value.items()}
        if isinstance(value, list):
            return [self._within(child) for child in value]
        return self.text(value) if isinstance(value, str) else value
