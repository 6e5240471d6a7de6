"""The operators that change what code says: constants, members and patterns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena_ls.ecosystems.mutation.changes import Alteration, Rank, code, replacing_part
from arena_ls.ecosystems.mutation.logic import callee_of
from arena_ls.ecosystems.mutation.source import Source, parts, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_INTEGER = re.compile(r"(-?(?:0|[1-9][\d_]*?))(_?[uUlLn]{0,3}|_?[iu](?:\d+|size)|\.0*)")
_QUOTED = re.compile(r'(?s)(\w*#*(?:"""|\'\'\'|["\'`]))(.*?)("""|\'\'\'|["\'`])#*')
_PROSE = re.compile(r"[^\W\d]{2}\W*\s\W*\w|\n")
_MAKES_AN_ERROR = re.compile(r"(?i)err|exception|panic|warn|\bexpect$")
_CHARACTER = re.compile(r"(?s)\\.|.")
_IN_CLASS = r"\\\\.|\\[pP]\{\w+\}|\\x\w\w|\\u\w{4}|\\.|[^\]\\]"
_CLASS_MEMBER = re.compile(rf"\[:\w+:\]|(?:{_IN_CLASS})(?:-(?:{_IN_CLASS}))?")
_REGEX_TOKEN = re.compile(
    r"\[\^?(?P<members>(?:\[:\w+:\]|\\.|[^\]\\])+)\]|\\\\.|\\.|\(\?"
    r"|(?P<quantifier>[+*?]|\{\d+(?:,\d*)?\})\??|(?P<anchor>[$^])"
)
_WORDS = re.compile(r"(?:^|(?<=[(:]))[\w-]+(?:\|[\w-]+)+(?=\)|$)")
_WORD_AND_BAR = (re.compile(r"^[\w-]+\||(?<=[(:])[\w-]+\|"), re.compile(r"\|[\w-]+"))
_LOOSER = {"+": "*", "*": "+", "?": ""}


def constants(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar, text = source.grammar, node.text() if len(node.children()) < 2 else ""
    whole = _context(node)
    if text in (grammar.true, grammar.false):
        other = grammar.false if text == grammar.true else grammar.true
        if whole.kind() not in grammar.loops:
            yield replacing_part(whole, node, other, Rank.WRONG_VALUE)
    elif node.kind() in grammar.numbers and (found := _INTEGER.fullmatch(text)):
        number = int(found[1].replace("_", ""))
        for other_number in _neighbours(number, node):
            yield replacing_part(whole, node, f"{other_number}{found[2]}", Rank.WRONG_VALUE)


def strings(node: SgNode, source: Source) -> Iterator[Alteration]:
    for change in _in_a_literal(node, source):
        yield change._replace(subject=change.subject or node.text())


def members(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar, found = source.grammar, parts(node)
    call = node.parent()
    is_given = call is not None and call.kind() in grammar.calls and "argument" in node.kind()
    if _is_a_collection(node, source):
        droppable = found if found[1:] else []
    elif is_given:
        droppable = [each for each in found if each.kind() in grammar.optional_arguments]
    else:
        return
    for member in droppable:
        if member.kind() == node.kind() == "or_pattern" or member.text().count("\n") > 5:
            continue
        if re.match(grammar.unmutated_text, member.text()):
            continue
        start, end = span(member)
        after, before = member.next(), member.prev()
        if after and after.text() in (",", "|"):
            end = span(after)[1]
        elif before and before.text() in (",", "|") and node.kind() != "tuple":
            start = span(before)[0]
        whole = call if call and is_given else node
        summary = f"{code(member.text())} is dropped from {code(whole.text())}"
        subject = member.text() if member.kind() in grammar.optional_arguments else ""
        yield Alteration(start, end, "", summary, Rank.MISSED_CASE, subject=subject)


def _in_a_literal(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar = source.grammar
    if node.kind() in grammar.regexes and (pattern := node.field("pattern")):
        yield from _patterns(pattern.text(), span(pattern)[0])
        if (flags := node.field("flags")) is not None:
            for flag in sorted({*flags.text()} & {*"gims"}):
                summary = f"the flag `{flag}` is dropped from {code(node.text())}"
                others = flags.text().replace(flag, "")
                yield Alteration(*span(flags), others, summary, Rank.MISSED_CASE)
    if node.kind() not in grammar.strings or not (found := _QUOTED.fullmatch(node.text())):
        return
    content, start = found[2], span(node)[0] + found.start(2)
    call, whole = _call_around(node, source), _context(node)
    if any("interpolation" in each.kind() or "substitution" in each.kind() for each in parts(node)):
        return
    if call and re.search(grammar.regex_calls, callee_of(call)) and not node.prev_all()[1:]:
        yield from _patterns(content, start)
    elif _is_a_message(node, content, source) or whole.kind() in grammar.collections:
        return
    elif call and re.search(grammar.character_set_calls, callee_of(call)) and content[1:]:
        for each in _CHARACTER.finditer(content):
            yield _dropping(each, start, content)
    else:
        other = found[1] + ("" if content else "x") + node.text()[found.end(2) :]
        yield replacing_part(whole, node, other, Rank.BLUNDER)


def _is_a_collection(node: SgNode, source: Source) -> bool:
    grammar, owner = source.grammar, node.parent()
    if owner is None or node.kind() in grammar.collections:
        return owner is not None
    if owner.kind() in grammar.member_lists:
        return owner.field("value") == node
    is_given = owner.kind() in grammar.calls and "argument" in node.kind()
    return is_given and bool(re.search(grammar.collection_calls, callee_of(owner)))


def _neighbours(number: int, node: SgNode) -> list[int]:
    """A comparison's boundary is moved one way by its operator, so the number goes the other."""
    before, parent = node.prev(), node.parent()
    sign = before.text() if before else ""
    if parent and "unary" in parent.kind() and sign == "-":
        compared = parent.prev()
        # `> -1` and `== -1` ask whether something was found, and -2 never comes.
        return [] if compared and re.fullmatch("[<>!=]=+|[<>]", compared.text()) else [number + 1]
    if sign in ("<", ">="):
        return [number - 1] if number > 0 else []
    if sign in (">", "<=") or number <= 0:
        return [number + 1]
    return [number - 1] if sign in ("+", "-") else [number + 1, number - 1]


def _patterns(pattern: str, start: int) -> Iterator[Alteration]:
    for token in _REGEX_TOKEN.finditer(pattern):
        if token["members"]:
            found = list(_CLASS_MEMBER.finditer(pattern, *token.span("members")))
            yield from (_dropping(each, start, token[0]) for each in found if found[1:])
        elif token["anchor"]:
            yield _dropping(token, start, pattern)
        elif quantifier := token["quantifier"]:
            other = _LOOSER.get(quantifier, "+")
            at, end = token.span("quantifier")
            if other or token[0] == "?":
                shown = pattern[max(at - 20, 0) : at]
                summary = f"{code(shown + quantifier)} becomes {code(shown + other)} in a pattern"
                yield Alteration(start + at, start + end, other, summary, Rank.MISSED_STEP)
    for words in _WORDS.finditer(pattern):
        for with_its_bar in _WORD_AND_BAR:
            for word in with_its_bar.finditer(pattern, *words.span()):
                yield _dropping(word, start, words[0])


def _dropping(part: re.Match[str], start: int, whole: str) -> Alteration:
    name = "the space" if part[0] == " " else code(part[0].strip("|") or "|")
    summary = f"{name} is dropped from {code(whole)}"
    return Alteration(start + part.start(), start + part.end(), "", summary, Rank.MISSED_CASE)


def _context(node: SgNode) -> SgNode:
    """The nearest node that shows what a constant is for."""
    for each in node.ancestors():
        if len(each.children()) > 1 and not re.search("^argument|parenthes|unary", each.kind()):
            return each
    return node


def _call_around(node: SgNode, source: Source) -> SgNode | None:
    call = next(iter(node.ancestors()[1:]), None)
    return call if call and call.kind() in source.grammar.calls else None


def _is_a_message(node: SgNode, content: str, source: Source) -> bool:
    """A test should not insist on wording, so one that lets it change is not weak."""
    grammar = source.grammar
    return bool(_PROSE.search(content)) or any(
        each.kind() in grammar.throws
        or (each.kind() in grammar.calls and _MAKES_AN_ERROR.search(callee_of(each)))
        for each in node.ancestors()[:6]
    )
