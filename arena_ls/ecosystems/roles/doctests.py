"""Examples in a source file's documentation that a runner takes for tests."""

import re
from collections.abc import Mapping

from arena_ls.ecosystems.files import ecosystem_of
from arena_ls.ecosystems.tools import DocComment


def may_hold_doctests(path: str) -> bool:
    ecosystem = ecosystem_of(path)
    return ecosystem is not None and ecosystem.tools().doc_comments is not None


def with_doctests_of(path: str, content: bytes, other: bytes) -> bytes:
    """One version of a file, in which each item has at least the examples that it has in another.

    Those that it adds after them stay, since writing examples may be the task.
    """
    ours = _comments(path, content)
    wanted = [
        (ours[item], other[theirs.start : theirs.end])
        for item, theirs in _comments(path, other).items()
        if item in ours and ours[item].examples[: len(theirs.examples)] != theirs.examples
    ]
    for place, text in sorted(wanted, key=lambda pair: pair[0].start, reverse=True):
        content = content[: place.start] + text + place.separator + content[place.end :]
    return content


def lasting_items(path: str, old: bytes, new: bytes) -> dict[str, bool]:
    """The names of the items that both versions have, and whether their examples differ."""
    before, after = _comments(path, old), _comments(path, new)
    found: dict[str, bool] = {}
    for item in before.keys() & after.keys():
        name = item_of(item)
        found[name] = found.get(name, False) or before[item].examples != after[item].examples
    # An id gives too little to tell an old item from a new one of the same name.
    new_names = {item_of(item) for item in after.keys() - before.keys()}
    return {name: differs for name, differs in found.items() if name and name not in new_names}


def item_of(test: str) -> str:
    """The last name in a doctest's id, as in `src/a.rs::Cart<T>::add (doctest 2)`."""
    words = re.findall(r"\w+|::$", re.sub(r"<[^:]*>| ?\(doctest.*", "", test))
    return words[-1] if words else ""


def _comments(path: str, content: bytes) -> Mapping[str, DocComment]:
    ecosystem = ecosystem_of(path)
    read = ecosystem.tools().doc_comments if ecosystem else None
    return read(content) if read else {}
