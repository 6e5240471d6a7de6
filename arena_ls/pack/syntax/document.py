"""A YAML or JSON text as a tree of nodes, however broken the text is."""

from collections.abc import Iterable
from functools import cached_property

from arena_ls.pack.findings import Finding, Span, in_order
from arena_ls.pack.syntax import limits
from arena_ls.pack.syntax.errors import without_fences
from arena_ls.pack.syntax.json_parser import read_json
from arena_ls.pack.syntax.limits import LimitError
from arena_ls.pack.syntax.lookalikes import with_plain_spaces
from arena_ls.pack.syntax.nodes import Alias, Node
from arena_ls.pack.syntax.pieces import JUDGE_KEYS, Pieces
from arena_ls.pack.syntax.yaml_layout import read_yaml


class SyntaxTree:
    """Pass the version before as `previous`, and only what changed is parsed again."""

    def __init__(self, text: str, name: str, previous: "SyntaxTree | None" = None) -> None:
        self.text = text
        self.is_json = name.lower().endswith(".json")
        same_syntax = previous and previous.is_json == self.is_json
        self._pieces: Pieces = Pieces(previous._pieces if previous and same_syntax else None)
        self.place = self._pieces.place
        self.unplaced_root = self._read()
        """Offsets are addresses (see `pieces`). The nodes survive edits, so can be cache keys."""
        self._pieces.finish()
        self.unplaced_findings = self._pieces.findings

    @cached_property
    def root(self) -> Node | None:
        return self.unplaced_root.placed(self.place) if self.unplaced_root else None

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
