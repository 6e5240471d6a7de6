"""Hands renewed tokens back to the user's login file.

A provider may accept a refresh token only once. If the trial's copy took the new one with it, the
user would be logged out. Nothing but the values of existing token entries ever comes back.
"""

import json
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena_ls.agents.secrets import secrets_in
from arena_ls.agents.tables import Table, read_table
from arena_ls.agents.transcript import Json, read_report

_RENEWABLE = re.compile(
    r"(access|refresh|id)_?token|access|refresh|last_refresh|expires(_?at)?|expiry_date",
    re.IGNORECASE,
)


class Renewal:
    def __init__(self, original: Path, copy: Path, login: Table) -> None:
        self._original, self._copy, self._login = original.resolve(), copy, login

    def hand_back(self) -> list[str]:
        """Returns the login's secrets, if they changed."""
        renewed = _renew(self._login, Json.parse(read_report(self._copy)).value)
        if renewed == self._login:
            return []
        # The user's own session may have renewed the login, or ended it, in the meantime.
        if read_table(self._original) == self._login:
            with suppress(OSError):
                _replace(self._original, json.dumps(renewed, indent=2))
        self._login = renewed
        return secrets_in(renewed)


def _renew(old: Any, new: Any, key: str = "") -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: _renew(value, new.get(name), name) for name, value in old.items()}
    same_kind = isinstance(new, str if isinstance(old, str) else int | float)
    is_plain = isinstance(old, str | int | float)
    return new if new and is_plain and same_kind and _RENEWABLE.fullmatch(key) else old


def _replace(path: Path, text: str) -> None:
    """A temporary file is for its owner alone, as a login file must be."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)
