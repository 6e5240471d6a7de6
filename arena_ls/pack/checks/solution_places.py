"""Where a pack names its wrong solutions."""

from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.nodes import Node


def wrong_solution_nodes(document: SyntaxTree) -> list[Node]:
    """The patch or commit of each, in the pack's order."""
    entry = document.root.entries.get("wrongSolutions") if document.root else None
    return [
        next((each.value for each in item.entries.values()), item)
        for item in (entry.value.items if entry else ())
    ]
