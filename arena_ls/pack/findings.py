"""What is wrong with a text, where, and how to put it right."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from arena_ls.text.phrases import shortened

Severity = Literal["error", "warning", "info"]


class Spanned(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Span(NamedTuple):
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    start: int
    end: int
    fixes: tuple[Fix, ...] = ()

    def placed(self, place: Callable[[int], int], newline: str) -> "Finding":
        """The finding at other offsets, with fixes that keep to the file's line ending."""
        fixes = tuple(
            Fix(
                title,
                tuple(
                    Edit(place(a), place(b), text.replace("\n", newline)) for a, b, text in edits
                ),
            )
            for title, edits in self.fixes
        )
        return self._replace(start=place(self.start), end=place(self.end), fixes=fixes)


@dataclass(frozen=True)
class Rule:
    """One kind of mistake. Only what stops a run is an error."""

    code: str
    severity: Severity
    reason: str
    """For users, in Markdown: what is flagged, and why it matters."""
    fix: str = ""
    """For users: what the quick fix does, if there is one."""

    def at(self, where: Spanned, message: str, *fixes: Fix | None) -> Finding:
        offered = tuple(fix for fix in fixes if fix)
        return Finding(self.code, self.severity, message, where.start, where.end, offered)


def replacement(title: str, where: Spanned, text: str) -> Fix:
    return Fix(title, (Edit(where.start, where.end, text),))


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """By position. A mistake under an anchor is reported once, however often it is used."""
    unique = {(found.start, found.end, found.code, found.message): found for found in findings}
    return [unique[key] for key in sorted(unique)]


def shown(text: str, limit: int = 60) -> str:
    """A user's text inside a message: on one line, short, and with nothing invisible."""
    short = shortened(text, limit)
    visible = (c if c.isprintable() else c.encode("unicode_escape").decode() for c in short)
    return f"`{''.join(visible)}`"
