"""Where the cursor stands in a document's structure, from the text near it alone."""

import re
from dataclasses import dataclass
from typing import Literal

from arena_ls.authoring.assist.structure.block import sketch_yaml
from arena_ls.authoring.assist.structure.flow import sketch_flow
from arena_ls.authoring.assist.structure.sketch import (
    SketchNode,
    Token,
    is_unclosed,
    line_end,
    line_start,
    unquote,
    with_plain_newlines,
)
from arena_ls.authoring.assist.structure.toml import sketch_toml

Syntax = Literal["yaml", "json", "toml"]

# A letter is inserted at the cursor, so that the readers need no special case for an empty slot.
_STAND_IN = "x"
_NEEDS_SPACE = re.compile(r"""[ \t]*(?:(?:- +)*(?:-|["']?[\w<-]+["']?:)|.*[{,] *[\w-]+:)""")
_MAX_MERGES = 16


@dataclass(frozen=True)
class Cursor:
    text: str
    """The document, with LF line endings and its offsets unchanged."""
    syntax: Syntax
    word: Token
    """What a completion replaces, or what a hover is about. It may be empty."""
    typed: str = ""
    """The word up to the cursor, less its quote."""
    lead: str = ""
    """The space that is missing after a colon or a dash."""

    @property
    def place(self) -> SketchNode:
        return self.word.place

    @property
    def quote(self) -> str:
        first = self.text[self.word.start : self.word.end][:1]
        return first if first in ('"', "'") else ""

    @property
    def before(self) -> str:
        """The line up to the word."""
        return self.text[line_start(self.text, self.word.start) : self.word.start]


def syntax_of(name: str) -> Syntax:
    suffix = name.rpartition(".")[2].lower()
    return "json" if suffix == "json" else "toml" if suffix == "toml" else "yaml"


def cursor_for_typing(text: str, offset: int, syntax: Syntax) -> Cursor | None:
    """None where nothing can be suggested: in comments and long text, or after a whole value."""
    text = with_plain_newlines(text)
    before = text[line_start(text, offset) : offset]
    at_word_end = text[offset : offset + 1] in ("", " ", "\n", "}", ",")
    lead = " " if syntax == "yaml" and at_word_end and _NEEDS_SPACE.fullmatch(before) else ""
    filler = lead + _STAND_IN
    focus = offset + len(lead)
    patched = text[:offset] + filler + text[offset:]
    word = next((w for w in _sketch(patched, focus, syntax) if w.start <= focus < w.end), None)
    if word is None:
        return None
    start = min(word.start, offset)
    # An unclosed quote would swallow the brackets and the keys that follow it.
    end = offset if is_unclosed(patched[word.start : word.end]) else word.end - len(filler)
    typed = unquote(text[start:offset])
    if word.role == "key" and word.place.parent and word.place.key:
        word.place.parent.fields.pop(word.place.key, None)
    _follow_merges(text, word.place, syntax)
    return Cursor(text, syntax, Token(word.role, start, end, word.place), typed, lead)


def cursor_for_reading(text: str, offset: int, syntax: Syntax) -> Cursor | None:
    """The key or scalar that the cursor touches."""
    text = with_plain_newlines(text)
    word = next((w for w in _sketch(text, offset, syntax) if w.start <= offset <= w.end), None)
    if word is None:
        return None
    _follow_merges(text, word.place, syntax)
    return Cursor(text, syntax, word)


def anchors_before(text: str, offset: int) -> dict[str, int]:
    """Where each YAML anchor was last set. A `&` that only looks like one is harmless here."""
    found = re.compile(r"&(?<=[\s\[{,]&)([^\s,\[\]{}&]+)(?=\s)").finditer(text, 0, offset)
    return {anchor[1]: anchor.start() for anchor in found}


def anchored_place(text: str, name: str, offset: int) -> SketchNode | None:
    """The value that carries the anchor at this offset, if it really is one."""
    for word in _sketch(text, offset, "yaml"):
        for place in word.place.lineage():
            if place.anchor == name:
                return place
    return None


def _sketch(text: str, focus: int, syntax: Syntax) -> list[Token]:
    if syntax == "toml":
        return sketch_toml(text)[1]
    if syntax == "json":
        return sketch_flow(text, max(text.find("{"), 0), len(text), SketchNode(), focus)
    return sketch_yaml(text, focus)[1]


def _follow_merges(text: str, place: SketchNode, syntax: Syntax) -> None:
    """A judge may take its `type` from an anchor, by way of `<<`."""
    if syntax != "yaml":
        return
    for mapping in place.lineage():
        pending = _merged_aliases(mapping)
        anchors = anchors_before(text, line_end(text, mapping.start)) if pending else {}
        for _ in range(_MAX_MERGES):
            if not pending:
                break
            name = pending.pop(0)
            if name in anchors and (source := anchored_place(text, name, anchors[name])):
                mapping.merged = {**source.fields, **mapping.merged}
                pending = [*_merged_aliases(source), *pending]


def _merged_aliases(mapping: SketchNode) -> list[str]:
    merge = mapping.fields.get("<<")
    sources = [merge, *merge.items] if merge else []
    return [source.text[1:] for source in sources if source.text.startswith("*")]
