"""A YAML or JSON text as a tree of nodes, however broken the text is."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from arena_ls.pack.findings import Finding, Span, in_order
from arena_ls.pack.syntax import limits
from arena_ls.pack.syntax.errors import without_fences
from arena_ls.pack.syntax.json_parser import read_json
from arena_ls.pack.syntax.limits import LimitError
from arena_ls.pack.syntax.lookalikes import with_plain_spaces
from arena_ls.pack.syntax.nodes import Alias, Anchor, Node
from arena_ls.pack.syntax.pieces import JUDGE_KEYS, Pieces
from arena_ls.pack.syntax.yaml_layout import read_yaml


class Location(NamedTuple):
    """What is under an offset."""

    path: tuple[str | int, ...]
    node: Node
    """The value at `path`, also when the offset is on its key."""
    on_key: bool
    parents: tuple[Node, ...]
    """From the root down."""


class SyntaxTree:
    """Pass the version before as `previous`, and only what changed is parsed again."""

    def __init__(self, text: str, name: str, previous: "SyntaxTree | None" = None) -> None:
        self.text = text
        self.is_json = name.lower().endswith(".json")
        same_syntax = previous and previous.is_json == self.is_json
        self._pieces: Pieces = Pieces(previous._pieces if previous and same_syntax else None)
        self.place = self._pieces.place
        self.unplaced_root = self._read()
        """The tree at addresses (see `pieces`). Its nodes outlive edits, so they key caches."""
        self._pieces.finish()
        self.unplaced_findings = self._pieces.findings

    @cached_property
    def root(self) -> Node | None:
        return self.unplaced_root.placed(self.place) if self.unplaced_root else None

    @cached_property
    def anchors(self) -> list[Anchor]:
        place = self.place
        return [Anchor(name, place(a), place(b)) for name, a, b in self._pieces.anchors]

    @cached_property
    def aliases(self) -> list[Alias]:
        place = self.place
        return [
            Alias(name, place(start), place(end), Span(place(target.start), place(target.end)))
            for name, start, end, target in self._pieces.aliases
        ]

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
        """Findings about unplaced nodes, at their offsets in this text."""
        first_line_end = self.text.find("\n")
        newline = "\r\n" if self.text[first_line_end - 1 : first_line_end] == "\r" else "\n"
        return in_order(finding.placed(self.place, newline) for finding in findings)

    def path_at(self, offset: int) -> Location | None:
        """The innermost key or value that holds or touches the offset."""
        node, place = self.unplaced_root, self.place
        if node is None:
            return None
        path: list[str | int] = []
        parents: list[Node] = []
        on_key = False
        while not on_key and (step := self._step(node, offset)):
            parents.append(node.placed(place))
            name, node, on_key = step
            path.append(name)
        return Location(tuple(path), node.placed(place), on_key, tuple(parents))

    def _step(self, node: Node, offset: int) -> tuple[str | int, Node, bool] | None:
        place = self.place
        for name, (key, value) in node.entries.items():
            if place(key.start) <= offset <= place(key.end):
                return name, value, True
            if place(value.start) <= offset <= place(value.end):
                return name, value, False
        for index, item in enumerate(node.items):
            if offset <= place(item.end) and place(item.start) <= offset:
                return index, item, False
        return None

    def _read(self) -> Node | None:
        try:
            if len(self.text) > limits.MAX_CHARACTERS:
                raise LimitError(limits.TOO_LONG, 0)
            text, fenced = without_fences(self.text)
            text, spaced = with_plain_spaces(text, is_json=self.is_json)
            self._pieces.findings += filter(None, (fenced, spaced))
            root = (read_json if self.is_json else read_yaml)(text, self._pieces)
            for key, value in root.entries.values() if root else ():
                if key.text in JUDGE_KEYS and len(value.items) > limits.MAX_PIECES:
                    raise LimitError(limits.TOO_MANY_PIECES, key.start)
            return root
        except LimitError as error:
            where = Span(error.offset, error.offset + 1)
            self._pieces.findings[:] = [limits.TOO_LARGE.at(where, str(error))]
            return None
