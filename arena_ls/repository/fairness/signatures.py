"""The functions that tests call with a number of arguments which only the reference accepts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from arena_ls.ecosystems.code.parser import HAS_PARSER
from arena_ls.ecosystems.code.tokens import grammar_of
from arena_ls.repository.fairness.additions import Addition
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.patches.revisions import Revision

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CONSTRUCTORS = ("__init__", "constructor")
_NAME_FIELDS = ("name", "declarator", "pattern", "left", "key", "property")
_VARIADIC = re.compile(r"list_splat|splat_pattern|rest_|spread_|variadic")
_BY_NAME = re.compile(r"keyword_argument|dictionary_splat")
_RECEIVER = re.compile(r"&?('\w+ )?(mut )?(self|cls|this)\b|void$|/$")


class _Signature(NamedTuple):
    path: str
    text: str
    names: list[str]
    """Of the parameters that can be passed by position."""
    required: int
    is_variadic: bool

    def accepts(self, count: int) -> bool:
        return count >= self.required and (self.is_variadic or count <= len(self.names))


def needed_signatures(code: Sequence[Revision], tests: Sequence[Addition]) -> Iterator[Expectation]:
    calls = [(use, given) for use in tests if (given := _arguments(use)) is not None]
    called = {use.token.text for use, _ in calls}
    holding = [each for each in code if any(name in each.before for name in called)]
    before = _signatures((each.path, each.before) for each in holding)
    after = _signatures((each.path, each.after) for each in holding)
    for use, given in calls:
        name, count = use.token.text, len(given)
        old = before[name]
        new = next((each for each in after[name] if each.accepts(count)), None)
        if not old or not new or any(each.accepts(count) for each in old):
            continue
        nearest = min(old, key=lambda each: abs(len(each.names) - count))
        passed = new.names[:count]
        if count > len(nearest.names):
            # What an object of options holds is named by itself, and its own name is of no matter.
            parts = [
                parameter
                for parameter, argument in zip(passed, given, strict=False)
                if parameter not in nearest.names and argument.kind() != "object"
            ]
        else:
            parts = [each for each in nearest.names[: nearest.required] if each not in passed]
        if parts := list(filter(None, parts)):
            text, line = name + new.text, use.token.line + 1
            yield Expectation("signature", text, tuple(parts), use.path, line, new.path, count)


def _arguments(use: Addition) -> "list[SgNode] | None":
    """Of the call that this name makes. None too if they cannot be counted by position."""
    if use.token.kind != "name" or not use.code.startswith("(", use.token.end):
        return None
    lists = (each.field("arguments") for each in use.token.node.ancestors()[:3])
    found = next((e for e in lists if e and e.range().start.index == use.token.end), None)
    given = _items(found) if found else []
    if found is None or any(_VARIADIC.search(e.kind()) or _BY_NAME.search(e.kind()) for e in given):
        return None
    return given


def _signatures(files: Iterable[tuple[str, str]]) -> dict[str, list[_Signature]]:
    if not HAS_PARSER:
        return {}
    from ast_grep_py import SgRoot

    found: dict[str, list[_Signature]] = defaultdict(list)
    for path, text in files:
        if grammar := grammar_of(path):
            root = SgRoot(text, grammar.languages[posixpath.splitext(path)[1]]).root()
            for parameters in root.find_all(regex=r"(?s)^\(."):
                function = parameters.parent()
                if function and function.field("parameters") == parameters:
                    found[_function_name(function)].append(_signature(path, function, parameters))
    return found


def _function_name(function: "SgNode") -> str:
    """One without a name goes by what it is assigned to, and a constructor by its class."""
    owners = function.ancestors()
    name = _name(function) or (_name(owners[0]) if owners else "")
    if name in _CONSTRUCTORS:
        return next(
            (_name(each) for each in owners if re.match(r"class(?!_body)", each.kind())), ""
        )
    return name


def _signature(path: str, function: "SgNode", parameters: "SgNode") -> _Signature:
    names: list[str] = []
    required, is_variadic = 0, bool(re.search(r"\barguments[.[]", function.text()))
    for each in _items(parameters):
        text = each.text()
        if text.startswith(("*", "...")) or _VARIADIC.search(each.kind()):
            is_variadic = is_variadic or (text != "*" and not text.startswith("**"))
            break
        if _RECEIVER.match(text):
            continue
        # Go's `a, b int` declares two.
        several = [name.text() for name in each.field_children("name")]
        names += several if several[1:] else [_name(each) or re.split(r"\W", text)[0]]
        # JavaScript lets a caller leave out any argument.
        if "=" not in text and not re.search(r"\.[cm]?[jt]sx?$", path):
            required = len(names)
    text = " ".join(parameters.text().split())
    return _Signature(path, text, names, required, is_variadic)


def _name(node: "SgNode") -> str:
    if node.kind().endswith("identifier") and node.is_leaf():
        return node.text()
    inner = next(filter(None, map(node.field, _NAME_FIELDS)), None)
    return _name(inner) if inner else ""


def _items(node: "SgNode") -> "list[SgNode]":
    return [each for each in node.children() if each.is_named() and "comment" not in each.kind()]
