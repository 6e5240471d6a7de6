"""Sets a text, or adds to a list at any depth, and leaves the rest of the file as it is."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from arena_ls.errors import ArenaError
from arena_ls.pack.findings import Edit
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.editing import edited
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import double_quoted, yaml_scalar

Address = tuple[str | int, ...]
"""The keys and positions that lead to a value."""


def with_text(text: str, name: str, key: str, value: str) -> str:
    """For a top-level key that is there. `name` is the file's."""
    root = _root(text, name)
    old = root[key]
    if old.value == value:
        return text
    spellings = [double_quoted(value)]
    if root.style != "flow":
        indent = " " * (root.column + 2)
        block = "\n".join(["|", *(f"{indent}{line}".rstrip() for line in value.splitlines())])
        spellings.insert(0, block if "\n" in value else yaml_scalar(value))
    edits = (Edit(old.start, _end(text, old), spelling) for spelling in spellings)
    return _first_that_gives({**root.value, key: value}, text, name, key, edits)


def with_appended(text: str, name: str, address: Address, item: object, comment: str) -> str:
    """The list is made if it is missing. The comment is left out where it has no place."""
    root = _root(text, name)
    # Unlike a deep copy, this parts what aliases share: no other list may grow with this one.
    wanted = json.loads(json.dumps(root.value))
    parent, data = root, wanted
    for step in address[:-1]:
        parent, data = parent.items[step] if isinstance(step, int) else parent[step], data[step]
    key = str(address[-1])
    data[key] = [*(data.get(key) or []), item]
    return _first_that_gives(wanted, text, name, key, _appending(text, parent, key, item, comment))


def _appending(text: str, parent: Node, key: str, item: object, comment: str) -> Iterator[Edit]:
    present, as_json = parent.get(key), json.dumps(item, ensure_ascii=False)
    if present is None and parent.style == "flow":
        yield Edit(parent.start + 1, parent.start + 1, f'"{key}": [{as_json}], ')
    elif present is None:
        indent = " " * parent.column
        end = _line_end(text, _end(text, _last_leaf(parent)))
        yield Edit(end, end, f"\n{indent}{key}:{_dashed(item, f'{indent}  ', comment)}")
    elif present.style == "flow":
        end = present.items[-1].end if present.items else present.start + 1
        yield Edit(end, end, f", {as_json}" if present.items else as_json)
    elif present.items:
        first = text[text.rfind("\n", 0, present.start) + 1 : present.end]
        end = _line_end(text, _end(text, _last_leaf(present)))
        yield Edit(end, end, _dashed(item, " " * (len(first) - len(first.lstrip())), comment))


def _dashed(item: object, indent: str, comment: str) -> str:
    if not isinstance(item, dict):
        return f"\n{indent}- {_spelled(item)}  # {comment}"
    first, *rest = (f"{key}: {_spelled(value)}" for key, value in item.items())
    return f"\n{indent}- " + f"\n{indent}  ".join([f"{first}  # {comment}", *rest])


def _spelled(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    return yaml_scalar(value) if isinstance(value, str) else json.dumps(value)


def _last_leaf(node: Node) -> Node:
    children = [*node.items, *(entry.value for entry in node.entries.values())]
    if node.style == "flow" or not children:
        return node
    return _last_leaf(max(children, key=lambda child: child.start))


def _end(text: str, node: Node) -> int:
    """A block of text ends with line breaks, which stay where they are."""
    return node.start + len(text[node.start : node.end].rstrip())


def _line_end(text: str, offset: int) -> int:
    return offset + len(text[offset:].partition("\n")[0].removesuffix("\r"))


def _root(text: str, name: str) -> Node:
    root = SyntaxTree(text, name).root
    assert root is not None
    return root


def _first_that_gives(wanted: Any, text: str, name: str, key: str, edits: Iterable[Edit]) -> str:
    for edit in edits:
        root = SyntaxTree(result := edited(text, edit), name).root
        if root is not None and root.value == wanted:
            return result
    raise ArenaError(
        f"{key} in {name} cannot be changed as it is written. Write it with no anchor or alias."
    )
