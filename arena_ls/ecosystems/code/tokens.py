"""The names, literals and comments on chosen lines of a file, each with its place in the tree."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from arena_ls.ecosystems.code.grammar import Grammar
from arena_ls.ecosystems.code.parser import HAS_PARSER
from arena_ls.ecosystems.files import ecosystem_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

TokenKind = Literal["name", "string", "regex", "number", "comment"]

_KINDS = re.compile(
    r"(?P<name>\w*identifier(_pattern)?)|(?P<comment>\w*comment)|(?P<regex>regex)"
    r"|(?P<string>(template_|raw_|interpreted_|interpolated_)?string(_literal)?)"
    r"|(?P<number>integer|float|number|\w*(int|integer|float|number|real|point)_literal)"
)
_FIELDS = ("name", "left", "declarator", "key", "attribute", "property", "alias", "pattern")
_QUOTED = re.compile(r"""[\w$@]*(#*)("{3}|'{3}|["'`])(.*)\2\1""", re.DOTALL)
_ESCAPE = re.compile(r"""\\(\r?\n\s*|[nrt"'`\\])""")
_ESCAPED = {"n": "\n", "r": "\n", "t": "\t"}


class SourceToken(NamedTuple):
    kind: TokenKind
    text: str
    """A string or a regex is without its quotes, and a string's common escapes are undone."""
    start: int
    end: int
    line: int
    """Counted from 0."""
    place: str
    """See `Grammar`."""
    test: str
    """The name of the test that it is in, where the language tells."""
    is_inline_test: bool
    node: "SgNode"


def grammar_of(path: str) -> Grammar | None:
    ecosystem = ecosystem_of(path)
    grammar = ecosystem.tools().grammar if ecosystem else None
    return grammar if grammar and posixpath.splitext(path)[1] in grammar.languages else None


def tokens_on(path: str, code: str, lines: Sequence[int]) -> list[SourceToken]:
    """The tokens that touch these lines, which are in order. Broken code gives what it can."""
    grammar = grammar_of(path)
    if grammar is None or not lines or not HAS_PARSER:
        return []
    from ast_grep_py import SgRoot

    root = SgRoot(code, grammar.languages[posixpath.splitext(path)[1]]).root()
    return sorted(_walk(root, code, grammar, lines), key=lambda token: token.start)


def _walk(
    root: "SgNode", code: str, grammar: Grammar, lines: Sequence[int]
) -> Iterator[SourceToken]:
    """With a stack, since a long chain of operators nests deeper than Python may recurse."""
    test_start, marker = re.compile(grammar.test), re.compile(grammar.test_marker)
    stack = [(root, root.kind(), "", False)]
    while stack:
        parent, place, outer_test, is_inside_tests = stack.pop()
        is_marked = False
        for node in filter(lambda child: child.is_named(), parent.children()):
            kind, span = node.kind(), node.range()
            start, end = span.start.index, span.end.index
            is_test = is_inside_tests or is_marked
            if "attribute" in kind:
                is_marked = is_marked or bool(marker.match(code, start, end))
            elif "comment" not in kind:
                is_marked = False
            first = bisect_left(lines, span.start.line)
            if first == len(lines) or lines[first] > span.end.line:
                continue
            test, found = outer_test, _KINDS.fullmatch(kind)
            if found and (found.lastgroup != "name" or node.is_leaf()):
                token_kind: TokenKind = found.lastgroup  # type: ignore[assignment]
                field = next((name for name in _FIELDS if parent.field(name) == node), "")
                text = _value(token_kind, code[start:end])
                where = f"{place}.{field}"
                yield SourceToken(
                    token_kind, text, start, end, span.start.line, where, test, is_test, node
                )
            elif not test and re.search("function|method|decorated|call", kind):
                head = test_start.match(code, start, end)
                test = head.groups()[-1] if head else ""
            if not node.is_leaf():
                stack.append((node, f"{place} {kind}", test, is_test))


def _value(kind: TokenKind, source: str) -> str:
    if kind == "regex":
        return source[1:].rpartition("/")[0]
    quoted = _QUOTED.fullmatch(source) if kind == "string" else None
    if quoted is None:
        return source
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1].strip()), quoted[3])
