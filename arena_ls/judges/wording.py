"""Phrases that judges' messages share."""

from collections.abc import Sequence


def some_of(names: Sequence[str], limit: int = 3) -> str:
    shown = ", ".join(shortened(name, 120) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
