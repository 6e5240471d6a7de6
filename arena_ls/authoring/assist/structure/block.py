"""Sketches YAML by its indentation, reading only the top-level keys and the item in focus."""

import re

from arena_ls.authoring.assist.structure.flow import sketch_flow
from arena_ls.authoring.assist.structure.sketch import (
    MAX_DEPTH,
    QUOTED,
    SketchNode,
    Token,
    is_unclosed,
    line_end,
    line_start,
    unquote,
)

_CONTENT = re.compile(r"^(?!---|\.\.\.|%)([ \t]*)[^\s#]", re.MULTILINE)
_SPACES = re.compile(r"[ \t]*")
_DASH = re.compile(r"-(?:[ \t]+|$)", re.MULTILINE)
_PROPERTIES = re.compile(r"(?:(?:&(\S+)|!![a-z]+)(?:[ \t]+|$))*", re.MULTILINE)
_PLAIN_KEY = r"""[^\s"'\[{#](?:[^\s:]|:(?=\S)|[ \t]+(?=[^\s#:]))*"""
_KEY = re.compile(rf"({QUOTED}|{_PLAIN_KEY})[ \t]*:(?:[ \t]+|$)", re.MULTILINE)
_SCALAR = re.compile(rf"""{QUOTED}|["'].*|[^\s#](?:\S|[ \t]+(?=[^\s#]))*""")
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]*")
_LONG_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!')""", re.DOTALL)


def sketch_yaml(text: str, focus: int) -> tuple[SketchNode, list[Token]]:
    """The root, and the words around `focus`."""
    root = SketchNode()
    first = _CONTENT.search(text)
    if first is None:
        return root, []
    margin = first[1]
    if text[first.end() - 1] == "{":
        return root, sketch_flow(text, first.end() - 1, len(text), root, focus)
    root.column = len(margin)
    top_level = re.compile(rf"\n {{0,{len(margin)}}}[^\s#\-\[\]{{}}]")
    starts = [first.start(), *(m.start() + 1 for m in top_level.finditer(text, first.start()))]
    words: list[Token] = []
    for start, end in zip(starts, [*starts[1:], len(text) + 1], strict=True):
        reader = _BlockReader(text, root, focus)
        header_end = line_end(text, start)
        if start <= focus < end:
            item = _item_around(text, header_end, end - 1, focus)
            for span in [(start, header_end), item] if item else [(start, end - 1)]:
                reader.read(*span)
            words = reader.words
        elif header := _KEY.match(text, _skip_spaces(text, start), header_end):
            value = _SCALAR.match(text, header.end(), header_end)
            root.add_field(unquote(header[1]), start).text = unquote(value[0]) if value else ""
    return root, words


def _item_around(text: str, start: int, end: int, focus: int) -> tuple[int, int] | None:
    """The list item around `focus`, found by its dash's indentation so as to skip the others."""
    first = _CONTENT.search(text, start, end)
    if first is None or not (dash := _DASH.match(text, first.end() - 1)):
        return None
    if not (_KEY.match(text, dash.end()) or text.startswith(("{", "&"), dash.end())):
        return None
    opening = f"\n{first[1]}- "
    item_start = text.rfind(opening, start, line_end(text, focus))
    item_end = text.find(opening, focus, end)
    return None if item_start < 0 else (item_start + 1, end if item_end < 0 else item_end)


def _skip_spaces(text: str, position: int) -> int:
    spaces = _SPACES.match(text, position)
    return spaces.end() if spaces else position


def _only_dashes_stand_at(place: SketchNode, column: int) -> bool:
    """False for a list that is not indented, whose column holds its parent's keys too."""
    return bool(place.items and place.parent and place.column == column != place.parent.column)


class _BlockReader:
    """Reads lines into a tree. A badly indented line joins the nearest place that can hold it."""

    def __init__(self, text: str, root: SketchNode, focus: int) -> None:
        self.text = text
        self.focus = focus
        self.words: list[Token] = []
        self.open = [root]
        self.awaiting: SketchNode | None = None
        """The place of a key or a dash that has no value yet."""

    def read(self, position: int, end: int) -> None:
        while len(self.open) < MAX_DEPTH and (line := _CONTENT.search(self.text, position, end)):
            position = self._read_line(line.start(), line.end() - 1, end)

    def _read_line(self, start: int, position: int, limit: int) -> int:
        """Returns where reading goes on, which is further down if the line opens a long value."""
        text = self.text
        while len(self.open) < MAX_DEPTH and (dash := _DASH.match(text, position)):
            self.awaiting = self._list_at(position - start).add_item(position)
            position = dash.end()
        position = self._skip_properties(position)
        if key := _KEY.match(text, position):
            place = self._mapping_at(position - start).add_field(unquote(key[1]), position)
            self.words.append(Token("key", *key.span(1), place))
            self.awaiting = place
            position = self._skip_properties(key.end())
        scalar = _SCALAR.match(text, position)
        if scalar is None:
            return line_end(text, position)

        if scalar[0][0] in "[{" or _BLOCK_SCALAR.fullmatch(scalar[0]):
            end = self._end_of_value(position, limit)
            if self.awaiting and scalar[0][0] in "[{":
                self.words += sketch_flow(text, position, end, self.awaiting, self.focus)
            self.awaiting = None
            return end
        if is_unclosed(scalar[0]) and (closed := self._end_of_long_quote(position, limit)):
            self.awaiting = None
            return closed

        place = self.awaiting if key and self.awaiting else self._bare_at(position - start)
        if not place.fields and not place.items:
            place.text = unquote(scalar[0])
        self.words.append(Token("value" if key else "bare", *scalar.span(), place))
        self.awaiting = None
        # Deeper lines under a top-level scalar continue it; elsewhere they are misindented keys.
        if key and len(self.open) == 1:
            return self._end_of_value(position, limit)
        return line_end(text, position)

    def _skip_properties(self, position: int) -> int:
        properties = _PROPERTIES.match(self.text, position)
        if properties and properties[1] and self.awaiting:
            self.awaiting.anchor = properties[1]
        return properties.end() if properties else position

    def _end_of_value(self, position: int, limit: int) -> int:
        """A value ends before the next line that is no deeper than its key or dash."""
        column = self.open[-1].column or 0
        shallow = re.compile(rf"\n {{0,{column}}}[^\s#\]}}]").search(self.text, position, limit)
        return shallow.start() if shallow else max(limit, line_end(self.text, position))

    def _end_of_long_quote(self, position: int, limit: int) -> int | None:
        quoted = _LONG_QUOTED.match(self.text, position, self._end_of_value(position, limit))
        if quoted is None or line_start(self.text, quoted.end()) <= position:
            return None
        return line_end(self.text, quoted.end())

    def _list_at(self, column: int) -> SketchNode:
        # A list may stand in the same column as its key, but not as the dash that holds it.
        same_column = self.awaiting is not None and self.awaiting.key is not None
        if opened := self._open_awaited(column + same_column, column):
            return opened
        lists = [place for place in self.open if place.items] or self.open[-1:]
        return self._return_to(min(lists, key=lambda place: abs((place.column or 0) - column)))

    def _mapping_at(self, column: int) -> SketchNode:
        if opened := self._open_awaited(column, column):
            return opened
        # Anything to the right of where a mapping's own key or dash stands is inside it.
        for place in reversed(self.open[1:]):
            holder = place.parent or place
            is_inside = column > (holder.column or 0) or _only_dashes_stand_at(holder, column)
            if is_inside and not place.items:
                return self._return_to(place)
        return self._return_to(self.open[0])

    def _bare_at(self, column: int) -> SketchNode:
        """A word under a list's dashes is the start of a new item, its dash not yet typed."""
        if opened := self._open_awaited(column, column):
            return opened
        lists = (place for place in self.open if _only_dashes_stand_at(place, column))
        return next(lists, None) or self._mapping_at(column)

    def _open_awaited(self, depth: int, column: int) -> SketchNode | None:
        awaited, self.awaiting = self.awaiting, None
        if awaited is None or depth <= (self.open[-1].column or 0):
            return None
        awaited.column = column
        self.open.append(awaited)
        return awaited

    def _return_to(self, place: SketchNode) -> SketchNode:
        del self.open[self.open.index(place) + 1 :]
        return place
