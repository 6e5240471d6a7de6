"""The one place where offsets in code points meet the protocol's lines and columns.

pygls splits lines as Python does, on U+2028 and form feeds too. The protocol does not.
"""

import re
from bisect import bisect_left, bisect_right

from lsprotocol import types

_LINE_END = re.compile(r"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """A text, addressed in the position encoding that was agreed with the client."""

    def __init__(self, text: str, encoding: str, starts: list[int] | None = None) -> None:
        self.text = text
        self.encoding = encoding
        self._starts = starts or [0, *(end.end() for end in _LINE_END.finditer(text))]

    def position(self, offset: int) -> types.Position:
        offset = max(0, min(offset, len(self.text)))
        line = bisect_right(self._starts, offset) - 1
        before = self.text[self._starts[line] : offset].rstrip("\r")
        return types.Position(line=line, character=self._width(before))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(start=self.position(start), end=self.position(end))

    def offset(self, position: types.Position) -> int:
        """A column past the line's end means that end; one inside a character, its start."""
        if position.line >= len(self._starts):
            return len(self.text)
        start, end = self.line_span(position.line)
        before = self.text[start : min(end, start + position.character)]
        if before.isascii():
            return start + len(before)
        width = 0
        for index, character in enumerate(before):
            width += self._width(character)
            if width > position.character:
                return start + index
        return start + len(before)

    def line_span(self, line: int) -> tuple[int, int]:
        """The offsets of a line, counted from 0, without its ending. Past the end: the last."""
        if line + 1 >= len(self._starts):
            return self._starts[-1], len(self.text)
        start, end = self._starts[line : line + 2]
        return start, end - (2 if self.text.endswith("\r\n", start, end) else 1)

    def replaced(self, start: int, end: int, new: str) -> "Positions":
        """The text after an edit. Only the edited part is searched for line ends again."""
        text = self.text[:start] + new + self.text[end:]
        growth = len(new) - (end - start)
        # The edit may join or part a CR and an LF at either side, so look one further each way.
        found = _LINE_END.finditer(text, max(start - 1, 0), end + growth + 1)
        starts = self._starts[: bisect_left(self._starts, start)] or [0]
        starts += (match.end() for match in found if match.end() <= end + growth)
        starts += [old + growth for old in self._starts[bisect_right(self._starts, end) :]]
        return Positions(text, self.encoding, starts)

    def _width(self, text: str) -> int:
        if text.isascii():
            return len(text)
        codec, unit = _CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // unit
