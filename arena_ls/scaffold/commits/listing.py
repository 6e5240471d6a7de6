"""A judge's lists of tests, shortened with globs."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass, replace

from arena_ls.ecosystems.reports.cases import SEPARATOR
from arena_ls.scaffold.commits.tallying import SortedTests
from arena_ls.text.phrases import counted

_SPELLED_OUT = 12
_MOST_LINES = 30
_GLOB_SIGN = re.compile(r"[*?{}\\]|$")


@dataclass(frozen=True)
class Lists:
    fail_to_pass: list[str]
    least_fixed: int
    """How many tests `fail_to_pass` stands for, if it has globs."""
    exempt: list[str]
    fixed_count: str
    kept_count: str
    pass_to_pass: list[str]
    """Old tests that the baseline cannot see, since the new ones beside them do not load."""


def lists_of(tally: SortedTests, unchanged: Set[str] = frozenset()) -> Lists:
    """`unchanged` are those of the fixed tests that only failed to load."""

    def covering(wanted: Set[str], others: set[str]) -> set[str]:
        changing = wanted & tally.globs.keys()
        return _covering(wanted - changing, others) | {tally.globs[name] for name in changing}

    tally = replace(tally, fixed=tally.fixed - unchanged, kept=tally.kept | unchanged)
    fixed = covering(tally.fixed, tally.unusable | tally.kept)
    # A few tests that have always failed may be flaky too. Many have a cause in common.
    # A whole build that always fails must still be named, or it would fail every answer.
    builds = {name for name in tally.red if SEPARATOR not in name}
    doubtful = next((each for each in (tally.red, builds) if len(each) <= _SPELLED_OUT), set())
    exempt = (tally.flaky | tally.broken | tally.removed | doubtful) - tally.absent
    return Lists(
        fail_to_pass=sorted(fixed),
        least_fixed=len(tally.fixed) if fixed != tally.fixed else 0,
        exempt=sorted(covering(exempt, tally.fixed | tally.kept)),
        fixed_count=counted(len(tally.fixed), "test"),
        kept_count=counted(len(tally.kept), "test"),
        pass_to_pass=sorted(covering(unchanged, tally.unusable | tally.fixed)),
    )


def _covering(wanted: Collection[str], others: Collection[str]) -> set[str]:
    """Ids and globs that match every wanted test and no other."""
    names = set(wanted)
    # Ever coarser: a file or a class or a function's cases, then a folder, then any shared start.
    for boundary, enough in (
        (r"::|\[| ", _SPELLED_OUT),
        (r"::|\[| |/", _MOST_LINES),
        (".", _MOST_LINES),
    ):
        if len(names) <= enough:
            break
        names = _grouped(wanted, sorted(others), boundary)
    return names


def _grouped(wanted: Collection[str], others: list[str], boundary: str) -> set[str]:
    members = defaultdict(list)
    for name in wanted:
        # A glob that is also a test's own id would select that test alone.
        starts = (start for start in _starts(name, boundary) if f"{start}*" not in wanted)
        free = (start for start in starts if not _starts_any(start, others))
        members[next(free, None)].append(name)
    names = set(members.pop(None, []))
    for start, group in members.items():
        names.add(f"{start}*" if len(group) > 1 else group[0])
    return names


def _starts(name: str, boundary: str) -> Iterator[str]:
    usable = _GLOB_SIGN.split(name, maxsplit=1)[0]
    # Inside a file's name, only a folder's end is a place to cut.
    file_end = max(name.find(SEPARATOR), 0)
    for found in re.finditer(boundary, usable):
        if found.end() >= file_end + len(SEPARATOR) or found[0] == "/":
            yield usable[: found.end()]


def _starts_any(start: str, names: list[str]) -> bool:
    at = bisect_left(names, start)
    return at < len(names) and names[at].startswith(start)
