"""Incremental parsing: an edit reparses one piece, and a syntax error breaks only its own.

A piece is a judge or a top-level key. Its nodes and findings hold *addresses*: the piece's own
number in the high bits, and an offset within it in the low ones. An address stays true while the
piece moves about the file, so all that is derived from a piece can be kept until its text changes.
`Pieces.place` turns an address into an offset in the current text.
"""

import re
from collections.abc import Callable, Hashable
from itertools import count

from arena_ls.pack.findings import Finding
from arena_ls.pack.syntax import limits
from arena_ls.pack.syntax.limits import LimitError
from arena_ls.pack.syntax.nodes import Alias, Anchor, Node, Parsed

JUDGE_KEYS = ("judges", "successCommands")

Parser = Callable[[str, int, dict[str, tuple[Anchor, Node]]], Parsed]

_BITS = 24
_ALIAS = re.compile(r"\*([\w-]+)")
_numbers = count(1)


class Pieces:
    """The pieces of one version of a document."""

    def __init__(self, previous: "Pieces | None") -> None:
        self.findings: list[Finding] = []
        self.aliases: list[Alias] = []
        self._earlier = previous._known if previous else {}
        self._known: dict[Hashable, tuple[int, Parsed]] = {}
        # Piece 0 is the whole text, so a plain offset is an address too.
        self._starts = {0: 0}
        self._anchored: dict[str, tuple[Anchor, Node]] = {}
        self._size = 0

    def place(self, address: int) -> int:
        return self._starts[address >> _BITS] + (address & (1 << _BITS) - 1)

    def parse(self, parser: Parser, text: str, start: int) -> Parsed:
        """Parses the text at this offset, unless the previous version did."""
        key: Hashable = (parser, text)
        if self._anchored and "*" in text:
            # The names matter too: a misspelt alias is told which anchor was meant.
            used = [self._anchored.get(name) for name in _ALIAS.findall(text)]
            key = (key, *used, len(self._anchored) if all(used) else tuple(self._anchored))
        if key in self._known:
            key = (key, start)
        known = self._earlier.get(key) or self._parse_anew(parser, text, start)
        number, parsed = self._known[key] = known
        self._starts[number] = start
        self._size += parsed.node.size if parsed.node else 0
        if self._size > limits.MAX_VALUES:
            raise LimitError(limits.TOO_MANY_VALUES, start)
        if parsed.findings or parsed.anchors or parsed.aliases:
            self.findings += parsed.findings
            self.aliases += parsed.aliases
            for anchor, node in parsed.anchors:
                self._anchored[anchor.name] = (anchor, node)
        return parsed

    def _parse_anew(self, parser: Parser, text: str, start: int) -> tuple[int, Parsed]:
        number = next(_numbers)
        self._starts[number] = start
        return number, parser(text, number << _BITS, self._anchored)

    def finish(self) -> None:
        """Drops the previous version, so that versions do not pile up in memory."""
        self._earlier = {}
