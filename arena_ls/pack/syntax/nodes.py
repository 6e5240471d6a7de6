"""The values of a YAML or JSON document, each with its place in the text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from arena_ls.pack.findings import Finding, Span

OffsetMap = Callable[[int], int]


@dataclass(slots=True, eq=False)
class Node:
    """A map, a list or a scalar. An alias is the anchored node itself, at the anchor's offsets."""

    kind: Literal["map", "list", "scalar"]
    start: int
    end: int
    value: Any
    """The plain data, with merges applied."""
    text: str = ""
    """A scalar before it is given a type: `010`, not 10."""
    source: str = ""
    """A scalar as the file spells it, quotes included."""
    style: str = ""
    """A scalar's `'`, `"`, `|` or `>`; `flow` for a collection in brackets; else empty."""
    column: int = 0
    dash_column: int | None = None
    """For a collection that directly follows a list's `-`, that dash's column."""
    broken: bool = False
    """A syntax error cut this judge or top-level value short."""
    size: int = 1
    depth: int = 0
    """Size and depth are what they would be with every alias written out."""
    comment_before: str = ""
    comment_after: str = ""
    """The comments that touch an unquoted scalar, with the space around them."""
    _entries: "dict[str, Entry] | None" = None
    _items: "list[Node] | None" = None
    _unplaced: "tuple[Node, OffsetMap] | None" = None

    @property
    def entries(self) -> "dict[str, Entry]":
        if self._entries is None:
            if self._unplaced is None:
                self._entries = {}
            else:
                original, place = self._unplaced
                self._entries = {
                    name: Entry(key.placed(place), value.placed(place))
                    for name, (key, value) in original.entries.items()
                }
        return self._entries

    @property
    def items(self) -> "list[Node]":
        if self._items is None:
            if self._unplaced is None:
                self._items = []
            else:
                original, place = self._unplaced
                self._items = [item.placed(place) for item in original.items]
        return self._items

    def get(self, key: str) -> "Node | None":
        entry = self.entries.get(key)
        return entry.value if entry else None

    def __getitem__(self, key: str) -> "Node":
        return self.entries[key].value

    def placed(self, place: OffsetMap) -> "Node":
        """The node at other offsets. Its children follow only when they are asked for."""
        return Node(
            self.kind,
            place(self.start),
            place(self.end),
            self.value,
            self.text,
            self.source,
            self.style,
            self.column,
            self.dash_column,
            self.broken,
            self.size,
            self.depth,
            self.comment_before,
            self.comment_after,
            _unplaced=(self, place),
        )

    def cut_short(self) -> "Node":
        return replace(self, broken=True)

    def put(self, key: "Node", value: "Node") -> None:
        self.entries[key.text] = Entry(key, value)
        self.value[key.text] = value.value
        self.size += key.size + value.size
        self.depth = max(self.depth, value.depth + 1)

    def append(self, item: "Node") -> None:
        self.items.append(item)
        self.value.append(item.value)
        self.size += item.size
        self.depth = max(self.depth, item.depth + 1)

    def scalars(self) -> "Iterator[Node]":
        if self.kind == "scalar":
            yield self
        for child in (*self.items, *(entry.value for entry in self.entries.values())):
            yield from child.scalars()

    def span_of(self, start: int, end: int) -> Span:
        """Where part of a scalar's text is in the file; the whole scalar if that is unclear."""
        part = self.text[start:end]
        if part and self.source.count(part) == self.text.count(part):
            found = -1
            for _ in range(self.text.count(part, 0, start) + 1):
                found = self.source.find(part, found + len(part) if found >= 0 else 0)
            if found >= 0:
                return Span(self.start + found, self.start + found + len(part))
        return Span(self.start, self.end)


class Entry(NamedTuple):
    key: Node
    value: Node


class Anchor(NamedTuple):
    name: str
    start: int
    end: int


class Alias(NamedTuple):
    name: str
    start: int
    end: int
    target: Span
    """The anchor, as in `&name`."""


@dataclass(slots=True, eq=False)
class Parsed:
    """What a stretch of text holds."""

    node: Node | None = None
    findings: list[Finding] = field(default_factory=list)
    anchors: list[tuple[Anchor, Node]] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    broken: bool = False
