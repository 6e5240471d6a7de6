"""The mutants of the lines that a patch changes, and the order in which to try them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from arena_ls.ecosystems.inline_tests import with_tests_of
from arena_ls.ecosystems.mutation import logic, values
from arena_ls.ecosystems.mutation.changes import Alteration
from arena_ls.ecosystems.mutation.source import Source, parsed

_OPERATORS = (
    *(logic.conditions, logic.negations, logic.operators, logic.calls),
    *(logic.statements, logic.rewrites, values.constants, values.strings, values.members),
)
_LARGEST = 1 << 20
_LONGEST_LINE = 1000
"""Anything larger or longer was written by a program."""


@dataclass(frozen=True)
class Mutant:
    id: str
    """It goes by the text of its line, so it holds when lines are added elsewhere."""
    path: str
    line: int
    """Counted from 1, in the patched file."""
    change: Alteration
    site: int
    """The first line of the construct, so that a long list counts as one place."""
    source: Source = field(repr=False)
    encoding: str

    @property
    def text(self) -> str:
        text, change = self.source.text, self.change
        return text[: change.start] + change.text + text[change.end :]

    @property
    def content(self) -> bytes:
        return self.text.encode(self.encoding)

    @property
    def diff(self) -> str:
        """One hunk, with no context."""
        text, change = self.source.text, self.change
        start, end = text.rfind("\n", 0, change.start) + 1, f"{text}\n".find("\n", change.end)
        old = text[start:end].splitlines()
        new = (text[start : change.start] + change.text + text[change.end : end]).splitlines()
        first = text.count("\n", 0, start) + 1
        heading = f"@@ -{first},{len(old)} +{first},{len(new)} @@"
        return "\n".join([heading, *(f"-{line}" for line in old), *(f"+{line}" for line in new)])

    def parses(self) -> bool:
        source = self.source
        return Source(source.grammar, source.language, self.text).errors <= source.errors

    def disables(self, other: "Mutant") -> bool:
        """If so, and this one survives, the other would tell nothing new."""
        start, end = self.change.disables or (0, 0)
        return other.path == self.path and start <= other.change.start < other.change.end <= end


def mutants_of(path: str, before: bytes, after: bytes) -> list[Mutant]:
    try:
        encoding, text = "utf-8", after.decode()
    except UnicodeDecodeError:
        encoding, text = "latin-1", after.decode("latin-1")
    source = parsed(path, text) if len(after) <= _LARGEST else None
    if source is None:
        return []
    lines = text.split("\n")
    replaced = _changed_lines(before.decode(encoding, "replace").split("\n"), lines)
    tests = _changed_lines(with_tests_of(path, after, b"").decode(encoding).split("\n"), lines)
    changed = frozenset(replaced.keys() - tests.keys())
    found: dict[tuple[int, int, str], Mutant] = {}
    seen: Counter[str] = Counter()
    for site, change in _changes(source, changed):
        old = text[change.start : change.end]
        first = text.count("\n", 0, change.start + len(old) - len(old.lstrip()))
        touched = changed.intersection(range(first, text.count("\n", 0, change.end) + 1))
        if not touched or old == change.text or change[:3] in found:
            continue
        line = min(touched)
        if change.subject and re.search(rf"{re.escape(change.subject)}(?!\w)", replaced[line]):
            continue
        name = "\0".join([path, lines[line].strip(), change.summary])
        seen[name] += 1
        mutant_id = hashlib.sha256(f"{name}\0{seen[name]}".encode()).hexdigest()[:8]
        found[change[:3]] = Mutant(mutant_id, path, line + 1, change, site, source, encoding)
    return list(found.values())


def in_order(mutants: Iterable[Mutant]) -> list[Mutant]:
    """Each place gets one mutant before any gets two. Ids settle ties, as a fixed shuffle."""
    turns: Counter[tuple[str, int]] = Counter()
    keyed = []
    for mutant in sorted(mutants, key=lambda each: (each.change.rank, each.id)):
        turns[mutant.path, mutant.site] += 1
        keyed.append((turns[mutant.path, mutant.site], mutant))
    return [mutant for _, mutant in sorted(keyed, key=lambda pair: pair[0])]


def _changes(source: Source, lines: frozenset[int]) -> Iterator[tuple[int, Alteration]]:
    for node in source.mutable_nodes(lines):
        for operator in _OPERATORS:
            for change in operator(node, source):
                yield node.range().start.line, change


def _changed_lines(before: list[str], after: list[str]) -> dict[int, str]:
    """Each with the text that it replaces. One that is only indented anew is not changed."""
    if before == after:
        return {}
    old, new = ([line.strip() for line in lines] for lines in (before, after))
    changed: dict[int, str] = {}
    for tag, low, high, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lines = (line for line in range(start, end) if len(new[line]) <= _LONGEST_LINE)
        changed |= dict.fromkeys(lines, "\n".join(old[low:high])) if tag != "equal" else {}
    return changed
