"""A sketch is a tolerant parse: the rough structure of half-typed text that a parser rejects."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal

# A quote that runs straight into a word opens the next string; it does not close this one.
QUOTED = r""""(?:[^"\\\n]|\\.)*"(?!\w)|'(?:[^'\n]|'')*'(?![\w'])"""
MAX_DEPTH = 64

_QUOTED = re.compile(QUOTED)


@dataclass(eq=False, slots=True)
class SketchNode:
    """One value: a mapping if it has fields, a list if it has items, and otherwise a scalar."""

    parent: "SketchNode | None" = None
    key: str | None = None
    """None for the root and for a list's items."""
    start: int = 0
    text: str = ""
    fields: "dict[str, SketchNode]" = field(default_factory=dict)
    merged: "dict[str, SketchNode]" = field(default_factory=dict)
    """The fields that `<<` brings in."""
    items: "list[SketchNode]" = field(default_factory=list)
    column: int | None = None
    """Where its keys or dashes stand, in block style."""
    bracket: str = ""
    """What opened it, in flow style."""
    anchor: str = ""

    def add_field(self, key: str, start: int) -> "SketchNode":
        self.fields[key] = SketchNode(self, key, start)
        return self.fields[key]

    def add_item(self, start: int) -> "SketchNode":
        self.items.append(SketchNode(self, None, start))
        return self.items[-1]

    def value_of(self, key: str) -> str:
        place = self.fields.get(key) or self.merged.get(key)
        return place.text if place else ""

    def lineage(self) -> "list[SketchNode]":
        """The places from the root down to this one."""
        places = [self]
        while places[-1].parent:
            places.append(places[-1].parent)
        return places[::-1]


@dataclass(slots=True)
class Token:
    """A key or a scalar, with its quotes."""

    role: Literal["key", "value", "bare", "table"]
    """A bare word stands alone, so it may yet become a key. A table is named in a TOML header."""
    start: int
    end: int
    place: SketchNode
    """The value that a key or a table names; otherwise the place that holds the word."""


def is_unclosed(source: str) -> bool:
    return source.startswith(('"', "'")) and not _QUOTED.fullmatch(source)


def unquote(source: str) -> str:
    """A word's text, whether or not its quote was closed."""
    if not source.startswith(('"', "'")):
        return source
    inner = source[1:] if is_unclosed(source) else source[1:-1]
    if source[0] == "'":
        return inner.replace("''", "'")
    try:
        return str(json.loads(f'"{inner}"')) if "\\" in inner else inner
    except ValueError:
        return inner


def with_plain_newlines(text: str) -> str:
    """The text with only LF between lines and no BOM, every offset staying as it was."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return "\n" + text[1:] if text.startswith("\ufeff") else text


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end
