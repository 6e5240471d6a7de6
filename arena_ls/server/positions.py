"""The one place where offsets in code points meet the protocol's lines and columns.

pygls splits lines as Python does, on U+2028 and form feeds too. The protocol does not.
"""

from lsprotocol import types

from arena_ls.text.lines import LineIndex


class Positions:
    """A text, addressed in the position encoding that was agreed with the client."""

    def __init__(self, text: str | LineIndex, encoding: str) -> None:
        self._lines = LineIndex(text) if isinstance(text, str) else text
        self.text = self._lines.text
        self.encoding = encoding

    def position(self, offset: int) -> types.Position:
        line, character = self._lines.position(offset, self.encoding)
        return types.Position(line=line, character=character)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(start=self.position(start), end=self.position(end))

    def offset(self, position: types.Position) -> int:
        return self._lines.offset(position.line, position.character, self.encoding)

    def line_span(self, line: int) -> tuple[int, int]:
        """The offsets of a line, counted from 0, without its ending. Past the end: the last."""
        line = min(line, len(self._lines) - 1)
        start = self._lines.line_start(line)
        return start, start + len(self._lines.line_text(line))

    def replaced(self, start: int, end: int, new: str) -> "Positions":
        return Positions(self._lines.replaced(start, end, new), self.encoding)
