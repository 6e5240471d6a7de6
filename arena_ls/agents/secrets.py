"""Keeps the values of secrets out of everything that is stored."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arena_ls.agents.tables import texts
from arena_ls.agents.transcript import Json
from arena_ls.results.usage import TraceEvent

MARK = "[redacted]"

# A shorter value protects nothing, and replacing it would shred ordinary text.
_SHORTEST = 8
_SECRET_NAME = re.compile(
    r"KEY|TOKEN(?!S|IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTH(?!OR(?!IZ))|COOKIE|HEADERS"
    r"|(^|_)(PAT|PASS|DSN)($|_)",
    re.IGNORECASE,
)
_SECRET_SHAPE = re.compile(r"(sk-|gh[opsu]_|github_pat_|glpat-|xox.-|AIza|AKIA|eyJ|hf_)\S{12,}")
_NOT_THE_SECRET = re.compile(r"(type|mode|method|url|env_?key|helper|email)$", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")


def secret_values(environment: Mapping[str, str]) -> list[str]:
    """The values that are named or shaped like secrets, and passwords in addresses."""
    values = []
    for name, value in environment.items():
        named = _SECRET_NAME.search(name) and not _NOT_THE_SECRET.search(name)
        names_a_file = Path(value).is_absolute() and os.path.exists(value)  # noqa: PTH110
        if (named and not names_a_file) or _SECRET_SHAPE.fullmatch(value):
            values.append(value)
        values += _PASSWORD_IN_URL.findall(value)
    return values


def secrets_in(table: Any) -> list[str]:
    """The keys and tokens in a CLI's login or settings."""
    values = []
    for keys, text in texts(table):
        name = "token" if keys[-1:] in (("access",), ("refresh",)) else "".join(keys[-1:])
        # Such settings hold a word as often as a secret, or say where the secret is.
        if len(text) >= _SHORTEST and not re.match(r"\$|\{(env|file):|[a-z ]+$", text):
            values += secret_values({name: text})
    return values


class Redactor:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: list[str] = []
        """Every spelling that is removed, longest first."""
        self.add(values)

    def add(self, values: Iterable[str]) -> None:
        spellings = set(self.values)
        for value in values:
            # Output is read a line at a time, so each line of a key must go on its own.
            for part in (value, *value.splitlines(), *secrets_in(Json.parse(value).table)):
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
