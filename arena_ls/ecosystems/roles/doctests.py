"""Examples in a source file's documentation that a runner takes for tests."""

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


def _comments(path: str, content: bytes) -> Mapping[str, DocComment]:
    ecosystem = ecosystem_of(path)
    read = ecosystem.tools().doc_comments if ecosystem else None
    return read(content) if read else {}
