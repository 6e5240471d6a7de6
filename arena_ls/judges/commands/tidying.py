"""Makes what a program printed fit to store and show: plain, bounded and free of scratch paths."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from arena_ls.execution.home import home_beside
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.escapes import without_escapes
from arena_ls.text.phrases import shortened

MAX_EVIDENCE = 20
MAX_MESSAGE = 500
MAX_DETAIL = 4000

_SURROGATES = re.compile(r"[\ud800-\udfff]")


class Tidier:
    def __init__(self, root: Path, temp: Path) -> None:
        self._root = root
        self._temp = temp

    def text(self, text: str) -> str:
        """The same text whichever folder the workspace was in."""
        plain = _SURROGATES.sub("\ufffd", without_escapes(text))
        return self._scratch.sub(_stand_in, plain)

    def line(self, text: str) -> str:
        return shortened(" ".join(self.text(text).strip().splitlines()), MAX_MESSAGE)

    def evidence(self, items: Sequence[Evidence]) -> list[Evidence]:
        kept = [self._item(item) for item in items[:MAX_EVIDENCE]]
        if rest := items[MAX_EVIDENCE:]:
            kept.append(Evidence(kind=rest[0].kind, message=f"{len(rest):,} more are not shown."))
        return kept

    def _item(self, item: Evidence) -> Evidence:
        return Evidence(
            kind=item.kind,
            message=self.line(item.message),
            detail=_ends(self.text(item.detail).strip("\n").rstrip()),
            path=_SURROGATES.sub("\ufffd", item.path) if item.path else None,
            line=_position(item.line) if item.path else None,
            column=_position(item.column) if item.path else None,
        )

    @cached_property
    def _scratch(self) -> re.Pattern[str]:
        temp, root = _spellings(self._temp), _spellings(self._root)
        home = _spellings(home_beside(self._root))
        return re.compile(
            rf"(?:(?P<temp>{temp})|(?P<home>{home}))(?![\w-])"
            rf"|(?:{root})(?:(?P<inside>[/\\])|(?![\w-]))"
        )


def _spellings(folder: Path) -> str:
    places = (folder.absolute(), Path(os.path.realpath(folder)))
    forms = {form for place in places for form in (str(place), place.as_posix(), place.as_uri())}
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))


def _stand_in(found: re.Match[str]) -> str:
    if found["temp"]:
        return "<temp>"
    if found["home"]:
        return "~"
    return "" if found["inside"] else "."


def _ends(text: str) -> str:
    """The cause is usually near the start or the end."""
    if len(text) <= MAX_DETAIL:
        return text
    half = MAX_DETAIL // 2 - 3
    return f"{text[:half]}\n[…]\n{text[-half:]}"


def _position(number: int | None) -> int | None:
    # Reports are not to be trusted, and editors refuse positions beyond 32 bits.
    return number if number and 0 < number < 2**31 else None
