"""Finds the cause in the output of an installer, a compiler or a test runner."""

import re
from collections.abc import Sequence
from textwrap import dedent

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.text.escapes import without_escapes

_LONGEST_LINE = 400
_ANY_ERROR = r"^\s*(error|fatal)\b|: (fatal )?error\b|: (command )?not found$"
_ANNOUNCEMENT = "* What went wrong:"
_NOISE = re.compile(
    r"(?i)npm (warn|notice|(error|ERR!) +(A complete log|\S+-debug[-\d]*\.log))"
    r"|npm (error|ERR!) +at .*:\d+\)?$"
    r"|\s+at (java|jdk|sun|groovy|org\.(gradle|codehaus|apache\.maven))\.\S+\("
)
_UNKNOWN_HOST = re.compile(
    r"(?:resolve (?:address for|host:|hostname)|getaddrinfo E[A-Z_]+|UnknownHostException:"
    r"|dial tcp: lookup) ([\w-]+(?:\.[\w-]+)+)"
)


def unreachable_host(output: str) -> str | None:
    found = _UNKNOWN_HOST.search(output)
    return found[1] if found else None


def first_error(output: str) -> str:
    """The line that names the cause, or else the last one."""
    lines = _lines(output)
    at = _error_at(lines)
    return lines[-1 if at is None else at].strip() if lines else ""


def telling_lines(output: str, most: int) -> list[str]:
    """The last lines. A first error that came before them takes the place of some."""
    lines = _lines(output)
    at = _error_at(lines)
    if at is None or at >= len(lines) - most:
        return lines[-most:]
    ending = most // 3
    return [*lines[at : at + most - ending - 1], "[…]", *lines[len(lines) - ending :]]


def _lines(output: str) -> list[str]:
    """Signs start at the margin, and a message may have indented the output."""
    lines = dedent(without_escapes(output)).splitlines()
    return [
        line[:_LONGEST_LINE].rstrip() for line in lines if line.strip() and not _NOISE.match(line)
    ]


def _error_at(lines: Sequence[str]) -> int | None:
    """The ecosystems' signs come first, since installers wrap a cause in errors of their own."""
    known = "|".join(f"(?:{each.error_signs})" for each in TOOLCHAINS if each.error_signs)
    for sign in filter(None, (known, f"(?i){_ANY_ERROR}")):
        search = re.compile(sign).search
        if (at := next((at for at, line in enumerate(lines) if search(line)), None)) is not None:
            return at
    return lines.index(_ANNOUNCEMENT) + 1 if _ANNOUNCEMENT in lines[:-1] else None
