"""Plurals, lists and shortened text for messages."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or with a limit `a, b and 3 more`."""
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def some_of(names: Sequence[str], limit: int = 3) -> str:
    """`a, b, c and 3 more`, for paths and test names, which can be many and long."""
    shown = ", ".join(shortened(name, 120) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def shortened_within(name: str, limit: int) -> str:
    """Keeps both ends, since long names tend to differ only at one of them."""
    half = (limit - 2) // 2
    return name if len(name) <= limit else f"{name[:half]}..{name[-half:]}"


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
