"""Markdown in which what a pack or an agent wrote stays text."""

import re
from collections.abc import Sequence

from arena_ls.text.legible import abridged, legible, one_line

_WORD = re.compile(r"(?<!\S)`([^`]+)`(?=[.,;:)]*(?:\s|$))|\S+")
# GitHub finds mentions, references, addresses and emoji even behind a backslash, but not in code.
_LIVE = re.compile(r"@|#\d|\bgh-\d|://|www\.|:[\w+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>&~$#]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])")


def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (titles, ["---"] * len(titles), *rows)
    )


def folded(summary: str, body: str) -> str:
    """The summary is HTML, so it must not hold text from a pack or an agent."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def escaped(text: str, most: int = 1000) -> str:
    """Escaped so that it is never markup, provided that it does not start a line."""

    def inert(word: re.Match[str]) -> str:
        if word[1] or _LIVE.search(word[0]):
            return code(word[1] or word[0])
        return _MARKUP.sub(r"\\\g<0>", word[0])

    return _WORD.sub(inert, one_line(text, most))


def code(text: str) -> str:
    ticks, line = _ticks_around(text, 1), one_line(text)
    padding = " " if "`" in line or not line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def fenced(text: str, most: int, language: str = "text") -> str:
    shown = legible(abridged(text, most)).strip("\n")
    ticks = _ticks_around(shown, 3)
    return f"{ticks}{language}\n{shown}\n{ticks}" if shown else ""


def _ticks_around(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", legible(text)))])
