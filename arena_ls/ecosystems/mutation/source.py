"""A source file as a syntax tree, less the parts that do not make its behaviour."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena_ls.ecosystems.code.parser import HAS_PARSER
from arena_ls.ecosystems.files import ecosystem_of
from arena_ls.ecosystems.inline_tests import with_tests_of
from arena_ls.ecosystems.mutation.grammar import MutationGrammar
from arena_ls.ecosystems.tools import Tools

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_BLOCKS = ("block", "statement_block", "compound_statement", "statement_list", "else_clause")


def parsed(path: str, text: str) -> Source | None:
    """None for a language that cannot be mutated."""
    ecosystem = ecosystem_of(path)
    tools = ecosystem.tools() if ecosystem else Tools()
    language = tools.grammar and tools.grammar.languages.get(posixpath.splitext(path)[1])
    if HAS_PARSER and language and tools.mutation and path.endswith(tools.mutation.only_suffix):
        return Source(tools.mutation, language, text)
    return None


def same_behaviour(path: str, first: bytes, second: bytes) -> bool:
    """Whether two versions differ only in layout, comments, logging, types or inline tests."""
    versions = (first, with_tests_of(path, second, first))
    one, other = (parsed(path, each.decode(errors="replace")) for each in versions)
    return bool(one and other and one.errors == other.errors and one.tokens() == other.tokens())


def span(node: SgNode) -> tuple[int, int]:
    """In code points."""
    where = node.range()
    return where.start.index, where.end.index


def parts(node: SgNode) -> list[SgNode]:
    """Its children, less punctuation and comments."""
    return [each for each in node.children() if each.is_named() and not _is_comment(each)]


class Source:
    def __init__(self, grammar: MutationGrammar, language: str, text: str) -> None:
        from ast_grep_py import SgRoot

        self.grammar = grammar
        self.language = language
        self.text = text
        self.root = SgRoot(text, language).root()

    @property
    def errors(self) -> int:
        """Valid code can have some, where macros or new syntax defeat the grammar."""
        return len(self.root.find_all(kind="ERROR"))

    def tokens(self) -> list[str]:
        found = []
        waiting: list[SgNode | None] = [self.root]
        while waiting:
            node = waiting.pop()
            if node is None:
                found.append("")
            elif self.is_inert(node):
                continue
            elif node.is_leaf() or node.kind() in self.grammar.strings:
                found.append(node.text())
            else:
                # None marks the end of a block, which indentation alone may show.
                waiting += [None] * (node.kind() in _BLOCKS) + node.children()[::-1]
        return found

    def is_inert(self, node: SgNode) -> bool:
        grammar, kind = self.grammar, node.kind()
        if _is_comment(node) or kind in grammar.annotations:
            return True
        if not node.is_named():
            after = node.next() if kind in (":", "->") else None
            return after is not None and after.kind() in grammar.annotations
        if kind in grammar.branches and (body := node.field("consequence")):
            return not node.field("alternative") and self._only_logs(body)
        if kind in grammar.effects and grammar.docstrings and self._is_docstring(node):
            return True
        return self._logs(node)

    def _logs(self, node: SgNode) -> bool:
        is_code = node.kind() in (*self.grammar.effects, *self.grammar.calls, "macro_invocation")
        return is_code and bool(re.match(self.grammar.logging, node.text()))

    def _only_logs(self, node: SgNode) -> bool:
        if node.kind() not in _BLOCKS:
            return self._logs(node)
        return bool(inner := parts(node)) and all(map(self._only_logs, inner))

    def _is_docstring(self, node: SgNode) -> bool:
        return all(each.kind() in self.grammar.strings for each in parts(node))

    def mutable_nodes(self, lines: frozenset[int]) -> Iterator[SgNode]:
        """The nodes that touch these lines, which count from 0, each before its children."""
        grammar, waiting = self.grammar, self.root.children()[::-1]
        while waiting:
            node = waiting.pop()
            where = node.range()
            if lines.isdisjoint(range(where.start.line, where.end.line + 1)):
                continue
            if self.is_inert(node) or node.kind() in grammar.unmutated:
                continue
            if node.is_named() and not re.match(grammar.unmutated_text, node.text()):
                yield node
                if node.kind() not in (*grammar.strings, *grammar.regexes):
                    waiting += node.children()[::-1]


def _is_comment(node: SgNode) -> bool:
    return node.kind().endswith("comment")
