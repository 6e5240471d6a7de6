"""Where a pack names its wrong and alternative solutions."""

from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.nodes import Node


def solution_nodes(document: SyntaxTree, key: str) -> list[Node]:
    """The patch or commit of each, in the pack's order."""
    entry = document.root.entries.get(key) if document.root else None
    return [
        next((each.value for each in item.entries.values()), item)
        for item in (entry.value.items if entry else ())
    ]
