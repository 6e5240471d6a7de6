"""Formats keys and values for the cursor's place, in YAML, JSON or TOML, as snippets or not."""

import json
import re
from dataclasses import dataclass
from itertools import count

from arena_ls.authoring.assist.structure.cursor import Cursor
from arena_ls.authoring.assist.structure.sketch import line_start
from arena_ls.text.quoting import yaml_scalar

_BARE_TOML = re.compile(r"[A-Za-z0-9_-]+")
# In YAML, a word on the next line usually follows an unclosed bracket, so it gets no comma.
_NEIGHBOUR = {"json": re.compile(r'\s*["{]'), "yaml": re.compile(r""" *[\w"'{]|\s*\{""")}

Scalar = str | bool | int | float


@dataclass(frozen=True)
class Blank:
    """A place for the author to type in. With no example it is left empty."""

    example: Scalar | None = None
    choices: tuple[Scalar, ...] = ()
    is_text: bool = True


Template = Scalar | Blank | list["Template"] | dict[str, "Template"]


class SnippetWriter:
    """Writes one suggestion. Blanks are numbered in the order in which they are written."""

    def __init__(self, cursor: Cursor, *, snippet: bool) -> None:
        self._cursor = cursor
        self._snippet = snippet
        self._stops = count(1)
        self._toml = cursor.syntax == "toml"
        self._flow = cursor.syntax == "json" or any(p.bracket for p in cursor.place.lineage())

    def name(self, key: str) -> str:
        if self._toml and _BARE_TOML.fullmatch(key) and not self._cursor.quote:
            return key
        return self.literal(self._spell(key, self._cursor.quote))

    def value(self, template: Template) -> str:
        """A scalar in the quotes that the author opened, or an item with its brackets."""
        if isinstance(template, Scalar):
            return self.literal(self._spell(template, self._cursor.quote)) + self._comma()
        return self._join(self._bracketed(template), self._column()) + self._comma()

    def open_value(self, text: str) -> str:
        """An unfinished text, such as a folder: the cursor stays inside its quotes."""
        spelt = self.literal(self._spell(text, self._cursor.quote))
        if self._snippet and spelt.endswith(('"', "'")):
            spelt = f"{spelt[:-1]}$0{spelt[-1]}"
        return spelt + self._comma()

    def table(self, key: str, entries: dict[str, Template]) -> str:
        """A TOML table whose name the author chooses."""
        name = f"${{{next(self._stops)}:name}}" if self._snippet else "name"
        lines = [line for entry in entries.items() for line in self._entry(*entry)]
        return self._join([f"[{key}.{name}]", *lines], self._column())

    def literal(self, text: str) -> str:
        return re.sub(r"[$\\]", r"\\\g<0>", text) if self._snippet else text

    def entries(self, entries: dict[str, Template]) -> str:
        """Keys with their values, starting at the cursor."""
        return self._join(self._entries(entries), self._column()) + self._comma()

    def value_and_entries(self, value: str, entries: dict[str, Template]) -> str:
        """A value, then more keys of the mapping that holds it."""
        lines = [self.literal(self._spell(value, self._cursor.quote))]
        if entries:
            lines = self._separated([lines, self._entries(entries)])
        key = self._cursor.place.start
        return self._join(lines, key - line_start(self._cursor.text, key)) + self._comma()

    def item(self, template: Template) -> str:
        """A list item in block style, with its dash."""
        return self._join(self._item(template), self._column())

    def _entries(self, entries: dict[str, Template]) -> list[str]:
        return self._separated([self._entry(key, value) for key, value in entries.items()])

    def _entry(self, key: str, template: Template) -> list[str]:
        name = key if self._toml else self._spell(key, "")
        if self._flow or self._toml or not isinstance(template, dict | list):
            first, *rest = self._bracketed(template)
            return [f"{name} = {first}" if self._toml else f"{name}: {first}", *rest]
        if isinstance(template, list):
            lines = [line for item in template for line in self._item(item)]
        else:
            lines = self._entries(template) or [self._scalar(Blank())]
        return [f"{name}:", *_indented(lines)]

    def _item(self, template: Template) -> list[str]:
        lines = self._entries(template) if isinstance(template, dict) else self._bracketed(template)
        first, *rest = lines or [self._scalar(Blank())]
        return [f"- {first}", *_indented(rest)]

    def _bracketed(self, template: Template) -> list[str]:
        if isinstance(template, dict):
            opening, closing = "{}"
            lines = self._entries(template) or [self._scalar(Blank(is_text=False))]
        elif isinstance(template, list):
            opening, closing = "[]"
            lines = self._separated([self._bracketed(item) for item in template])
        else:
            return [self._scalar(template)]
        if len(lines) == 1:
            return [opening + lines[0] + closing]
        return [opening, *_indented(lines), closing]

    def _separated(self, parts: list[list[str]]) -> list[str]:
        if self._is_inline():
            return [", ".join(line for part in parts for line in part)] if parts else []
        comma = "," if self._flow else ""
        lines = [line for *above, last in parts[:-1] for line in (*above, last + comma)]
        return [*lines, *parts[-1]] if parts else []

    def _is_inline(self) -> bool:
        """Follows the existing layout: JSON with one key to a line stays that way."""
        if self._cursor.syntax != "json":
            return self._flow
        text, word = self._cursor.text, self._cursor.word
        start = word.place.start if word.role == "value" and word.place.key else word.start
        return bool(text[line_start(text, start) : start].strip())

    def _scalar(self, template: Scalar | Blank) -> str:
        if not isinstance(template, Blank):
            return self.literal(self._spell(template, ""))
        if template.example is not None:
            spelt = self._spell(template.example, "")
        else:
            spelt = '""' if template.is_text and self._cursor.syntax != "yaml" else ""
        if not self._snippet:
            return spelt
        quote = '"' if spelt.startswith('"') else ""
        stop = next(self._stops)
        if template.choices:
            choices = (self._spell(choice, "").strip(quote) for choice in template.choices)
            listed = ",".join(re.sub(r"[,|\\]", r"\\\g<0>", choice) for choice in choices)
            return f"{quote}${{{stop}|{listed}|}}{quote}"
        inner = re.sub(r"[$}\\]", r"\\\g<0>", spelt[1:-1] if quote else spelt)
        return f"{quote}${{{stop}:{inner}}}{quote}" if inner else f"{quote}${stop}{quote}"

    def _spell(self, value: Scalar, quote: str) -> str:
        if not isinstance(value, str):
            return json.dumps(value)
        if self._cursor.syntax == "yaml":
            return yaml_scalar(value, quote)
        # TOML has single quotes too, but no way to put one between them.
        return yaml_scalar(value, "'" if self._toml and quote == "'" and "'" not in value else '"')

    def _comma(self) -> str:
        """The comma before a neighbour that is already there."""
        if not self._flow or self._toml:
            return ""
        follows = _NEIGHBOUR[self._cursor.syntax].match(self._cursor.text, self._cursor.word.end)
        return "," if follows else ""

    def _column(self) -> int:
        return len(self._cursor.before) + len(self._cursor.lead)

    def _join(self, lines: list[str], column: int) -> str:
        """Editors start each further line of a snippet with the indentation of its first."""
        before = self._cursor.before
        margin = before[: len(before) - len(before.lstrip())]
        padding = " " * (column - len(margin))
        return ("\n" + ("" if self._snippet else margin) + padding).join(lines)


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
