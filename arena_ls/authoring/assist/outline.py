"""A pack's outline: its top-level keys, with judges, steps and solutions under them."""

from dataclasses import dataclass
from typing import Literal

from arena_ls.authoring.analysis import Analysis, PlacedJudge
from arena_ls.pack.findings import Span
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.phrases import shortened

_MAX_NAME = 80


@dataclass(frozen=True)
class Heading:
    name: str
    detail: str
    kind: Literal["key", "judge", "item"]
    span: Span
    selection: Span
    """What to show on jumping there. It lies inside `span`."""
    children: "tuple[Heading, ...]" = ()


def outline(analysis: Analysis) -> list[Heading]:
    judges = {judge.node.start: judge for judge in analysis.judges}
    headings = []
    for name, (key, value) in analysis.keys.items():
        span = Span(key.start, max(key.end, value.end))
        # An alias has its anchor's offsets, and a heading must lie inside its parent.
        items = [item for item in value.items if key.end <= item.start and item.kind == "map"]
        children = tuple(
            _judge(judges[item.start]) if item.start in judges else _item(item) for item in items
        )
        selection = Span(key.start, key.end)
        headings.append(
            Heading(_short(name) or '""', _short(value.text), "key", span, selection, children)
        )
    return headings


def _judge(judge: PlacedJudge) -> Heading:
    critical = ", critical" if judge.model and judge.model.critical else ""
    name = _short(judge.label or "") or _short(judge.id) or "judge"
    span = Span(judge.node.start, judge.node.end)
    detail = f"{judge.type or 'unknown type'}{critical}"
    return Heading(name, detail, "judge", span, Span(span.start, span.start))


def _item(item: Node) -> Heading:
    texts = [entry.value.text for entry in item.entries.values()]
    label = item.get("label")
    names = [_short(text) for text in ([label.text] if label else []) + texts]
    span = Span(item.start, item.end)
    return Heading(
        next(filter(None, names), "item"), "", "item", span, Span(span.start, span.start)
    )


def _short(text: str) -> str:
    return shortened(" ".join(text[: 4 * _MAX_NAME].split()), _MAX_NAME)
