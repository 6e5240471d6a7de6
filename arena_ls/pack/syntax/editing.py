"""Building quick fixes that keep to the syntax around them."""

import re

from arena_ls.pack.findings import Edit, Fix, Span, replacement
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import yaml_scalar


def retyping(scalar: Node, text: str, title: str = "") -> Fix:
    """Gives a key or a value another text."""
    return replacement(title or f"Change to {text}", scalar, quoted_like(scalar, text))


def quoted_like(scalar: Node, text: str) -> str:
    """A glob always gets quotes, so that it stays valid when it is edited to start with `*`."""
    return yaml_scalar(text, scalar.style or ("'" if "*" in text else ""))


def adding(title: str, parent: Node, pairs: dict[str, str]) -> Fix:
    """Adds keys to a map. The values are spelled so as to be both YAML and JSON."""
    if parent.style == "flow":
        members = ", ".join(f'"{key}": {value}' for key, value in pairs.items())
        text = members + (", " if parent.entries else "")
        return Fix(title, (Edit(parent.start + 1, parent.start + 1, text),))
    indent = " " * parent.column
    text = "".join(f"\n{indent}{key}: {value}" for key, value in pairs.items())
    return replacement(title, Span(parent.end, parent.end), text)


def without_key(text: str, parent: Node, key: str) -> Edit:
    name, value = parent.entries[key]
    return removal(text, parent, Span(name.start, max(name.end, value.end)))


def removal(text: str, parent: Node, child: Span) -> Edit:
    """Takes an entry or an item out of its collection: with its comma, or with its whole lines."""
    start, end = child.start, child.start + len(text[child.start : child.end].rstrip())
    if parent.style != "flow":
        line_end = text.find("\n", end)
        return Edit(text.rfind("\n", 0, start) + 1, line_end + 1 or len(text), "")
    if comma := re.compile(r"\s*,\s*").match(text, end):
        return Edit(start, comma.end(), "")
    return Edit(len(text[:start].rstrip().removesuffix(",")), end, "")


def edited(text: str, edit: Edit) -> str:
    return text[: edit.start] + edit.text.replace("\n", newline_of(text)) + text[edit.end :]


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def head(node: Node) -> Span:
    """The token that stands for a value: a map's first key, a list's dash, a text's first line."""
    if node.kind == "scalar":
        return Span(node.start, node.start + len(node.source.partition("\n")[0].rstrip()))
    for key, _ in node.entries.values():
        # A key that was merged in is written somewhere above.
        if key.start >= node.start:
            return Span(key.start, key.end)
    return Span(node.start, node.start + 1)
