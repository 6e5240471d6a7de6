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


def distinct_short_names(names: Sequence[str], limit: int) -> list[str]:
    """Each keeps the place where it first differs from the name that is most like it."""

    def cut(text: str, most: int) -> str:
        return text if len(text) <= most else f"{text[: most - 2]}.."

    def short(name: str) -> str:
        rivals = [other for other in names if other != name]
        shared = max(n for n in range(len(name) + 1) if n == 0 or _any_starts(rivals, name[:n]))
        if len(name) <= limit or shared < limit - 6:
            return cut(name, limit)
        room = limit - 8
        return f"{name[:6]}..{cut(name[min(shared - 1, len(name) - room) :], room)}"

    short_names = list(map(short, names))
    return short_names if len(set(short_names)) == len(set(names)) else list(names)


def _any_starts(names: Sequence[str], start: str) -> bool:
    return any(name.startswith(start) for name in names)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
