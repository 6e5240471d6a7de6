"""Offsets to lines and columns, and back."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

_LINE_END = re.compile(r"\r\n?|\n")


class LineIndex:
    """Lines end at LF, CRLF or CR, as in LSP: U+2028, U+0085 and form feed end none.

    Lines and columns count from 0. A column is in the code units of `utf-8`, `utf-16` or
    `utf-32`; an offset is always in code points.
    """

    def __init__(self, text: str, starts: list[int] | None = None) -> None:
        self.text = text
        if starts:
            self._starts = starts
        elif "\r" in text and text.count("\r") != text.count("\r\n"):
            self._starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
        else:
            # Several times quicker than the regex, and this runs on every keystroke.
            lengths = [len(line) + 1 for line in text.split("\n")[:-1]]
            self._starts = list(accumulate(lengths, initial=0))

    def __len__(self) -> int:
        return len(self._starts)

    def line_of(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def line_start(self, line: int) -> int:
        return self._starts[line] if line < len(self._starts) else len(self.text)

    def line_text(self, line: int) -> str:
        """The line without its ending."""
        return self.text[self.line_start(line) : self.line_start(line + 1)].rstrip("\r\n")

    def position(self, offset: int, encoding: str = "utf-32") -> tuple[int, int]:
        line = self.line_of(offset)
        before = self.text[self._starts[line] : max(offset, 0)].rstrip("\r")
        return line, _width(before, encoding)

    def offset(self, line: int, column: int, encoding: str = "utf-32") -> int:
        """A column past the line's end means its end; one inside a character, its start."""
        start, text = self.line_start(line), self.line_text(line)[:column]
        if encoding == "utf-32" or text.isascii():
            return start + len(text)
        ends = list(accumulate(_width(character, encoding) for character in text))
        return start + bisect_right(ends, column)

    def replaced(self, start: int, end: int, new: str) -> "LineIndex":
        """The text after an edit. Only the edited part is searched for line ends again."""
        text = self.text[:start] + new + self.text[end:]
        growth = len(new) - (end - start)
        # The edit may join or part a CR and an LF at either side, so look one further each way.
        found = _LINE_END.finditer(text, max(start - 1, 0), end + growth + 1)
        starts = self._starts[: bisect_left(self._starts, start)] or [0]
        starts += (match.end() for match in found if match.end() <= end + growth)
        starts += [old + growth for old in self._starts[bisect_right(self._starts, end) :]]
        return LineIndex(text, starts)


def _width(text: str, encoding: str) -> int:
    if encoding == "utf-32" or text.isascii():
        return len(text)
    if encoding == "utf-8":
        return len(text.encode("utf-8", "surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
