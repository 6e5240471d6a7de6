"""Adds an item to one of a pack's top-level lists, and leaves the rest of the text as it is."""

import json
import re
from collections.abc import Mapping, Sequence

from arena_ls.pack.findings import Edit
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import yaml_scalar

_LINE = re.compile(r"[^\r\n]+")
_NO_CONTENT = re.compile(r"\s*(#.*)?|(\.\.\.|---)(\s.*)?")


def with_item(
    text: str, root: Node, key: str, item: Mapping[str, str], *, after: Sequence[str]
) -> str:
    """A list that is not there yet follows the first key of `after` that is."""
    if key not in root.entries:
        before = next(name for name in after if name in root.entries)
        edit = _new_list(text, root, key, item, before)
    elif root[key].style == "flow":
        edit = _in_brackets(text, root[key], _braced(item, as_json=root.style == "flow"))
    else:
        lines = _lines_of(text, root, key)
        indent = next(line[0] for line in lines if line[0].lstrip().startswith("-")).split("-")[0]
        edit = Edit(lines[-1].end(), lines[-1].end(), _dashed(item, indent))
    newline = "\r\n" if "\r\n" in text else "\n"
    return text[: edit.start] + edit.text.replace("\n", newline) + text[edit.end :]


def _new_list(text: str, root: Node, key: str, item: Mapping[str, str], before: str) -> Edit:
    name, value = root.entries[before]
    if root.style == "flow":
        member = f'"{key}": [{_braced(item, as_json=True)}]'
        return Edit(value.end, value.end, f",{_gap_before(text, name)}{member}")
    end, indent = _lines_of(text, root, before)[-1].end(), " " * root.column
    return Edit(end, end, f"\n{indent}{key}:{_dashed(item, indent + '  ')}")


def _in_brackets(text: str, node: Node, item: str) -> Edit:
    if not node.items:
        return Edit(node.start + 1, node.start + 1, item)
    last = node.items[-1]
    return Edit(last.end, last.end, f",{_gap_before(text, last)}{item}")


def _gap_before(text: str, node: Node) -> str:
    """What sets a neighbour apart in the same way: a line of its own, or a space."""
    lead = text[text.rfind("\n", 0, node.start) + 1 : node.start]
    return " " if lead.strip() else f"\n{lead}"


def _lines_of(text: str, root: Node, key: str) -> list[re.Match[str]]:
    """An entry's lines with content. Keys bound it, since an alias has its anchor's offsets."""
    start = root.entries[key].key.start
    later = (name.start for name, _ in root.entries.values() if name.start > start)
    lines = _LINE.finditer(text, start, min(later, default=len(text)))
    return [line for line in lines if not _NO_CONTENT.fullmatch(line[0])]


def _dashed(item: Mapping[str, str], indent: str) -> str:
    return f"\n{indent}- " + f"\n{indent}  ".join(_pairs(item))


def _braced(item: Mapping[str, str], *, as_json: bool) -> str:
    return json.dumps(item, ensure_ascii=False) if as_json else f"{{{', '.join(_pairs(item))}}}"


def _pairs(item: Mapping[str, str]) -> list[str]:
    return [f"{key}: {yaml_scalar(value)}" for key, value in item.items()]
