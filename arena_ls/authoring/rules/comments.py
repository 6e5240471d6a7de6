"""Finds unquoted text that a `#` cuts short by accident."""

import re
from collections.abc import Iterator

from arena_ls.pack.checks.structure import Structure, Value
from arena_ls.pack.findings import Finding, Rule, replacement
from arena_ls.pack.syntax.comments import comment_span, quoting_with_comments, why_cut
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import yaml_scalar

CUT_BY_COMMENT = Rule(
    "cut-by-comment",
    "warning",
    "In YAML, a `#` after a space starts a comment, so `Fix issue #387` is read as `Fix issue`. "
    "This is flagged where the comment reads as part of the text. A comment after a number, a "
    "path or a quoted text never is.",
    "Quotes the whole text, or else only the part before the comment.",
)

_FREE_KINDS = (None, "command", "regex", "test-id")
_NAMES = ("id", "type", "repoSource", "envAllowList")
_NOTE = re.compile(r"#+ ?(TODO|FIXME|NOTE|XXX)\b")
_PRAGMA = re.compile(r"# (noqa|nosec|(type|pragma|pylint|pyright|fmt|rubocop): ?\w)")
_REGEX_SYNTAX = re.compile(r"\\[sdwb]|\.[*+]|\$$")
_LOOSE_END = re.compile(
    r"(?:[=,:]|\b(?:a|an|the|and|or|of|to|by|with|from|after|before|leading|issue|PR|ticket))\Z"
)


def check_comments(structure: Structure) -> Iterator[Finding]:
    for value in structure.values.values():
        for scalar in () if value.node.broken else _texts(value):
            if (scalar.comment_before or scalar.comment_after) and _is_cut(scalar, value):
                quoted = yaml_scalar(scalar.text, "'") if scalar.source else " null"
                yield CUT_BY_COMMENT.at(
                    comment_span(scalar),
                    f"{why_cut(scalar)} Put the text in quotes.",
                    quoting_with_comments(scalar),
                    replacement("Keep it as a comment", scalar, quoted),
                )


def _texts(value: Value) -> Iterator[Node]:
    """An empty value that must not be empty has its own error, which names the comment."""
    if value.path in (("expected",), ("schema",)):
        scalars = value.node.scalars()
        yield from (each for each in scalars if isinstance(each.value, str) or not each.source)
    elif isinstance(value.node.value, str) and value.schema.get("x-kind") in _FREE_KINDS:
        is_choice = "enum" in value.schema or "const" in value.schema
        if not is_choice and not any(step in _NAMES for step in value.path):
            yield value.node


def _is_cut(scalar: Node, value: Value) -> bool:
    written = scalar.comment_before or scalar.comment_after
    comment, text = written.lstrip(), scalar.text
    gap = written[: -len(comment)]
    is_code = value.path[-1] in ("pattern", "expected")
    if is_code and text and _PRAGMA.match(comment):
        return True
    if _is_left_open(text, comment):
        return True
    if _NOTE.match(comment) and not (is_code and comment[1] != " "):
        return False
    # A real comment has a space after its `#`, or is set apart from the value.
    is_set_apart = len(gap) > 1 and "\n" not in gap
    if comment.lstrip("#")[:1].strip():
        return not is_set_apart or comment[1].isdigit()
    if is_set_apart or scalar.comment_before or not text:
        return False
    if _LOOSE_END.search(text[-20:]):
        return value.schema.get("x-kind") != "command"
    if "\n" in gap:
        return False
    if value.path == ("prompt",):
        return not text.endswith((".", "!", "?"))
    return value.path == ("pattern",) and bool(_REGEX_SYNTAX.search(comment))


def _is_left_open(text: str, comment: str) -> bool:
    """Whether the comment closes a quote or a bracket that the value opens."""
    # An apostrophe within a word opens nothing.
    text, comment = (re.sub(r"(?<=\w)'(?=\w)", "", part) for part in (text, comment))
    return any(text.count(quote) % 2 and comment.count(quote) % 2 for quote in "'\"`") or any(
        text.count(opener) > text.count(closer) and comment.count(closer) > comment.count(opener)
        for opener, closer in ("()", "[]", "{}")
    )
