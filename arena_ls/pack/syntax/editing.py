"""Building quick fixes that keep to the syntax around them."""

import json
import re

from arena_ls.pack.findings import Edit, Fix, Span, replacement
from arena_ls.pack.syntax.nodes import Node
from arena_ls.pack.syntax.scalars import typed

_PLAIN = re.compile(r"[A-Za-z_./][\w./@=+ ()-]*(?<! )")


def spelled(text: str, style: str = "") -> str:
    """Text as a scalar, in this style of quotes if it can be. Double quotes suit JSON too."""
    if style == '"' or not text.isprintable():
        return json.dumps(text, ensure_ascii=False)
    if style != "'" and _PLAIN.fullmatch(text) and typed(text) == text:
        return text
    return "'" + text.replace("'", "''") + "'"


def retyping(scalar: Node, text: str, title: str = "") -> Fix:
    """Gives a key or a value another text."""
    return replacement(title or f"Change to {text}", scalar, spelled(text, scalar.style))


def adding(title: str, parent: Node, pairs: dict[str, str]) -> Fix:
    """Adds keys to a map. The values are spelled so as to be both YAML and JSON."""
    if parent.style == "flow":
        members = ", ".join(f'"{key}": {value}' for key, value in pairs.items())
        text = members + (", " if parent.entries else "")
        return Fix(title, (Edit(parent.start + 1, parent.start + 1, text),))
    indent = " " * parent.column
    text = "".join(f"\n{indent}{key}: {value}" for key, value in pairs.items())
    return replacement(title, Span(parent.end, parent.end), text)


def head(node: Node) -> Span:
    """The token that stands for a value: a map's first key, a list's dash, a text's first line."""
    if node.kind == "scalar":
        return Span(node.start, node.start + len(node.source.partition("\n")[0].rstrip()))
    for key, _ in node.entries.values():
        # A key that was merged in is written somewhere above.
        if key.start >= node.start:
            return Span(key.start, key.end)
    return Span(node.start, node.start + 1)
