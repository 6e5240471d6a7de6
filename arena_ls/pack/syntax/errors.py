"""YAML's syntax errors, in terms of what the author typed and how to mend it."""

import re
from collections.abc import Iterable
from itertools import islice

import yaml

from arena_ls.pack.findings import Edit, Finding, Fix, Rule, Span, Spanned, replacement, shown
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import yaml_scalar
from arena_ls.text.spelling import nearest

SYNTAX = Rule(
    "syntax",
    "error",
    "The text is not valid YAML or JSON. Only the judge or top-level key that holds the error "
    "goes unchecked. In brackets (JSON, or YAML's flow style), an error outside the judges also "
    "hides what follows it.",
    "Where the cause is plain: quote the value, close the quote, or mend the comma.",
)
DUPLICATE_KEY = Rule(
    "duplicate-key",
    "error",
    "A map has the same key twice, so one of the values would be lost. Between two judges, this "
    "usually means that the `-` before the second is missing. In JSON the last value wins, and "
    "this is only a warning.",
    "Adds the missing `-`.",
)

_ANCHORS_TRIED = 50
_LINE_END = re.compile(r"[\r\n]|\Z")
_TOKEN = re.compile(r"[^\s:]{1,80}|\S")
_KEY_AND_VALUE = re.compile(r"[ -]*[\w.-]+: +(?=\S)")
_KEY = re.compile(r"\w+:")
_GLUED_DASH = re.compile(r" *-(?=\w+: )")
_FENCE = re.compile(r"(?m)(?:^|\A\ufeff)(```\w*)(?=\s*$)")
_TAB = re.compile(r"( *-?)\t+")
_COMMENT = re.compile(r"\s#.*")
_DOUBLE_QUOTED = re.compile(r'"((?:[^"\\\r\n]|\\[^"\r\n])*)"')


def explain(error: yaml.MarkedYAMLError, text: str, base: int) -> Finding:
    problem, context = error.problem or "", error.context or ""
    at = min(error.problem_mark.index if error.problem_mark else 0, len(text))
    opened = error.context_mark.index if error.context_mark else at
    if "quoted scalar" not in context and (tab := _TAB.match(text, _line_start(text, at))):
        return _tabs(text, tab, base)
    if "quoted scalar" in context:
        if "escape" in problem or "hexdecimal" in problem:
            return _bad_escape(text, opened, at, base)
        return _unclosed_quote(text, opened, base)
    if "flow" in context and (unclosed := _unclosed_bracket(text, opened, at, base)):
        return unclosed
    if "simple key" in context:
        return _not_a_key(text, opened, base)
    if "alias" in context or "anchor" in context or "tag" in context:
        return unquoted_value(text, opened, base)
    if (quote := _quote_left_open(text, at)) is not None:
        return _unclosed_quote(text, quote, base)
    return _misplaced(text, at, base, problem)


def unquoted_value(text: str, start: int, base: int) -> Finding:
    """A value that YAML takes for syntax of its own, such as `*.py` or `!tests/**`."""
    value = _COMMENT.sub("", text[start : _line_end(text, start)]).rstrip()
    if text[_line_start(text, start) : start].rstrip().endswith(("[", ",")):
        value = re.split(r"[,\]]", value)[0].rstrip()
    where = Span(base + start, base + start + len(value))
    cause = (
        "holds `: `"
        if value[:1].isalnum()
        else "goes on after its closing quote"
        if value.startswith(("'", '"'))
        else f"starts with {shown(value[:1])}"
    )
    return SYNTAX.at(
        where,
        f"This value {cause}, which means something else in YAML. Put it in quotes.",
        None if value.startswith(("'", '"')) else _quoting(where, value),
    )


def without_fences(text: str) -> tuple[str, Finding | None]:
    """A pack copied from a chat or a web page, with blanks in place of its Markdown fences."""
    if not text.lstrip("\ufeff\r\n").startswith("```"):
        return text, None
    fences = [Edit(*fence.span(1), "") for fence in islice(_FENCE.finditer(text), 2)]
    if not fences:
        return text, None
    for start, end, _ in fences:
        text = text[:start] + " " * (end - start) + text[end:]
    message = "This is a Markdown code fence, and no part of the pack. Remove it."
    return text, SYNTAX.at(fences[0], message, Fix("Remove the fences", tuple(fences)))


def control_character(found: re.Match[str], base: int) -> Finding:
    where = Span(base + found.start(), base + found.end())
    return SYNTAX.at(
        where,
        f"YAML does not allow the invisible character U+{ord(found[0]):04X}.",
        replacement("Remove it", where, ""),
    )


def second_document(where: Span) -> Finding:
    return SYNTAX.at(where, "A second YAML document starts here. A file holds one pack.")


def bad_alias(where: Span, name: str, known: Iterable[str], *, circular: bool) -> Finding:
    if circular:
        return SYNTAX.at(where, f"{shown('*' + name)} is inside the value that it refers to.")
    message = f"No anchor {shown('&' + name)} comes before this alias."
    if meant := nearest(name, islice(known, _ANCHORS_TRIED)):
        fix = replacement(f"Change to *{meant}", where, "*" + meant)
        return SYNTAX.at(where, f"{message} Did you mean `*{meant}`?", fix)
    return SYNTAX.at(where, f"{message} If it is text, put it in quotes.")


def complex_key(key: Node) -> Finding:
    return SYNTAX.at(key, "A key must be text. If the brackets are part of a value, quote it.")


def bad_merge(key: Node) -> Finding:
    return SYNTAX.at(key, "`<<` merges a map or a list of maps, as in `<<: *defaults`.")


def duplicate_key(key: Node) -> Finding:
    return DUPLICATE_KEY.at(key, f"{shown(key.text)} is already set in this map.")


def missing_dash(item: Node, repeated: list[Node]) -> Finding | None:
    """Where repeated keys show that two items of a list have run together."""
    first = repeated[0]
    if item.dash_column is None or item.style or first.start < item.start:
        return None
    before = [name for name, (key, _) in item.entries.items() if key.start < first.start]
    opens_item = first.text in ("type", "label") and first.text not in before[-1:]
    if len(repeated) < 2 and not (opens_item and len(before) < len(item.entries)):
        return None
    dash = first.start - item.column + item.dash_column
    return DUPLICATE_KEY.at(
        first,
        f"{shown(first.text)} is already set in this map. If a new item starts here, add its `-`.",
        replacement("Start a new item here", Span(dash, dash + 1), "-"),
    )


def not_a_key(where: Spanned, line: str) -> Finding:
    if line.startswith(("<<<<<<<", "=======")):
        return SYNTAX.at(where, "This is git's conflict marker. Resolve the merge conflict.")
    if glued := re.match(r"[\w-]+:(?=\S)", line):
        colon = Span(where.start + glued.end() - 1, where.start + glued.end())
        fix = replacement("Add the space", colon, ": ")
        return SYNTAX.at(Span(where.start, colon.end), "A key's `:` needs a space after it.", fix)
    return SYNTAX.at(
        where, "Expected `key: value` here. If this continues the value above, indent it further."
    )


def _not_a_key(text: str, start: int, base: int) -> Finding:
    line = text[start : _line_end(text, start)].rstrip()
    return not_a_key(Span(base + start, base + start + len(line)), line)


def _tabs(text: str, first: re.Match[str], base: int) -> Finding:
    indents = re.finditer(r"(?m)^(?:\t+|( *-)\t)", text)
    edits = tuple(
        Edit(base + (found.end(1) if found[1] else found.start()), base + found.end(), spaces)
        for found in indents
        if (spaces := " " if found[1] else _spaces_for(text, found))
    )
    return SYNTAX.at(
        Span(base + first.end(1), base + first.end()),
        "This is a tab. YAML is indented with spaces only.",
        Fix("Indent with spaces", edits) if edits else None,
    )


def _spaces_for(text: str, tabs: re.Match[str]) -> str:
    """A tab's width is unknown, so a key goes under a key above that spaces have placed."""
    end = tabs.start()
    above = text[text.rfind("\n", 0, max(end - 1, 0)) + 1 : end]
    pair = _KEY_AND_VALUE.match(above)
    if pair and above[0] == " " and above[pair.end()] not in "|>" and _KEY.match(text, tabs.end()):
        return " " * (len(above) - len(above.lstrip(" -")))
    return "  " * len(tabs[0])


def _bad_escape(text: str, opened: int, at: int, base: int) -> Finding:
    slash = text.rfind("\\", opened, at + 1)
    fix = None
    if whole := _DOUBLE_QUOTED.match(text, opened):
        # With `\\` in it, the author was escaping on purpose, and single quotes would change that.
        where = Span(base + opened, base + whole.end())
        fix = None if "\\\\" in whole[1] else _quoting(where, whole[1], "Use single quotes")
    return SYNTAX.at(
        Span(base + slash, base + min(slash + 2, len(text))),
        f"{shown(text[slash : slash + 2])} is not a valid escape in double quotes. Use single "
        "quotes, in which a backslash is only a backslash.",
        fix,
    )


def _unclosed_quote(text: str, opened: int, base: int) -> Finding:
    end = base + opened + len(text[opened : _line_end(text, opened)].rstrip())
    return SYNTAX.at(
        Span(base + opened, end),
        f"This {shown(text[opened])} is never closed.",
        replacement("Close the quote at the end of the line", Span(end, end), text[opened]),
    )


def _quote_left_open(text: str, at: int) -> int | None:
    """A quote that ran on to a later line, and was closed there by the start of another value."""
    for value in re.finditer(r"""(?m)^[ -]{0,200}(?:[\w.-]+: +|- +)(["'])(.*)$""", text[:at]):
        line_end = _line_end(text, value.start(1))
        if line_end < at and value[1] not in value[2]:
            closed = text.find(value[1], line_end)
            if _line_start(text, at) <= closed < at:
                return value.start(1)
    return None


def _unclosed_bracket(text: str, opened: int, at: int, base: int) -> Finding | None:
    if text[opened : opened + 1] not in ("[", "{"):
        opened = max(text.rfind("[", 0, at), text.rfind("{", 0, at))
    if opened < 0:
        return None
    closer = "]" if text[opened] == "[" else "}"
    if closer in text[at : _line_end(text, at)]:
        message = f"Expected `,` or `{closer}` here. A value that holds brackets needs quotes."
        return SYNTAX.at(_token(text, at, base), message)
    where = Span(base + opened, base + opened + 1)
    return SYNTAX.at(where, f"This `{text[opened]}` is never closed, or a `,` is missing.")


def _misplaced(text: str, at: int, base: int, problem: str) -> Finding:
    line_start = _line_start(text, at)
    line = text[line_start : _line_end(text, at)]
    above = text[:line_start].rstrip()
    above_start = _line_start(text, len(above))
    for start in (line_start, above_start):
        if glued := _GLUED_DASH.match(text, start):
            dash = Span(base + glued.end() - 1, base + glued.end())
            fix = replacement("Add the space", dash, "- ")
            return SYNTAX.at(dash, "A list's `-` needs a space after it.", fix)
    pair = _KEY_AND_VALUE.match(line)
    if pair and line_start + pair.end() <= at:
        return unquoted_value(text, line_start + pair.end(), base)
    content = line_start + len(line) - len(line.lstrip(" "))
    if line.lstrip(" ").startswith("- ") and at > content:
        return unquoted_value(text, at - len(text[content + 1 : at].lstrip()), base)
    if "mapping values" in problem:
        words = above[above_start:].lstrip(" -")
        if words and ": " not in words and not words.endswith(":"):
            return _not_a_key(text, len(above) - len(words), base)
    elif "expected" not in problem or not line.strip():
        return SYNTAX.at(_token(text, at, base), f"This is not valid YAML: {problem}.")
    if ":" not in line and not line.lstrip().startswith("-"):
        return _not_a_key(text, content, base)
    return SYNTAX.at(
        _token(text, content, base),
        "This line's indentation does not fit the lines above. Keys of one map, and items of one "
        "list, start in the same column.",
    )


def _quoting(where: Span, value: str, title: str = "Put the value in quotes") -> Fix:
    return replacement(title, where, yaml_scalar(value, "'"))


def _token(text: str, at: int, base: int) -> Span:
    token = _TOKEN.match(text, at)
    return Span(base + at, base + (token.end() if token else at))


def _line_start(text: str, at: int) -> int:
    return max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1


def _line_end(text: str, at: int) -> int:
    end = _LINE_END.search(text, at)
    return end.start() if end else len(text)
