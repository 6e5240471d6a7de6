"""A manifest as it was judged: the agent's, but with the runners' sections as they were."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from arena_ls.runner.protection.runner_config import (
    Section,
    changed_sections,
    possible_sections,
    with_sections_restored,
)

_MOST_SECTIONS = 8


def restorations(path: str, before: bytes, after: bytes) -> Iterator[tuple[list[Section], bytes]]:
    """Each way in which it may have been judged. A run records only the hash of the one."""
    changed = changed_sections(path, possible_sections(path, before, after), before, after)
    for size in range(len(changed), 0, -1) if len(changed) <= _MOST_SECTIONS else [len(changed)]:
        for sections in combinations(changed, size):
            yield list(sections), with_sections_restored(path, sections, before, after)


def in_own_layout(
    path: str, sections: Sequence[Section], before: bytes, after: bytes
) -> bytes | None:
    """The judged manifest with the comments and layout that its judged copy was stripped of."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    pieces = list(_pieces(old, new))
    chosen = [was for was, _ in pieces]
    for at, (was, now) in enumerate(pieces):
        chosen[at] = now
        if was != now and changed_sections(path, sections, before, b"".join(chosen)):
            chosen[at] = was
    content = b"".join(chosen)
    # Given back as it is only if it means the same as the agent's, these sections aside.
    if with_sections_restored(path, sections, content, after) == content:
        return content
    has_comments = re.search(rb"[#;]", after) and not path.endswith(".json")
    return None if has_comments else with_sections_restored(path, sections, before, after)


def _pieces(old: list[bytes], new: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The file in pieces, as each was and is. A new table is a piece of its own."""
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        was, now = old[start:end], new[new_start:new_end]
        if len(was) == len(now):
            yield from zip(was, now, strict=True)
        else:
            first, *tables = re.split(rb"(?m)^(?=\[)", b"".join(now))
            yield b"".join(was), first
            yield from ((b"", table) for table in tables)
