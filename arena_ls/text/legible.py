"""Makes what a pack or an agent wrote safe to show, whatever the format."""

import re

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Control characters, what XML and UTF-8 cannot hold, and marks that reorder the text around them.
_UNSHOWABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def legible(text: str) -> str:
    """Drops colour codes, and spells out the characters that a terminal would act on."""
    text = _COLOUR_CODE.sub("", text).replace("\r\n", "\n")
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, most: int = 400) -> str:
    line = " ".join(legible(text[: 4 * most]).split())
    return line if len(line) <= most and len(text) <= 4 * most else f"{line[: most - 1]}…"


def abridged(text: str, most: int) -> str:
    """Keeps the start and the end, where a program says what it did and how it ended."""
    if len(text) <= most + 100:
        return text
    half = most // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"
