"""Writing to a terminal so that what a pack or an agent wrote stays text."""

import re
import textwrap
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from arena_ls.text.ci_commands import command_breaks
from arena_ls.text.phrases import counted

Piece = str | tuple[str, str]
"""Text, or text and its style."""

QUIET = "dim"
_WIDEST = 100
_NARROWEST_NAME = 20
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_MARKS = {
    "passed": ("✓", "+", "green"),
    "partial": ("✓", "+", "yellow"),
    "mixed": ("~", "~", "yellow"),
    "critical-failed": ("✗", "x", "red"),
    "failed": ("✗", "x", "red"),
    "warning": ("✗", "x", "yellow"),
    "error": ("?", "?", "yellow"),
    "unscored": ("?", "?", "yellow"),
    "skipped": ("-", "-", QUIET),
    "cancelled": ("-", "-", QUIET),
    "caveat": ("!", "!", "yellow"),
    "note": ("·", "-", QUIET),
    "quote": ("│", "|", QUIET),
}


def make_console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: str) -> str:
    """One line in which control characters are spelled out, and so do nothing."""
    text = _COLOUR_CODE.sub("", text).expandtabs(4)
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else " " if char.isspace() else ascii(char)[1:-1]
        for char in text
    )


def styled(*pieces: Piece) -> Text:
    text = Text()
    for piece in pieces:
        words, style = (piece, "") if isinstance(piece, str) else piece
        text.append(plain(words), style)
    return text


class Screen:
    """Indented, wrapped lines on a console. Nothing given to it is read as markup."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self.width = max(40, min(console.width, _WIDEST))

    def mark(self, name: str) -> tuple[str, str]:
        symbol, in_ascii, style = _MARKS[name]
        return (in_ascii if self.console.options.ascii_only else symbol), style

    def gap(self) -> None:
        self.console.print()

    def heading(self, title: str, aside: str = "") -> None:
        self.gap()
        self.say((title, "bold"), (f"  {aside}", QUIET), indent=0)

    def say(self, *pieces: Piece, indent: int = 2, mark: str | None = None) -> None:
        """A wrapped paragraph, indented past its mark."""
        lead = styled(" " * indent, *((self.mark(mark), " ") if mark else ()))
        for line in styled(*pieces).wrap(self.console, self.width - len(lead), overflow="fold"):
            self._write(lead + line)
            lead = Text(" " * len(lead))

    def unbroken(self, *pieces: Piece, indent: int = 2) -> None:
        """A line that stays whole, so that it can be clicked or copied."""
        self._write(styled(" " * indent, *pieces))

    def quote(self, text: str, *, indent: int, most: int | None, keep_end: bool = False) -> None:
        """Quotes a program's output. With `most`, only that many lines, each cut to fit."""
        lines = textwrap.dedent(text).strip("\r\n").splitlines()
        left_out = len(lines) - most if most is not None and len(lines) > most + 1 else 0
        if left_out and keep_end:
            lines = [f"... {counted(left_out, 'earlier line')}", *lines[left_out:]]
        elif left_out:
            lines = [*lines[:most], f"... {counted(left_out, 'more line')}"]
        for line in lines:
            shown = styled(" " * indent, self.mark("quote"), " ", (line, QUIET))
            self._write(shown if most is None else self.cut(shown, 2 * self.width))

    def cut(self, text: Text, width: int) -> Text:
        if text.cell_len > width:
            text.truncate(width - 3, overflow="crop")
            text.append("...", QUIET)
        return text

    def table(
        self,
        rows: Sequence[Sequence[Piece]],
        align: str,
        *,
        indent: int = 2,
        asides: Sequence[str] = (),
    ) -> None:
        """`align` has `<` or `>` for each column. Nothing is cut: a long name gets its own line.

        The rows' asides follow them if all fit, and otherwise each goes below its row.
        """
        cells = [[styled(cell) for cell in row] for row in rows]
        widths = [max(cell_len(row[n].plain) for row in cells) for n in range(len(align))]
        widest = widths.index(max(widths))
        excess = indent + sum(width + 2 for width in widths if width) - 2 - self.console.width
        parts = [[row] for row in cells]
        if excess > 0 and align[widest] == "<" and widest < len(align) - 1:
            room = max(_NARROWEST_NAME, widths[widest] - excess)
            parts = [_split(row, widest, room) for row in cells]
            fitting = (row[widest].cell_len for row in cells if row[widest].cell_len <= room)
            widths[widest] = max([1, *fitting])
        is_beside = all(cell_len(aside) + 2 <= -excess for aside in asides)
        for lines, aside in zip(parts, asides or [""] * len(parts), strict=True):
            for row in lines:
                line = Text(" " * indent) + _aligned(row, align, widths)
                self._write(line + styled((f"  {aside}", QUIET)) if is_beside else line)
            if aside and not is_beside:
                self.say((aside, QUIET), indent=indent + 5)

    def _write(self, line: Text) -> None:
        line.rstrip()
        # Only now, after wrapping, is it known what starts a line.
        if breaks := command_breaks(line.plain):
            line = Text("\\").join(line.divide(breaks))
        self.console.print(line, soft_wrap=True)


def _aligned(row: Sequence[Text], align: str, widths: Sequence[int]) -> Text:
    for cell, side, width in zip(row, align, widths, strict=True):
        cell.align("left" if side == "<" else "right", max(width, cell.cell_len))
    return Text("  ").join(cell for cell, width in zip(row, widths, strict=True) if width)


def _split(row: list[Text], column: int, room: int) -> list[list[Text]]:
    """The row, or if that cell is too long, a row up to it and a row of the cells after it."""
    if row[column].cell_len <= room:
        return [row]
    return [
        [cell if (n > column) == after else Text() for n, cell in enumerate(row)]
        for after in (False, True)
    ]


def header(*titles: str) -> list[Piece]:
    return [(title, QUIET) for title in titles]
