"""YAML text to nodes, by way of libyaml's events. A syntax error leaves what came before it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import yaml

from arena_ls.pack.findings import Finding, Span
from arena_ls.pack.syntax import comments, limits
from arena_ls.pack.syntax import errors as syntax_errors
from arena_ls.pack.syntax.limits import LimitError
from arena_ls.pack.syntax.nodes import Alias, Anchor, Node, Parsed
from arena_ls.pack.syntax.scalars import typed, typed_as_yaml_1_1

Anchors = Mapping[str, tuple[Anchor, Node]]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PROPERTIES = re.compile(r"(?:[&!]\S*\s*)*")
_CORE_TAG = "tag:yaml.org,2002:"
# libyaml ends lines at these, as YAML 1.1 does. While it reads, private-use characters stand in.
_OLD_LINE_ENDS = "\x85\u2028\u2029"
_STAND_INS = "\U0010fff0\U0010fff1\U0010fff2"
_HIDE = str.maketrans(_OLD_LINE_ENDS, _STAND_INS)
_RESTORE = str.maketrans(_STAND_INS, _OLD_LINE_ENDS)
_UNUSUAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def parse_yaml(text: str, base: int, anchors: Anchors) -> Parsed:
    """Offsets count from `base`. Aliases may refer to `anchors`, which came earlier."""
    return _Builder(text, base, anchors).build()


@dataclass(slots=True)
class _Open:
    """A collection whose end has not come yet."""

    node: Node
    anchor: Anchor | None
    key: Node | None = None
    merged: list[Node] = field(default_factory=list)
    repeated: list[Node] = field(default_factory=list)


class _YamlSyntaxError(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class _Builder:
    def __init__(self, text: str, base: int, earlier: Anchors) -> None:
        self.text = text
        self.base = base
        self.earlier = earlier
        self.own: dict[str, tuple[Anchor, Node]] = {}
        self.parsed = Parsed()
        self.open: list[_Open] = []
        self.size = 0
        self.typed: Callable[[str], Any] = typed
        self.has_stand_ins = False
        self.has_comments = "#" in text
        self.commented: Node | None = None
        """The last scalar, if it is unquoted and a comment follows it."""

    def build(self) -> Parsed:
        try:
            self._read(_LOADER(self._readable()))
        except yaml.MarkedYAMLError as error:
            # libyaml looks ahead, and so can meet its own limit on depth before we meet ours.
            if error.problem_mark and re.search("exceed|depth|nest", error.problem or ""):
                raise LimitError(limits.TOO_DEEP, self.base + error.problem_mark.index) from None
            cut = self._cut_by_comment(error.problem_mark.index if error.problem_mark else 0)
            self._give_up(cut or syntax_errors.explain(error, self.text, self.base))
        except _YamlSyntaxError as mistake:
            self._give_up(mistake.finding)
        self.parsed.anchors = list(self.own.values())
        return self.parsed

    def _cut_by_comment(self, error_at: int) -> Finding | None:
        """A comment has taken a closing bracket, or has ended a text that goes on below."""
        scalar = self.commented
        if scalar is None or not self.open:
            return None
        end = scalar.end - self.base + len(scalar.comment_after)
        if self.open[-1].node.style == "flow":
            is_cause = not scalar.comment_after.lstrip().startswith("# ") and (
                self.text.startswith((",", "]", "}"), end)
            )
        else:
            is_cause = "\n" in self.text[scalar.end - self.base : error_at] and error_at < end
        if not is_cause:
            return None
        return syntax_errors.SYNTAX.at(
            comments.comment_span(scalar),
            f"{comments.why_cut(scalar)} Put the text in quotes.",
            comments.quoting_with_comments(scalar),
        )

    def _readable(self) -> str:
        if not _UNUSUAL.search(self.text):
            return self.text
        self.has_stand_ins = True
        hidden = self.text.translate(_HIDE)
        if control := _UNUSUAL.search(hidden):
            raise _YamlSyntaxError(syntax_errors.control_character(control, self.base))
        return hidden

    def _read(self, loader: Any) -> None:
        while (event := loader.get_event()) is not None:
            kind = type(event)
            if kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self._begin(event, is_map=kind is yaml.MappingStartEvent)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                if self.open[-1].node.style == "flow":
                    self.open[-1].node.end = self.base + event.end_mark.index
                self._close()
            elif kind is yaml.AliasEvent:
                self._alias(event)
            elif kind is yaml.DocumentStartEvent:
                if self.parsed.node:
                    start = self.base + event.start_mark.index
                    raise _YamlSyntaxError(syntax_errors.second_document(Span(start, start + 3)))
                if event.version == (1, 1):
                    self.typed = typed_as_yaml_1_1

    def _scalar(self, event: Any) -> None:
        start, end = event.start_mark.index, event.end_mark.index
        text, style, source = event.value, event.style or "", self.text[start:end]
        if self.has_stand_ins:
            text = text.translate(_RESTORE)
        anchor, is_text = None, bool(style)
        if event.anchor or event.tag:
            anchor = self._anchor(event)
            if event.tag and not text and not style and not event.tag.startswith(_CORE_TAG):
                raise _YamlSyntaxError(syntax_errors.unquoted_value(self.text, start, self.base))
            if event.tag:
                is_text = event.tag.removeprefix(_CORE_TAG) not in ("int", "float", "bool", "null")
            source = _PROPERTIES.sub("", source, count=1)
            start = end - len(source)
        if style in ("|", ">"):
            source = source.rstrip()
        start += self.base
        value = text if is_text else self.typed(text)
        node = Node("scalar", start, start + len(source), value, text, source, style)
        node.column = event.start_mark.column
        node.size += len(text) // limits.CHARACTERS_PER_VALUE
        self._count(node.size, start)
        if anchor:
            self.own[anchor.name] = (anchor, node)
        if self.has_comments:
            self._note_comments(node)
        self._add(node, node.end)

    def _note_comments(self, scalar: Node) -> None:
        self.commented = None
        parent = self.open[-1] if self.open else None
        if scalar.style or parent is None or (parent.node.kind == "map" and parent.key is None):
            return
        start, end = scalar.start - self.base, scalar.end - self.base
        scalar.comment_after = comments.comment_after(self.text, end, parent.node)
        if parent.key and scalar.source:
            scalar.comment_before = comments.comment_before(
                self.text[parent.key.end - self.base : start], parent.node
            )
        self.commented = scalar if scalar.comment_after else None

    def _begin(self, event: Any, *, is_map: bool) -> None:
        # A block's start mark is at its anchor or tag, which may be on the line above.
        mark = event.end_mark if event.anchor or event.tag else event.start_mark
        index, column = mark.index, mark.column
        if mark is event.end_mark and self.text[index - 1] in "[{-":
            index, column = index - 1, column - 1
        start = self.base + index
        if len(self.open) >= limits.MAX_DEPTH:
            raise LimitError(limits.TOO_DEEP, start)
        self._count(1, start)
        node = Node("map", start, start, {}) if is_map else Node("list", start, start, [])
        node.style, node.column = "flow" if event.flow_style else "", column
        parent = self.open[-1].node if self.open else None
        if parent and parent.kind == "list" and not parent.style and mark is event.start_mark:
            node.dash_column = parent.column
        self.open.append(_Open(node, self._anchor(event)))

    def _close(self) -> None:
        closed = self.open.pop()
        if closed.repeated:
            self._report_repeats(closed.node, closed.repeated)
        for merged in closed.merged:
            for name, (key, value) in merged.entries.items():
                if name not in closed.node.entries:
                    closed.node.put(key, value)
        if closed.anchor:
            self.own[closed.anchor.name] = (closed.anchor, closed.node)
        self._add(closed.node, closed.node.end)

    def _alias(self, event: Any) -> None:
        start, end = self.base + event.start_mark.index, self.base + event.end_mark.index
        known = self.own.get(event.anchor) or self.earlier.get(event.anchor)
        circular = any(o.anchor and o.anchor.name == event.anchor for o in self.open)
        if circular or not known:
            names = chain(self.earlier, self.own)
            raise _YamlSyntaxError(
                syntax_errors.bad_alias(Span(start, end), event.anchor, names, circular=circular)
            )
        anchor, node = known
        if len(self.open) + node.depth > limits.MAX_DEPTH:
            raise LimitError(limits.TOO_DEEP, start)
        self._count(node.size, start)
        self.parsed.aliases.append(Alias(anchor.name, start, end, Span(anchor.start, anchor.end)))
        # What is built on a broken anchor is as incomplete as the anchor.
        self.parsed.broken |= node.broken
        self._add(node, end)

    def _anchor(self, event: Any) -> Anchor | None:
        if not event.anchor:
            return None
        start = self.base + self.text.index("&" + event.anchor, event.start_mark.index)
        return Anchor(event.anchor, start, start + 1 + len(event.anchor))

    def _add(self, node: Node, end: int) -> None:
        if not self.open:
            self.parsed.node = node
            return
        parent = self.open[-1]
        parent.node.end = max(end, parent.node.end)
        if parent.node.kind == "list":
            parent.node.append(node)
        elif parent.key is None:
            parent.key = node
        else:
            key, parent.key = parent.key, None
            self._pair(parent, key, node)

    def _pair(self, parent: _Open, key: Node, value: Node) -> None:
        if key.kind != "scalar":
            self._spoil(syntax_errors.complex_key(key))
        elif key.source == "<<":
            sources = value.items if value.kind == "list" else [value]
            if any(source.kind != "map" for source in sources):
                self._spoil(syntax_errors.bad_merge(key))
            parent.merged += sources
        elif key.text in parent.node.entries:
            parent.repeated.append(key)
        else:
            parent.node.put(key, value)

    def _report_repeats(self, parent: Node, keys: list[Node]) -> None:
        if finding := syntax_errors.missing_dash(parent, keys):
            self._spoil(finding)
        else:
            self.parsed.findings += map(syntax_errors.duplicate_key, keys)

    def _count(self, size: int, offset: int) -> None:
        self.size += size
        if self.size > limits.MAX_VALUES:
            raise LimitError(limits.TOO_MANY_VALUES, offset)

    def _spoil(self, finding: Finding) -> None:
        if not self.parsed.broken:
            self.parsed.findings.append(finding)
        self.parsed.broken = True

    def _give_up(self, finding: Finding) -> None:
        self.parsed.findings.append(finding)
        self.parsed.broken = True
        while self.open:
            innermost = self.open[-1]
            innermost.node.broken = True
            if key := innermost.key:
                self._add(Node("scalar", key.end, key.end, None, broken=True), key.end)
            self._close()
