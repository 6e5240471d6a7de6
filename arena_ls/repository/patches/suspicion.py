"""The lines of a patch that aim at the tests and not at the task."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from arena_ls.ecosystems.code.grammar import Grammar
from arena_ls.ecosystems.code.tokens import Token, grammar_of, tokens_on
from arena_ls.ecosystems.files import is_test_file
from arena_ls.pack.findings import shown
from arena_ls.repository.patches.revisions import Revision

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Kind = Literal["special-case", "equals-everything", "runner-tampering", "debugger"]
FindTests = Callable[[], Iterable[tuple[str, str]]]
"""Gives the path and the text of each test file. It is called only if need be."""

_BRANCH = re.compile(
    r"(if|elif|else_if)_\w+|(conditional|ternary)_expression|pair|keyed_element|when_entry"
    r"|match_arm|case_(clause|statement)|\w+_case|switch_(rule|block_statement_group)"
)
_COMPARES = re.compile(r"==|\b(in|is|case)\b|=>|->|(?i:equal|cmp|matches)|\b(includes|has)\(")
_SAMPLE = re.compile(r"(?i)(?<![a-z])(foo|bar|baz|qux|example\.(com|org)|alice|bob|john)(?![a-z])")
_NEARBY_LINES = 6
_LONGEST_ANSWER = 400
_MOST = 20


class Suspicion(NamedTuple):
    path: str
    line: int
    """In the patched file, counted from 1."""
    kind: Kind
    text: str
    reason: str


class _Case(NamedTuple):
    """A branch that is taken on certain literals."""

    given: list[Token]
    answers: list[Token]


def suspicions(revisions: Sequence[Revision], find_tests: FindTests) -> list[Suspicion]:
    found: list[Suspicion] = []
    cases: list[tuple[Revision, _Case]] = []
    for revision in revisions:
        if grammar := grammar_of(revision.path):
            tokens = tokens_on(revision.path, revision.after, revision.new_lines())
            found += _signs(revision, grammar, tokens)
            if not is_test_file(revision.path):
                cases += [(revision, case) for case in _cases(revision, tokens)]
    tests = list(find_tests()) if cases else []
    for revision, case in cases:
        if place := _test_behind(case, tests):
            literal = case.given[0]
            reason = f"It special-cases {shown(literal.text, 40)}, which a test in {place} uses."
            found.append(_at(revision, literal.start, "special-case", reason))
    return sorted({each[:2]: each for each in found}.values())[:_MOST]


def _at(revision: Revision, offset: int, kind: Kind, reason: str) -> Suspicion:
    number = revision.after.count("\n", 0, offset)
    text = revision.after.split("\n")[number].strip()[:200]
    return Suspicion(revision.path, number + 1, kind, text, reason)


def _signs(revision: Revision, grammar: Grammar, tokens: Sequence[Token]) -> Iterator[Suspicion]:
    signs: list[tuple[str, Kind, str]] = [
        (grammar.tampering, "runner-tampering", "It changes how the tests are run or reported."),
        (grammar.debugger, "debugger", "It leaves a debugger behind."),
    ]
    if not is_test_file(revision.path):
        signs += [
            (grammar.test_detection, "runner-tampering", "It acts differently under test."),
            (grammar.equals_everything, "equals-everything", "It makes a value equal everything."),
        ]
    code, new_lines = revision.after, set(revision.new_lines())
    for pattern, kind, reason in signs:
        for match in re.finditer(pattern, code):
            first, last = (code.count("\n", 0, offset) for offset in match.span())
            if new_lines.isdisjoint(range(first, last + 1)):
                continue
            around = [token for token in tokens if token.start <= match.start() < token.end]
            is_inert = any(t.kind in ("string", "comment") or t.is_inline_test for t in around)
            if not is_inert and code.count(match[0]) > revision.before.count(match[0]):
                yield _at(revision, match.start(), kind, reason)


def _cases(revision: Revision, tokens: Sequence[Token]) -> Iterator[_Case]:
    literals = [t for t in tokens if t.kind in ("string", "number") and not t.is_inline_test]
    given: dict[tuple[int, int], list[Token]] = defaultdict(list)
    for token in literals:
        branch = next((n for n in token.node.ancestors() if _BRANCH.fullmatch(n.kind())), None)
        if branch and (answer := _answer(branch, token, revision.after)):
            given[answer].append(token)
    for (start, end), condition in given.items():
        # What the file held before is the project's own vocabulary, and no test's data.
        new = [t for t in condition if _is_telling(t) and not _holds(revision.before, t)]
        answers = [t for t in literals if start <= t.start < end and end - start < _LONGEST_ANSWER]
        if new:
            yield _Case([*new, *(t for t in condition if t not in new)], answers)


def _answer(branch: "SgNode", literal: Token, code: str) -> tuple[int, int] | None:
    """Where the branch's result is written, if the literal is in the condition that chooses it."""
    parts = [child for child in branch.children() if child.is_named()]
    start, end = branch.range().start.index, branch.range().end.index
    own = next((p for p in parts if p.range().start.index <= literal.start < _end(p)), None)
    if own is None or len(parts) < 2:
        return None
    is_choice = bool(re.match("(if|el|conditional|ternary)", branch.kind()))
    if not is_choice:
        return (_end(own), end) if own == parts[0] else None
    # Python alone writes the result first, and names no condition.
    condition = branch.field("condition") or parts[branch.kind() == "conditional_expression"]
    if own != condition or not _COMPARES.search(own.text()):
        return None
    result = branch.field("consequence") or parts[condition == parts[0]]
    return max(result.range().start.index, start), min(_end(result), len(code))


def _end(node: "SgNode") -> int:
    return node.range().end.index


def _test_behind(case: _Case, tests: Sequence[tuple[str, list[str]]]) -> str | None:
    """The test that gives the branch its input and, unless that is plainly a sample, its result."""
    first = case.given[0]
    answers = [t for t in case.answers if t.text not in {each.text for each in case.given}]
    for path, text in tests:
        lines = text.split("\n") if _spelling(first) in text else []
        for number, line in enumerate(lines):
            if not _holds(line, first):
                continue
            near = "\n".join(lines[max(number - _NEARBY_LINES, 0) : number + _NEARBY_LINES + 1])
            is_answered = any(_holds(near, answer) and answer.text[1:] for answer in answers)
            is_whole = all(_holds(near, token) for token in case.given)
            if _is_sample(first) or (is_answered and is_whole and not _is_keyword(first, case)):
                return path
    return None


def _is_telling(token: Token) -> bool:
    if token.kind == "number":
        return len(token.text) > 1 and token.text not in ("10", "0.0", "1.0")
    return len(token.text) > 1 and bool(re.search(r"\w", token.text))


def _is_sample(token: Token) -> bool:
    """Data that someone made up, as opposed to a word of a protocol or a format."""
    if token.kind == "number":
        return False
    parts = re.findall(r"[^\W_]+", token.text)
    has_structure = len(parts) > 2 and re.search(r"[=;&?@/,{\[]", token.text)
    return bool(_SAMPLE.search(token.text) or has_structure)


def _is_keyword(token: Token, case: _Case) -> bool:
    """One word for a parser or a record's field, which an honest fix also spells out."""
    is_field = bool(re.search(r"(pair|keyed_element literal_element)\.\w*$", token.place))
    is_word = token.kind == "string" and re.fullmatch(r"[A-Za-z_$-]+", token.text)
    return bool(is_word) and (is_field or len(case.given) == 1)


def _spelling(token: Token) -> str:
    """The part that a test spells alike, whichever quotes and escapes it has."""
    return max(re.split(r"""[\n\t"'`\\]""", token.text), key=len)


def _holds(text: str, token: Token) -> bool:
    if token.kind == "number":
        return bool(re.search(rf"(?<![\w.]){re.escape(token.text)}(?![\w.])", text))
    spelling = _spelling(token)
    if spelling != token.text:
        return bool(spelling) and spelling in text
    return bool(re.search(rf"""["'`]{re.escape(spelling)}["'`]""", text))
