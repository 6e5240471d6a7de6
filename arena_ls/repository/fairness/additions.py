"""The names and literals that a change adds to a file, and the part that each plays."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from arena_ls.ecosystems.code.grammar import Grammar
from arena_ls.ecosystems.code.tokens import SourceToken, grammar_of, tokens_on
from arena_ls.repository.patches.revisions import Revision

Role = Literal["declaration", "parameter", "variable", "key", "member", "plain", "literal"]

_LOOK_BACK = 4000
_REMARK_LOOK_BACK = 200


@dataclass(frozen=True, eq=False)
class Addition:
    path: str
    code: str
    grammar: Grammar
    token: SourceToken
    is_in_tests: bool

    @cached_property
    def role(self) -> Role:
        grammar, token = self.grammar, self.token
        if token.kind != "name":
            return "literal"
        # `{name: 1}` declares a field where the source makes it, and passes one in a test.
        if self.is_in_tests and re.search(grammar.key, token.place):
            return "key"
        places: dict[Role, str] = {
            "declaration": grammar.declaration,
            "parameter": grammar.parameter,
            "variable": grammar.variable,
            "key": grammar.key,
        }
        for role, pattern in places.items():
            if re.search(pattern, token.place):
                return role
        return "member" if self._follows_a_dot else "plain"

    @property
    def is_assigned(self) -> bool:
        """As in `settings.name = 1`."""
        return self.role == "declaration" and self._follows_a_dot

    @property
    def is_inherited(self) -> bool:
        start = max(self.token.start - _LOOK_BACK, 0)
        return bool(re.search(self.grammar.inherited, self.code[start : self.token.end]))

    @property
    def is_remark(self) -> bool:
        start = max(self.token.start - _REMARK_LOOK_BACK, 0)
        return bool(re.search(self.grammar.remark, self.code[start : self.token.start]))

    @property
    def line(self) -> str:
        start = self.code.rfind("\n", 0, self.token.start) + 1
        end = self.code.find("\n", self.token.end)
        return self.code[start : end if end >= 0 else None]

    @property
    def _follows_a_dot(self) -> bool:
        return self.code.endswith((".", "::", "->"), 0, self.token.start)


def additions(revision: Revision, *, is_in_tests: bool) -> list[Addition]:
    """With `is_in_tests`, all that is new is test code. Otherwise only inline tests are."""
    grammar = grammar_of(revision.path)
    if grammar is None:
        return []
    return [
        Addition(revision.path, revision.after, grammar, token, is_in_tests or token.is_inline_test)
        for token in tokens_on(revision.path, revision.after, revision.new_lines())
        if token.kind != "comment"
    ]
