"""The regex dialect: JavaScript's, with the flags `gimsuy`."""

import re
from collections.abc import Iterator
from itertools import islice

import regress

FLAGS = "gimsuy"

_CLASS = r"\[(?:\\.|[^\]\\])*\]"
_MODIFIERS = re.compile(rf"\\.|{_CLASS}|(\(\?(?:P[<=]|[a-zA-Z-]+[:)]))", re.DOTALL)
_ATOM = r"\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\.|."
_PIECE = re.compile(rf"({_CLASS})|{_ATOM}", re.DOTALL)
_MEMBER = re.compile(rf"({_ATOM})(?:-({_ATOM}))?", re.DOTALL)
_SURROGATE = re.compile(r"[\ud800-\udfff]")

# Without `u`, JavaScript matches UTF-16 units. regress cannot hold a surrogate, and would fold the
# dotless i, the long s and the Kelvin sign to ASCII. So these units get private-use stand-ins.
_REPLACED = ((0x131, 0x131), (0x17F, 0x17F), (0x212A, 0x212A), (0xD800, 0xDFFF))
_HAS_STAND_IN = re.compile(r"[\u0131\u017f\u212a\ud800-\udfff\U00010000-\U0010ffff]")
_STAND_IN = 0x100000


def flags_problem(flags: str) -> str | None:
    for index, flag in enumerate(flags):
        if flag not in FLAGS:
            return f"`{flag}` is not a regex flag; use letters from `{FLAGS}`."
        if flag in flags[:index]:
            return f"The flag `{flag}` is given twice."
    return None


def regex_problem(pattern: str, flags: str) -> str | None:
    """Why the pattern is no JavaScript regex. It is only compiled, which is always quick."""
    for found in _MODIFIERS.finditer(pattern):
        if found[1] and found[1].startswith("(?P"):
            return "JavaScript names a group with `(?<name>...)`, and repeats it with `\\k<name>`."
        if found[1]:
            return f"`{found[1]}` is not supported; put flags in `flags`."
    try:
        JavaScriptRegex(pattern, flags)
    except regress.RegressError as error:
        return f"This is not a valid JavaScript regex: {str(error).lower()}."
    return None


def count_matches(
    pattern: str, flags: str, text: str, limit: int, located: int
) -> tuple[int, list[int]]:
    """How many matches there are, up to the limit, and the lines of the first few."""
    regex = JavaScriptRegex(pattern, flags)
    subject = regex.subject(text)
    starts = islice(regex.starts(subject), limit)
    encoded = subject.encode()
    lines = [encoded.count(b"\n", 0, start) + 1 for start in islice(starts, located)]
    return len(lines) + sum(1 for _ in starts), lines


class JavaScriptRegex:
    """regress, plus the flag `y` and UTF-16 units. A match holds the GIL: use a child process."""

    def __init__(self, pattern: str, flags: str) -> None:
        self._unicode = "u" in flags
        self._sticky = "y" in flags
        source = self.subject(pattern)
        self._regex = regress.Regex(
            source if self._unicode else _PIECE.sub(_piece_in_units, source),
            "".join(flag for flag in "imsu" if flag in flags),
        )

    def subject(self, text: str) -> str:
        """Without `u`, JavaScript sees an emoji as two characters."""
        return (_SURROGATE if self._unicode else _HAS_STAND_IN).sub(_as_units, text)

    def test(self, text: str) -> bool:
        return next(self.starts(self.subject(text)), None) is not None

    def starts(self, subject: str) -> Iterator[int]:
        """Where each match starts, in bytes of UTF-8."""
        expected = 0
        encoded = subject.encode() if self._sticky else b""
        for match in self._regex.find_iter(subject) or ():
            span = match.range()
            if self._sticky and span.start != expected:
                return
            yield span.start
            expected = span.stop + (span.start == span.stop)
            while expected < len(encoded) and encoded[expected] & 0xC0 == 0x80:
                expected += 1


def _as_units(found: re.Match[str]) -> str:
    beyond = ord(found[0]) - 0x10000
    units = [0xD800 + (beyond >> 10), 0xDC00 + (beyond & 0x3FF)] if beyond >= 0 else [ord(found[0])]
    return "".join(chr(_STAND_IN + unit) for unit in units)


def _piece_in_units(found: re.Match[str]) -> str:
    if not found[1]:
        return _atom_in_units(found[0])
    opener = "[^" if found[1].startswith("[^") else "["
    return opener + _MEMBER.sub(_member_in_units, found[1][len(opener) : -1]) + "]"


def _member_in_units(found: re.Match[str]) -> str:
    """A range is split around the units whose stand-ins lie elsewhere."""
    low, high = found.groups()
    if high is None:
        return _atom_in_units(low)
    first, last = _unit(low), _unit(high)
    if last < first and first > 0xFF and high.lower() not in (r"\d", r"\s", r"\w"):
        return "z-a"  # Out of order, as the original is.
    if last <= 0xFF:
        return found[0]
    ranges = [f"{low}-\xff"] if first <= 0xFF else []
    first = max(first, 0x100)
    for start, end in (*_REPLACED, (0x10000, 0x10000)):
        if first <= min(start - 1, last):
            ranges.append(f"{chr(first)}-{chr(min(start - 1, last))}")
        if max(first, start) <= min(end, last):
            ranges.append(f"{chr(_STAND_IN + max(first, start))}-{chr(_STAND_IN + min(end, last))}")
        first = max(first, end + 1)
    return "".join(ranges)


def _atom_in_units(atom: str) -> str:
    unit = _unit(atom)
    return chr(_STAND_IN + unit) if any(start <= unit <= end for start, end in _REPLACED) else atom


def _unit(atom: str) -> int:
    """Exact above 0xFF, which is where it matters."""
    return int(atom[2:], 16) if len(atom) > 2 else ord(atom[-1]) % _STAND_IN
