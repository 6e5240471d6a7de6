"""Ranking a history's commits by how good a pack each would make, without running anything."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from arena_ls.ecosystems.files import SOURCE_SUFFIXES, is_dependency_file
from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.repository.history import is_shallow as is_shallow
from arena_ls.repository.history import log_with_line_counts
from arena_ls.repository.location import top_level
from arena_ls.scaffold.commits.drafting import draft_from
from arena_ls.scaffold.commits.roles.sorting import kind_of
from arena_ls.scaffold.mining.inline_tests import TestLines, inline_test_lines
from arena_ls.scaffold.mining.unnamed_tests import unnamed_tests

DEFAULT_DEPTH = 1000
_YEARS_OF_SUPPORT = 5
"""About how long a release of a language, and the packages for it, stay easy to install."""

_FIX = re.compile(r"\b(fix\w*|bug\w*|regression|crash\w*|incorrect\w*|wrong\w*|handle\w*)\b", re.I)
_FEATURE = re.compile(r"\b(feat|add\w*|support\w*|allow\w*|implement\w*)\b", re.I)
_CHORE = re.compile(
    r"\b(refactor\w*|renam\w+|bump|revert|release|typos?|lint\w*|style\w*|reformat\w*|clean ?up"
    r"|chore|docs?|ci|pre-commit|upgrade|drop|typing|type hints?|mypy|ruff|prettier|deps|perf"
    r"|simplif\w+|migrat\w+|spelling|wording|fix tests?|clippy|\w*fmt|(cargo|go) fix|edition"
    r"|(compil\w+|deprecation|build) warnings?"
    r"|update (\w+ )?(dependencies|requirements|project))\b",
    re.I,
)


@dataclass(frozen=True)
class Candidate:
    commit: str
    subject: str
    date: str
    sources: list[str]
    tests: list[str]
    source_lines: int
    test_lines: int
    promise: float
    """Only for ordering: it measures nothing."""


def candidates(repo: Path, *, depth: int = DEFAULT_DEPTH) -> list[Candidate]:
    """Of the last `depth` commits, those that change both code and tests, best first."""
    if top_level(repo.resolve()) is None:
        raise ArenaError(f"{repo} is not in a git repository.", remedy=Remedy("choose-repository"))
    found: dict[str, Candidate] = {}
    merges: dict[frozenset[str], str] = {}
    log = log_with_line_counts(repo, depth)
    inline = inline_test_lines(repo, depth, (line for entry in log for line in entry[4:]))
    changes = ([path for path, _, _ in _files(entry[4:])] for entry in log)
    unnamed = unnamed_tests(repo, log[0][0], changes) if log else set()
    for commit, parents, date, message, *counts in log:
        is_merge = " " in parents
        candidate = _candidate(
            commit, date, message, counts, inline.get(commit, {}), unnamed, is_merge=is_merge
        )
        if parents and candidate:
            # A merge of one commit repeats it, and the commit's own message says more.
            shape = frozenset(filter(None, counts))
            found.pop(merges.pop(shape, ""), None)
            found[commit] = candidate
            if is_merge:
                merges[shape] = commit
    # Not today's date, so that the same history has the same order next year.
    newest = _year(log[0][2]) if log else 0
    aged = (
        replace(each, promise=each.promise - _cost_of_age(newest - _year(each.date)))
        for each in found.values()
    )
    return sorted(aged, key=lambda each: -each.promise)


def _year(date: str) -> float:
    """With its fraction. A damaged commit has no date."""
    year, month, _ = date.split("-") if date else ("1970", "1", "")
    return int(year) + int(month) / 12


def _cost_of_age(years: float) -> float:
    """Old code is less like today's work, and very old code seldom builds."""
    return 0.4 * years + max(0, years - _YEARS_OF_SUPPORT)


def _candidate(
    commit: str,
    date: str,
    message: str,
    counts: list[str],
    inline: TestLines,
    unnamed: Collection[str],
    *,
    is_merge: bool,
) -> Candidate | None:
    sources: dict[str, int] = {}
    tests: dict[str, int] = {}
    growth = 0
    for path, added, removed in _files(counts):
        if (kind := kind_of(path)) == "test" or path in unnamed:
            tests[path] = added
            growth += added - removed
        elif kind == "source":
            sources[path] = added + removed
    for path, (added, removed) in inline.items():
        if path in sources and added + removed:
            tests[path] = added
            growth += added - removed
            sources[path] -= added + removed
            if sources[path] <= 0:
                del sources[path]
    if not any(path.endswith(SOURCE_SUFFIXES) for path in sources) or not any(tests.values()):
        return None
    subject, _, body = message.partition("\n")
    if is_merge and subject.startswith("Merge") and body.strip():
        subject = body.strip().partition("\n")[0]
    lines = sum(sources.values())
    # A lock file's lines are no work.
    written = [count for path, count in sources.items() if not is_dependency_file(path)]
    promise = (
        (3 if _FIX.search(subject) else 1.5 if _FEATURE.search(subject) else 0)
        - (4 if _CHORE.search(subject) else 0)
        - (3 if subject.startswith("Merge") else 0)
        + min(len(draft_from(message).prompt.split()), 40) / 20
        + min(sum(tests.values()), 10) / 10
        # A fix adds a case. Tests that are only reworded mostly pass before the commit too.
        - (2 if growth <= 0 else 0)
        # About 20 lines in one file is work enough to tell agents apart, and can be described.
        - abs(math.log((sum(written) + 1) / 20)) * 0.7
        - math.log2(len(sources)) * 0.7
        - math.log2(len(tests)) * 0.3
    )
    return Candidate(
        commit, subject, date, [*sources], [*tests], lines, sum(tests.values()), promise
    )


def _files(counts: list[str]) -> Iterator[tuple[str, int, int]]:
    for line in filter(None, counts):
        added, removed, path = line.replace("-\t-\t", "1\t0\t", 1).split("\t", 2)
        yield path, int(added), int(removed)
