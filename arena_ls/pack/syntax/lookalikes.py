"""Characters that word processors and web pages put in place of the ones that were typed."""

import re
from collections.abc import Iterator

from arena_ls.pack.findings import Edit, Finding, Fix, Rule, Span, replacement
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import yaml_scalar

LOOKALIKE = Rule(
    "lookalike-character",
    "error",
    "A no-break space, curly quote or long dash stands where a plain one is needed. Text copied "
    "from a web page, a chat or a word processor often has them. In prose they are fine.",
    "Puts the plain characters back.",
)

_SPACES = "\xa0\u2000-\u200a\u202f\u3000"
_SPACE = re.compile(f"[{_SPACES}]")
_BLANK = f"[ {_SPACES}]"
_JSON_STRING_OR_SPACE = re.compile(rf'"(?:[^"\\\n]|\\.)*"|([{_SPACES}])')
_YAML_LEAD = re.compile(rf"{_BLANK}*(?:-{_BLANK}+)*(?:[\w$.-]+:{_BLANK}+)?")
_BLOCK_SCALAR = re.compile(rf"[|>][-+0-9]*{_BLANK}*(#.*)?\s*")
_QUOTES = {
    **dict.fromkeys("\u2018\u2019\u201a", "'"),
    **dict.fromkeys("\u201c\u201d\u201e", '"'),
}
_IN_COMMAND = re.compile(
    rf"""'[^']*'|"(?:[^"\\]|\\.)*"|([{_SPACES}{"".join(_QUOTES)}]|(?<=\s)[\u2013\u2014](?=\w))"""
)


def with_plain_spaces(text: str, *, is_json: bool) -> tuple[str, Finding | None]:
    """The text with no-break spaces in its layout replaced, and one finding for them all."""
    if text.isascii() or not _SPACE.search(text):
        return text, None
    offsets = list(_in_json_layout(text) if is_json else _in_yaml_layout(text))
    if not offsets:
        return text, None
    characters = list(text)
    for offset in offsets:
        characters[offset] = " "
    others = f" There are {len(offsets)} in the file." if len(offsets) > 1 else ""
    return "".join(characters), LOOKALIKE.at(
        Span(offsets[0], offsets[0] + 1),
        f"This is a no-break space (U+{ord(text[offsets[0]]):04X}), not a plain one.{others}",
        Fix("Use plain spaces", tuple(Edit(at, at + 1, " ") for at in offsets)),
    )


def curly_quoted(scalar: Node) -> Finding | None:
    text = scalar.text
    if scalar.style or len(text) < 2 or text[0] not in _QUOTES or text[-1] not in _QUOTES:
        return None
    straight = yaml_scalar(text[1:-1], "'")
    return LOOKALIKE.at(
        scalar,
        "These are curly quotes, so they would be part of the value. Use straight ones.",
        replacement("Use straight quotes", scalar, straight),
    )


def in_command(command: Node) -> Finding | None:
    found = [match for match in _IN_COMMAND.finditer(command.text) if match[1]]
    if not found:
        return None
    first = found[0][1]
    name = "curly quote" if first in _QUOTES else "no-break space" if first.isspace() else "dash"
    edits = tuple(
        Edit(*command.span_of(*match.span()), _QUOTES.get(match[1], " ")) for match in found
    )
    # Only in an unquoted value does a quote need no escape; a dash may have been one or two.
    is_safe = not command.style and not any(match[1] in "\u2013\u2014" for match in found)
    return LOOKALIKE.at(
        edits[0],
        f"This {name} (U+{ord(first):04X}) only looks like the plain one that a command needs. "
        "Type it again; if it is meant, put it inside straight quotes.",
        Fix("Use plain characters", edits) if is_safe and found[0].start() else None,
    )


def _in_json_layout(text: str) -> Iterator[int]:
    return (match.start() for match in _JSON_STRING_OR_SPACE.finditer(text) if match[1])


def _in_yaml_layout(text: str) -> Iterator[int]:
    """In indentation, after a dash or a key, or at a line's end, but not within a block scalar."""
    start, scalar_indent = 0, None
    for line in text.split("\n"):
        plain_indent = len(line) - len(line.lstrip(" "))
        if scalar_indent is None or (plain_indent <= scalar_indent and line.strip(" \r")):
            lead = _YAML_LEAD.match(line)
            lead_end, content_end = lead.end() if lead else 0, len(line.rstrip())
            for space in _SPACE.finditer(line):
                if not lead_end <= space.start() < content_end:
                    yield start + space.start()
            is_block = _BLOCK_SCALAR.fullmatch(line, lead_end)
            key_column = len(line) - len(re.sub(r"^[\s-]+", "", line))
            scalar_indent = (
                (key_column - 1 if ":" not in line else key_column) if is_block else None
            )
        start += len(line) + 1
