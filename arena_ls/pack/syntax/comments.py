"""The comments around an unquoted YAML value, which its author may have meant as part of it."""

import re

from arena_ls.pack.findings import Fix, Span, replacement, shown
from arena_ls.pack.syntax.nodes import Node

_ON_THE_LINE = re.compile(r"[ \t]+#[^\r\n]*")
_IN_BRACKETS = re.compile(r"[ \t]+#[^\r\n,\]}]*")
_NEXT_LINE = re.compile(r"(?:[ \t\r]*\n)+( *)(\S[^\r\n]*)")
_KEY_OR_ITEM = re.compile(r"#? ?(?:- |[\w.-]+:(?:\s|$))")
_SECOND_COMMENT = re.compile(r"(?<=\S)[ \t]{2,}# [^\n]*\Z")


def comment_after(text: str, end: int, parent: Node) -> str:
    """The text after `end` that would be part of the value if `#` started no comment."""
    if parent.style == "flow":
        comment = _IN_BRACKETS.match(text, end)
        return comment[0].rstrip() if comment else ""
    comment = _ON_THE_LINE.match(text, end)
    position = comment.end() if comment else end
    while (line := _NEXT_LINE.match(text, position)) and len(line[1]) > parent.column:
        is_aside = position > end and line[2].startswith("# ")
        if is_aside or _KEY_OR_ITEM.match(line[2]):
            break
        position = line.end()
    found = text[end:position].rstrip()
    return found if found.lstrip().startswith("#") else ""


def comment_before(gap: str, parent: Node) -> str:
    """The comment between a key and its value, if it could be the start of the value."""
    comment = gap.partition(":")[2]
    lines = [line for line in comment.splitlines()[1:] if line.strip()]
    is_inside = all(len(line) - len(line.lstrip()) > parent.column for line in lines)
    is_text = comment.lstrip().startswith("#") and not _KEY_OR_ITEM.match(comment.lstrip())
    return comment if is_inside and is_text else ""


def why_cut(scalar: Node) -> str:
    lost = (scalar.comment_before or scalar.comment_after).strip().splitlines()[0]
    return f"YAML takes {shown(lost, 40)} for a comment, and leaves it out of the value."


def comment_span(scalar: Node) -> Span:
    """From the `#` to the end of its line."""
    comment = (scalar.comment_before or scalar.comment_after).lstrip()
    before_end = scalar.start if scalar.comment_before else scalar.end + len(scalar.comment_after)
    start = before_end - len(comment)
    return Span(start, start + len(comment.splitlines()[0].rstrip()))


def quoting_with_comments(scalar: Node) -> Fix:
    """Single quotes fold lines as unquoted text does, so the layout can stay."""
    gap = len(scalar.comment_after) - len(scalar.comment_after.lstrip())
    after = scalar.comment_after[:gap] + _SECOND_COMMENT.sub("", scalar.comment_after[gap:])
    whole = (scalar.comment_before + scalar.source + after).lstrip()
    end = scalar.end + len(after)
    quoted = "'" + whole.replace("'", "''").replace("\r\n", "\n") + "'"
    return replacement("Put the whole text in quotes", Span(end - len(whole), end), quoted)
