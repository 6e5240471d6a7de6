"""Strict JSON to nodes. A syntax error in one judge leaves the others readable."""

import json
import re
from collections.abc import Callable
from typing import NoReturn

from arena_ls.pack.findings import Finding, Fix, Span, replacement, shown
from arena_ls.pack.syntax import limits
from arena_ls.pack.syntax.errors import DUPLICATE_KEY, SYNTAX
from arena_ls.pack.syntax.limits import LimitError
from arena_ls.pack.syntax.nodes import Node, Parsed
from arena_ls.pack.syntax.pieces import JUDGE_KEYS, Pieces
from arena_ls.pack.syntax.scalars import typed

_GAP = re.compile(r"[ \t\r\n]*((?://[^\r\n]*[ \t\r\n]*|/\*(?s:.*?)\*/[ \t\r\n]*)+)?")
_STRING = re.compile(r'"[^"\\\r\n]*(?:\\[^\r\n][^"\\\r\n]*)*"')
_LITERAL = re.compile(r"(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null)\b", re.A)
_WORD = re.compile(r"[\w.+-]{1,80}|.?", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()


def read_json(text: str, pieces: Pieces) -> Node | None:
    parser = _JsonParser(text, 0, pieces)
    parser.at = int(text.startswith("\ufeff"))
    parsed = parser.parse() if text[parser.at :].strip() else Parsed()
    pieces.findings += parsed.findings
    return parsed.node


def _parse_judge(text: str, base: int, _anchors: object) -> Parsed:
    return _JsonParser(text, base, None).parse()


class _JsonSyntaxError(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class _JsonParser:
    def __init__(self, text: str, base: int, pieces: Pieces | None) -> None:
        self.text = text
        self.base = base
        self.pieces = pieces
        self.at = 0
        self.size = 0
        self.parsed = Parsed()

    def parse(self) -> Parsed:
        found: list[Node] = []
        try:
            self._value(found.append, depth=0)
            if self._peek():
                self._unexpected("the end of the file")
        except _JsonSyntaxError as mistake:
            self.parsed.findings.append(mistake.finding)
            self.parsed.broken = True
            found = found or [Node("scalar", self.base, self.base, None)]
            found[0].broken, found[0].end = True, self.base + len(self.text)
        self.parsed.node = found[0]
        return self.parsed

    def _value(self, keep: Callable[[Node], None], depth: int, *, judges: bool = False) -> None:
        opener = self._peek()
        start = self.base + self.at
        self.size += 1
        if self.size > limits.MAX_VALUES:
            raise LimitError(limits.TOO_MANY_VALUES, start)
        if opener not in ("{", "["):
            keep(self._scalar())
            return
        if depth >= limits.MAX_DEPTH:
            raise LimitError(limits.TOO_DEEP, start)
        node = Node("map", start, start, {}) if opener == "{" else Node("list", start, start, [])
        node.style, node.broken = "flow", True
        self.at += 1
        try:
            self._members(node, depth + 1, judges=judges)
            node.broken = False
        finally:
            node.end = self.base + self.at
            keep(node)

    def _members(self, node: Node, depth: int, *, judges: bool) -> None:
        closer = "}" if node.kind == "map" else "]"
        more = self._peek() != closer
        while more:
            if node.kind == "map":
                self._member(node, depth)
            elif not (judges and self._judge(node)):
                self._value(node.append, depth)
            elif node.items[-1].broken and self._peek() == "{":
                # Where a broken judge ends is a guess, so its own error is the only one.
                continue
            more = self._separator(closer)
        self.at += 1

    def _member(self, node: Node, depth: int) -> None:
        if self._peek() != '"':
            self._unexpected("a key in double quotes")
        key = self._scalar()
        self.size += 1
        if self._peek() != ":":
            self._unexpected("`:`")
        self.at += 1
        if key.text in node.entries:
            message = f"{shown(key.text)} is already set in this object, and that value is lost."
            self.parsed.findings.append(DUPLICATE_KEY.at(key, message)._replace(severity="warning"))
        judges = depth == 1 and key.text in JUDGE_KEYS
        self._value(lambda value: node.put(key, value), depth, judges=judges)

    def _separator(self, closer: str) -> bool:
        """Whether another member follows. A stray or missing comma need not end the reading."""
        end = self.base + self.at
        following = self._peek()
        if following == ",":
            comma = Span(self.base + self.at, self.base + self.at + 1)
            self.at += 1
            if self._peek() != closer:
                return True
            fix = replacement("Remove the comma", comma, "")
            self._note(comma, f"JSON allows no `,` before `{closer}`.", fix)
        elif following == '"' or (following == "{" and closer == "]"):
            if "\n" not in self.text[end - self.base : self.at]:
                self._unexpected(f"`,` or `{closer}`")
            fix = replacement("Add the comma", Span(end, end), ",")
            self._note(Span(end - 1, end), "A `,` is missing after this value.", fix)
            return True
        elif following != closer:
            self._unexpected(f"`,` or `{closer}`")
        return False

    def _judge(self, judges: Node) -> bool:
        """Reads the next judge as a piece of its own, if its end can be found."""
        if not self.pieces or self._peek() != "{":
            return False
        if len(judges.items) >= limits.MAX_PIECES:
            raise LimitError(limits.TOO_MANY_PIECES, self.at)
        end = self._judge_end()
        if end is None:
            return False
        parsed = self.pieces.parse(_parse_judge, self.text[self.at : end], self.at)
        assert parsed.node
        judges.append(parsed.node)
        self.at = end
        return True

    def _judge_end(self) -> int | None:
        try:
            return _DECODER.raw_decode(self.text, self.at)[1]
        except (ValueError, RecursionError):
            pass
        # A broken judge ends where its layout says: at the next line that is not indented further.
        indent = self.text[self.text.rfind("\n", 0, self.at) + 1 : self.at]
        if not indent.isspace():
            return None
        outdented = re.compile(rf"\n[ \t]{{0,{len(indent)}}}(\S)").search(self.text, self.at)
        if not outdented:
            return None
        if outdented[1] == "}":
            return outdented.end()
        return self.at + len(self.text[self.at : outdented.start()].rstrip().removesuffix(","))

    def _scalar(self) -> Node:
        start = self.base + self.at
        if token := _STRING.match(self.text, self.at):
            text, style = self._string(token), '"'
        elif token := _LITERAL.match(self.text, self.at):
            text, style = token[0], ""
        elif self._peek() == '"':
            self._fail(Span(start, start + 1), 'This `"` is not closed on its line.')
        else:
            self._unexpected("a value")
        self.at = token.end()
        value = text if style else typed(text)
        return Node("scalar", start, self.base + self.at, value, text, token[0], style)

    def _string(self, token: re.Match[str]) -> str:
        start = self.base + token.start()
        try:
            text: str = json.loads(token[0])
        except json.JSONDecodeError as error:
            at = error.pos
            if "escape" not in error.msg:
                escape = json.dumps(token[0][at])[1:-1]
                where = Span(start + at, start + at + 1)
                message = f"In JSON text, this character must be written `{escape}`."
                self._fail(where, message, replacement(f"Change to {escape}", where, escape))
            at = token[0].rfind("\\", 0, at + 1)
            fix = replacement("Double the backslash", Span(start + at, start + at), "\\")
            message = f"{shown(token[0][at : at + 2])} is not an escape in JSON."
            self._fail(Span(start + at, start + at + 2), f"{message} Double the backslash.", fix)
        if _SURROGATE.search(text):
            self._fail(Span(start, self.base + token.end()), "This text holds half a character.")
        return text

    def _peek(self) -> str:
        """Moves to the next token, and gives its first character."""
        gap = _GAP.match(self.text, self.at)
        assert gap
        if gap[1]:
            where = Span(self.base + gap.start(1), self.base + gap.start(1) + 2)
            self._note(
                where, "JSON has no comments. Use a key that starts with `x-`, or YAML.", None
            )
        self.at = gap.end()
        return self.text[self.at : self.at + 1]

    def _unexpected(self, expected: str) -> NoReturn:
        word = _WORD.match(self.text, self.at)
        found = word[0] if word else ""
        where = Span(self.base + self.at, self.base + self.at + len(found))
        if not found:
            end = self.base + len(self.text.rstrip())
            self._fail(Span(end - 1, end), f"Expected {expected} after this.")
        if found in ("'", "\u201c", "\u201d", "\u2018", "\u2019", "\u201e"):
            self._fail(where, f'JSON needs straight double quotes (`"`), not {shown(found)}.')
        self._fail(where, f"Expected {expected}, not {shown(found)}.")

    def _note(self, where: Span, message: str, fix: Fix | None) -> None:
        self.parsed.findings.append(SYNTAX.at(where, message, fix))

    def _fail(self, where: Span, message: str, fix: Fix | None = None) -> NoReturn:
        raise _JsonSyntaxError(SYNTAX.at(where, message, fix))
