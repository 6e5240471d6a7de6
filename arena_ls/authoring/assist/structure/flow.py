"""Sketches JSON, and YAML's flow style, carrying on past unclosed quotes and brackets."""

import re
from functools import reduce

from arena_ls.authoring.assist.structure.sketch import MAX_DEPTH, QUOTED, SketchNode, Token, unquote

_PLAIN = r"(?=\S)(?:[^\s,:\[\]{}]|:(?=[^\s,\[\]{}])| +(?=[^\s#,:\[\]{}]))+"
_TOKEN = re.compile(
    r"#.*|(?P<property>[&!][^\s,\[\]{}]+(?=\s+[^\s,\]}]))|(?P<mark>[\[\]{},:])"
    rf"""|(?P<word>{QUOTED}|["'].*|{_PLAIN})(?P<colon>[ \t]*:)?"""
)
# A run of whole JSON objects, each at most four deep. One match skips a thousand judges.
_BETWEEN = r"""[^{}"'&#]*"""
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_OBJECT = reduce(
    lambda inner, _: rf"\{{{_BETWEEN}(?:(?:{_STRING}|{inner}){_BETWEEN})*\}}", range(4), "(?!)"
)
_OBJECTS = re.compile(rf"(?:{_OBJECT}[\s,]*)+")


def sketch_flow(text: str, start: int, end: int, outer: SketchNode, focus: int) -> list[Token]:
    """Fills `outer` from the bracket at `start`. Whole list items far from `focus` are skipped."""
    words: list[Token] = []
    open_places: list[SketchNode] = []
    awaiting: SketchNode | None = outer
    anchor = ""
    position = start
    while len(open_places) < MAX_DEPTH and (token := _TOKEN.search(text, position, end)):
        position = token.end()
        mark = token["mark"]
        if token["property"]:
            anchor = token["property"][1:] if token["property"][0] == "&" else anchor
        elif mark in ("[", "{"):
            if awaiting is None and not open_places:
                awaiting = outer
            elif awaiting is None:
                _close_up_to(open_places, "[")
                limit = focus if token.start() < focus else end
                if skipped := _OBJECTS.match(text, token.start(), limit):
                    position = skipped.end()
                    continue
                awaiting = open_places[-1].add_item(token.start())
            awaiting.bracket, awaiting.start = mark, token.start()
            awaiting.anchor, anchor = awaiting.anchor or anchor, ""
            open_places.append(awaiting)
            awaiting = None
        elif mark in ("]", "}"):
            _close_up_to(open_places, "[" if mark == "]" else "{")
            del open_places[-1:]
            awaiting = None
            if not open_places:
                break
        elif mark == ",":
            awaiting = None
        elif token["word"] and not open_places:
            words.append(Token("value", *token.span("word"), outer))
        elif token["word"]:
            words.append(_word(token, open_places, awaiting))
            awaiting = words[-1].place if words[-1].role == "key" else None
    return words


def _word(
    token: re.Match[str], open_places: list[SketchNode], awaiting: SketchNode | None
) -> Token:
    start, end = token.span("word")
    text = unquote(token["word"])
    if token["colon"]:
        _close_up_to(open_places, "{")
        return Token("key", start, end, open_places[-1].add_field(text, start))
    if awaiting is None and open_places[-1].bracket == "{":
        return Token("bare", start, end, open_places[-1])
    place = awaiting or open_places[-1].add_item(start)
    place.text = text
    return Token("value", start, end, place)


def _close_up_to(open_places: list[SketchNode], bracket: str) -> None:
    """Closes what the author left open, so that the innermost place is of the kind needed."""
    if any(place.bracket == bracket for place in open_places):
        while open_places[-1].bracket != bracket:
            open_places.pop()
