"""Sketches TOML: where each table, key and value is written, even in text that does not parse."""

import re

from arena_ls.authoring.assist.structure.sketch import MAX_DEPTH, SketchNode, Token, unquote

_TOKEN = re.compile(
    r"""\#.* | (?P<mark>[\[\]{},=\n])
    | (?P<long>"{3}(?s:[^\\]|\\.)*?"{3,5} | '{3}(?s:.)*?'{3,5})
    | (?P<word>"(?:[^"\\\n]|\\.)*" | '[^'\n]*' | ["'].* | [^\s\[\]{},=\#"']+)""",
    re.VERBOSE,
)
_KEY_PART = re.compile(r"""["'].*|[^.]+""")
_STATEMENT = re.compile(r"""[ \t]*(?:\[+[\w.-]+["'\]]|[\w.-]+[ \t]*=)""")


def sketch_toml(text: str) -> tuple[SketchNode, list[Token]]:
    reader = _Statements(text)
    for token in _TOKEN.finditer(text):
        if len(reader.open) < MAX_DEPTH:
            reader.take(token)
    reader.end_key("table" if reader.in_header else "bare")
    return reader.root, reader.words


class _Statements:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = SketchNode()
        self.words: list[Token] = []
        self.open = [self.root]
        """The current table, then the arrays and inline tables that are open in it."""
        self.awaiting: SketchNode | None = None
        self.in_header = False
        self.key_parts: list[tuple[int, int]] = []

    def take(self, token: re.Match[str]) -> None:
        if token["mark"]:
            self._take_mark(token["mark"], token.start())
        elif token.lastgroup and (self.awaiting or self.open[-1].bracket == "["):
            place = self.awaiting or self.open[-1].add_item(token.start())
            place.text = unquote(token[0])
            self.words.append(Token("value", *token.span(), place))
            self.awaiting = None
        elif token.lastgroup:
            self.key_parts += [part.span() for part in _KEY_PART.finditer(self.text, *token.span())]

    def _take_mark(self, mark: str, position: int) -> None:
        if mark == "=":
            self.awaiting = self.end_key("key")
        elif mark in "[{" and (self.awaiting or self.open[-1].bracket == "["):
            self.open.append(self.awaiting or self.open[-1].add_item(position))
            self.open[-1].bracket = mark
            self.awaiting = None
        elif mark == "[":
            self.in_header, self.open = True, [self.root]
        elif self.in_header:
            self.open = [self.end_key("table") or self.root]
            self.in_header = False
        else:
            self.end_key("bare")
            self.awaiting = None
            if mark in "]}" and len(self.open) > 1:
                self.open.pop()
            elif mark == "\n" and _STATEMENT.match(self.text, position + 1):
                del self.open[1:]

    def end_key(self, role: str) -> SketchNode | None:
        """Follows a dotted key from the current table, and returns the place that it names."""
        parts, self.key_parts = self.key_parts[:MAX_DEPTH], []
        place = self.open[-1]
        for start, end in parts:
            if role == "bare" and end == parts[-1][1]:
                self.words.append(Token("bare", start, end, place))
                break
            name = unquote(self.text[start:end])
            place = place.fields.get(name) or place.add_field(name, start)
            self.words.append(Token("table" if role == "table" else "key", start, end, place))
        return place if parts else None
