"""The operators that change what code does: conditions, operators, calls and statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena_ls.ecosystems.mutation.changes import Alteration, Rank, code, replacing, replacing_part
from arena_ls.ecosystems.mutation.source import Source, parts, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LOGICAL = ("and", "or", "&&", "||", "??")
_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_EQUALITIES = {"==": "!=", "!=": "=="}
_ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "<<": ">>", ">>": "<<"}
_ARITHMETIC |= {"+=": "-=", "-=": "+=", "*=": "/=", "|=": "&=", "&": "|", "|": "&"}
_BRACKETS = ("parenthesized_expression", "condition_clause")
_PASSES_A_VALUE_ON = re.compile(
    "(unsafe_|match_)?block|(if|match)_expression|else_clause|match_arm|expression_statement"
)
_ASSIGNED = re.compile(r"(\w+)\s*(:[^=]*)?=(?!=)|\w+(\s*,\s*\w+)+\s*=|\w+\s*:[^=]*$")


def conditions(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar = source.grammar
    is_loop = node.kind() in grammar.loops
    condition = _condition(node) if is_loop or node.kind() in grammar.branches else None
    if condition is None or condition.kind() in grammar.bindings:
        return
    text = condition.text()
    if text in (grammar.true, grammar.false) or ":=" in text:
        return
    body = node.field("consequence") or node.field("body")
    never = replacing(condition, grammar.never.format(text), Rank.MISSED_STEP)
    disabled = span(body) if body else None
    yield never._replace(summary=f"{code(text)} is never true", disables=disabled)
    if not is_loop:
        always = replacing(condition, grammar.always.format(text), Rank.WRONG_VALUE)
        yield always._replace(summary=f"{code(text)} is always true")


def negations(node: SgNode, source: Source) -> Iterator[Alteration]:
    if node.kind() in source.grammar.negations and node.children()[0].text() in ("!", "not"):
        operand = parts(node)[-1]
        if not _is_condition(node, source):
            yield replacing(node, operand.text(), Rank.BLUNDER)


def operators(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar = source.grammar
    if node.kind() not in grammar.binaries:
        return
    opposites = {**_EQUALITIES, **grammar.operators}
    children = [each for each in node.children() if not each.kind().endswith("comment")]
    for left, sign, right in zip(children[::2], children[1::2], children[2::2], strict=False):
        name = sign.text()
        if name in _LOGICAL:
            yield from _without_an_operand(node, left, right)
        elif name in _BOUNDARIES:
            if not _picks_an_operand(node, left, right) and not _are_unequal(node, left, right):
                yield replacing_part(node, sign, _BOUNDARIES[name], Rank.MISSED_CASE)
        elif name in _ARITHMETIC and not _is_about_text(node, source):
            if right.text() != ("0" if name[0] in "+-" else "1"):
                yield replacing_part(node, sign, _ARITHMETIC[name], Rank.BLUNDER)
        elif name in opposites and not _is_condition(node, source):
            yield replacing_part(node, sign, opposites[name], Rank.BLUNDER)


def calls(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar, arguments = source.grammar, node.field("arguments")
    if node.kind() not in grammar.calls or arguments is None:
        return
    callee = callee_of(node)
    found = re.fullmatch(r"(?s)(?:(.*?)\s*(?:\??\.|->|::)\s*)?(\w+)", callee)
    if found is None:
        return
    receiver, name = found.groups()
    if other := grammar.confused_calls.get(name):
        end = span(node)[0] + len(callee)
        summary = f"`{name}` becomes `{other}` in {code(node.text())}"
        yield Alteration(end - len(name), end, other, summary, Rank.MISSED_STEP)
    given = parts(arguments)
    if re.fullmatch(grammar.normalisers, name):
        if given and (receiver is None or re.fullmatch(grammar.namespaces, receiver)):
            yield replacing(node, given[0].text(), Rank.MISSED_CASE)
        elif receiver:
            # The change starts at the method, which in a chain has a line of its own.
            dot = len(callee[: -len(name)].rstrip().rstrip("?.->:"))
            summary = f"{code(node.text()[dot:])} is dropped"
            yield Alteration(span(node)[0] + dot, span(node)[1], "", summary, Rank.MISSED_CASE)


def statements(node: SgNode, source: Source) -> Iterator[Alteration]:
    grammar, kind = source.grammar, node.kind()
    if kind in grammar.returns:
        if _is_early(node):
            yield _removing(node, source)
        elif grammar.no_value and (values := parts(node)) and not values[0].is_leaf():
            yield replacing(values[0], grammar.no_value, Rank.BLUNDER)
    elif kind in (*grammar.jumps, *grammar.throws):
        if not _is_whole_branch(node) and not _ends_a_switch(node):
            yield _removing(node, source)
    elif kind in grammar.effects and _has_only_an_effect(node, source):
        yield _removing(node, source)
    elif kind in grammar.tail_effects and _is_an_unused_tail(node) and not _is_whole_branch(node):
        yield _removing(node, source)._replace(text="()")


def rewrites(node: SgNode, source: Source) -> Iterator[Alteration]:
    for kind, pattern, replacement in source.grammar.rewrites:
        if node.kind() == kind and (found := re.fullmatch(pattern, node.text(), re.DOTALL)):
            yield replacing(node, found.expand(replacement), Rank.MISSED_STEP)


def callee_of(call: SgNode) -> str:
    arguments = call.field("arguments")
    return call.text()[: span(arguments)[0] - span(call)[0]].rstrip() if arguments else ""


def _condition(node: SgNode) -> SgNode | None:
    condition = node.field("condition")
    if condition is None and (inner := parts(node)):
        # Python names no field of `a if b else c`, nor of the `if b` in a comprehension.
        words = [each.text() for each in node.children() if not each.is_named()]
        condition = {("if", "else"): inner[len(inner) // 2], ("if",): inner[0]}.get(tuple(words))
    while condition and condition.kind() in _BRACKETS and len(inner := parts(condition)) == 1:
        condition = inner[0]
    return None if condition is None or condition.kind() in _BRACKETS else condition


def _is_condition(node: SgNode, source: Source) -> bool:
    """Tests that tell a condition from "never" and "always" also tell it from its negation."""
    owner = next((each for each in node.ancestors() if each.kind() not in _BRACKETS), None)
    condition = _condition(owner) if owner and owner.kind() in source.grammar.branches else None
    return condition is not None and span(condition) == span(node)


def _without_an_operand(node: SgNode, left: SgNode, right: SgNode) -> Iterator[Alteration]:
    (start, end), sign = span(node), node.field("operator")
    inner = left.field("operator") if left.kind() == node.kind() else None
    # In a chain, the operands on the left are dropped one by one further down.
    if not (inner and sign and inner.text() == sign.text()):
        summary = f"{code(left.text())} is dropped from {code(node.text())}"
        yield Alteration(start, span(right)[0], "", summary, Rank.MISSED_CASE)
    summary = f"{code(right.text())} is dropped from {code(node.text())}"
    yield Alteration(span(left)[1], end, "", summary, Rank.MISSED_CASE)


def _picks_an_operand(node: SgNode, left: SgNode, right: SgNode) -> bool:
    """In `if a > b: b = a` and `a > b ? a : b`, it makes no difference where the two are equal."""
    owner = next((each for each in node.ancestors() if each.kind() not in _BRACKETS), None)
    if owner is None:
        return False
    a, b = left.text(), right.text()
    outcomes = [each.text().strip("{}; \t\r\n") for each in parts(owner)]
    return {a, b} <= {*outcomes} or not {f"{a} = {b}", f"{b} = {a}"}.isdisjoint(outcomes)


def _are_unequal(node: SgNode, left: SgNode, right: SgNode) -> bool:
    """As inside `if a != b`, where `<` and `<=` agree."""
    guard = re.compile(rf"{re.escape(left.text())} *!==? *{re.escape(right.text())}")
    owners = (each.parent() for each in node.ancestors() if _is_consequence(each))
    tests = (_condition(owner) for owner in owners if owner)
    return any(test and guard.fullmatch(test.text()) for test in tests)


def _is_consequence(node: SgNode) -> bool:
    owner = node.parent()
    return owner is not None and owner.field("consequence") == node


def _is_about_text(node: SgNode, source: Source) -> bool:
    return any(
        each.kind() in source.grammar.strings
        or (each.kind() in source.grammar.binaries and _is_about_text(each, source))
        for each in parts(node)
    )


def _removing(node: SgNode, source: Source) -> Alteration:
    summary = f"{code(node.text())} is removed"
    return Alteration(
        *span(node), source.grammar.no_statement, summary, Rank.MISSED_STEP, span(node)
    )


def _owner(node: SgNode) -> tuple[SgNode | None, bool]:
    """The statement or function whose body holds it, and whether it is all of that body."""
    is_alone = True
    for each in node.ancestors():
        if not re.search("block|compound_statement|statement_list", each.kind()):
            return each, is_alone
        is_alone &= len(parts(each)) == 1
    return None, False


def _is_whole_branch(node: SgNode) -> bool:
    """Removing it would be the same as a condition that is never true."""
    owner, is_alone = _owner(node)
    has_condition = owner is not None and owner.kind().startswith("if_")
    return bool(owner and is_alone and has_condition and not owner.field("alternative"))


def _is_early(node: SgNode) -> bool:
    owner = _owner(node)[0]
    return bool(owner and owner.kind().startswith("if_")) and not _is_whole_branch(node)


def _ends_a_switch(node: SgNode) -> bool:
    case = node.parent()
    is_last = case is not None and not any(each.is_named() for each in case.next_all())
    return is_last and case is not None and bool(re.search("case|switch", case.kind()))


def _is_an_unused_tail(node: SgNode) -> bool:
    """Follows its value up through the blocks and arms that it ends."""
    inner = node
    for outer in node.ancestors():
        kind = outer.kind()
        if kind == "function_item":
            return outer.field("return_type") is None
        if kind in ("for_expression", "while_expression", "loop_expression"):
            return outer.field("body") == inner
        if kind == "block" and parts(outer)[-1] != inner:
            return True
        if kind == "expression_statement" and outer.text().endswith(";"):
            return inner != node
        is_tested = kind != "match_arm" and inner in map(outer.field, ("condition", "value"))
        if is_tested or not _PASSES_A_VALUE_ON.fullmatch(kind):
            return False
        inner = outer
    return False


def _has_only_an_effect(node: SgNode, source: Source) -> bool:
    text = node.text()
    # Rust counts `if` and `match` among these, and a callback can hold a whole program.
    if text.endswith("}") or text.count("\n") > 5 or text == "..." or _is_whole_branch(node):
        return False
    if any(each.kind() in source.grammar.strings for each in parts(node)):
        return False
    if not source.grammar.assignment_declares or not (assigned := _ASSIGNED.match(text)):
        return True
    # Without its first assignment a name is undefined, which is no better than not compiling.
    scope = next((each for each in node.ancestors() if "function" in each.kind()), None)
    earlier = source.text[span(scope)[0] : span(node)[0]] if scope else ""
    return bool(assigned[1] and re.search(rf"(?<![\w.]){assigned[1]}\b", earlier))
