"""Cutting a YAML pack into its top-level keys and its judges, by indentation alone.

YAML 1.2 has every line of a value indented further than its key or its dash, block scalars and
quoted text included, so no cut falls inside a valid value.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from arena_ls.pack.findings import Span
from arena_ls.pack.schema import pack_schema
from arena_ls.pack.syntax import errors as syntax_errors
from arena_ls.pack.syntax import limits
from arena_ls.pack.syntax.limits import LimitError
from arena_ls.pack.syntax.nodes import Node, Parsed
from arena_ls.pack.syntax.pieces import JUDGE_KEYS, Pieces
from arena_ls.pack.syntax.yaml_parser import Anchors, parse_yaml

_BLANK = r"(?:[ \t]*(?:#[^\n]*|\r)?\n)*"
_PLAIN_KEY = r"[\w$](?:[\w$./ -]{0,199}[\w$./-])?"
_KEY = rf"""((?:{_PLAIN_KEY}|"[^"\n]{{0,200}}"|'[^'\n]{{0,200}}') *):(?![^ \t\r\n])"""
_PREAMBLE = re.compile(rf"\ufeff?{_BLANK}(?:(?:%YAML 1\.2\s+)?---(?=[ \t\r\n]){_BLANK})?")
_FIRST_KEY = re.compile(_KEY)
_NEXT_KEY = re.compile(rf"\n{_KEY}")
_MARKER = re.compile(r"\n(?:---|\.\.\.)(?![^ \t\r\n])")
_ONLY_MARKERS = re.compile(r"(?:\s|#.*$|---|\.\.\.)*", re.MULTILINE)
_JUDGES = re.compile(rf"(?:{'|'.join(JUDGE_KEYS)}) *:(?=[ \t\r\n]){_BLANK}(?=( *)-(?![^ \t\r\n]))")
_STRAY_KEY = re.compile(r"(\w+): +[\w/.][^\n]*\n +(?:- +)?\w+:\s")
_LONE_CR = re.compile(r"\r(?!\n)")


def read_yaml(text: str, pieces: Pieces) -> Node | None:
    if "\r" in text:
        text = _LONE_CR.sub("\n", text)
    preamble = _PREAMBLE.match(text)
    start = preamble.end() if preamble else 0
    if not _FIRST_KEY.match(text, start):
        start = int(text.startswith("\ufeff"))
        parsed = pieces.parse(parse_yaml, text[start:], start)
        return parsed.node.cut_short() if parsed.node and parsed.broken else parsed.node
    end = _document_end(text, start, pieces)
    root = Node("map", start, end, {})
    for section in _sections(text, start, end):
        if judges := _JUDGES.match(text, *section):
            header = pieces.parse(_parse_section, text[section.start : judges.end()], section.start)
            rest = Span(judges.end(), section.end)
            listed = _read_judges(text, rest, len(judges[1]), pieces)
            entries = [(key, listed) for key, _ in _node(header).entries.values()]
        else:
            parsed = pieces.parse(_parse_section, text[section.start : section.end], section.start)
            entries = list(_node(parsed).entries.values())
        for key, value in entries:
            if key.text in root.entries:
                pieces.findings.append(syntax_errors.duplicate_key(key))
            else:
                root.put(key, value)
    return root


def _document_end(text: str, start: int, pieces: Pieces) -> int:
    marker = _MARKER.search(text, start)
    if not marker:
        return len(text)
    if not _ONLY_MARKERS.fullmatch(text, marker.end()):
        where = Span(marker.start() + 1, marker.end())
        pieces.findings.append(syntax_errors.second_document(where))
    return marker.start() + 1


def _sections(text: str, start: int, end: int) -> list[Span]:
    sections: list[Span] = []
    for cut in _cut(_NEXT_KEY, text, start, end):
        # A judge's key that has lost its indentation must not take the later judges with it.
        stray = _STRAY_KEY.match(text, *cut)
        is_stray = stray and stray[1] not in pack_schema()["properties"]
        if is_stray and sections and _JUDGES.match(text, *sections[-1]):
            sections[-1] = Span(sections[-1].start, cut[1])
        else:
            sections.append(Span(*cut))
    return sections


def _cut(next_line: re.Pattern[str], text: str, start: int, end: int) -> Iterable[tuple[int, int]]:
    cuts = [start, *[line.start() + 1 for line in next_line.finditer(text, start, end)], end]
    if len(cuts) > limits.MAX_PIECES + 1:
        raise LimitError(limits.TOO_MANY_PIECES, cuts[limits.MAX_PIECES])
    return pairwise(cuts)


def _read_judges(text: str, within: Span, indent: int, pieces: Pieces) -> Node:
    next_dash = re.compile(rf"\n {{0,{indent}}}-(?![^ \t\r\n])")
    dashes = [
        _node(pieces.parse(_parse_item, text[start:end], start))
        for start, end in _cut(next_dash, text, *within)
    ]
    columns = Counter([dash.column for dash in dashes])
    column = columns.most_common(1)[0][0]
    if len(columns) > 1:
        message = f"The other judges' `-` is in column {column + 1}. Indent this judge to match."
        pieces.findings += [
            syntax_errors.SYNTAX.at(Span(dash.start, dash.start + 1), message)
            for dash in dashes
            if dash.column != column and not dash.items[0].broken
        ]
    items = [dash.items[0] for dash in dashes]
    values = [item.value for item in items]
    return Node("list", dashes[0].start, dashes[-1].end, values, column=column, _items=items)


def _parse_section(text: str, base: int, anchors: Anchors) -> Parsed:
    """A map with this section's key in it, whatever went wrong."""
    parsed = parse_yaml(text, base, anchors)
    if not parsed.broken:
        return parsed
    section = Node("map", base, base + len(text.rstrip()), {})
    for key, value in parsed.node.entries.values() if parsed.node else ():
        section.put(key, value.cut_short())
    if not section.entries:
        name = text.partition(":")[0].strip("\"' ")
        key = Node("scalar", base, base + len(name), name, name, name)
        section.put(key, Node("scalar", key.end, section.end, None, broken=True))
    parsed.node = section
    return parsed


def _parse_item(text: str, base: int, anchors: Anchors) -> Parsed:
    """A list of one judge, whatever went wrong."""
    parsed = parse_yaml(text, base, anchors)
    if not parsed.broken:
        return parsed
    dash, end = text.index("-"), base + len(text.rstrip())
    if parsed.node and parsed.node.items and parsed.node.items[0].start >= base:
        judge = parsed.node.items[0].cut_short()
        judge.end = max(judge.start, end)
    else:
        judge = Node("scalar", base + dash, end, None, broken=True)
    parsed.node = Node("list", base + dash, end, [], column=dash)
    parsed.node.append(judge)
    return parsed


def _node(parsed: Parsed) -> Node:
    assert parsed.node, "a piece starts with a key or a dash, so it is never empty"
    return parsed.node
