"""Sorting tests by what they did before and after a commit."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from arena_ls.ecosystems.files import ecosystem_of
from arena_ls.ecosystems.reports.cases import SEPARATOR
from arena_ls.ecosystems.reports.renaming import BY_FILE, glob_for, renames
from arena_ls.results.records.evidence import TestStatus

Statuses = Mapping[str, TestStatus]


@dataclass
class SortedTests:
    fixed: set[str] = field(default_factory=set)
    """Never passed before, and always after."""
    kept: set[str] = field(default_factory=set)
    """Always passed."""
    flaky: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)
    """Passed before, and no longer do: the judge would hold them against a right answer."""
    red: set[str] = field(default_factory=set)
    """Failed after, and never passed before."""
    skipped: set[str] = field(default_factory=set)
    """Skipped after the commit, or first passing in the source that it changed."""
    removed: set[str] = field(default_factory=set)
    """Passed before, inside source from which the commit takes them away."""
    absent: set[str] = field(default_factory=set)
    """The flaky and broken tests that the command no longer runs."""
    globs: dict[str, str] = field(default_factory=dict)
    """For each test whose id differs from run to run, what to list in its place."""

    @property
    def unusable(self) -> set[str]:
        return self.flaky | self.broken | self.red | self.skipped | self.removed


def may_be_renamed(before: Statuses, after: Statuses) -> bool:
    """Only another run after the commit can tell whether the commit or chance renamed a test."""
    return bool(_renames(before, after, after))


def under_first_ids(
    after: Sequence[Statuses], others: Sequence[Statuses]
) -> tuple[list[Statuses], list[Statuses], dict[str, str]]:
    """Both lists of runs with the ids of the first after the commit, and globs for changing ids."""
    first, seen = after[0], defaultdict[str, set[str]](set)

    def renamed(run: Statuses, changing: Collection[str]) -> Statuses:
        pairs = _renames(run, first, changing)
        for name, original in pairs.items():
            seen[original] |= {name, original}
        return {pairs.get(name, name): status for name, status in run.items()}

    now = [renamed(run, first) for run in after]
    rest = [renamed(run, list(seen)) for run in others]
    return now, rest, {name: glob_for(names) for name, names in seen.items()}


def _renames(run: Statuses, first: Statuses, changing: Collection[str]) -> dict[str, str]:
    gone = {name: first[name] for name in changing if name not in run}
    new = {name: status for name, status in run.items() if name not in first}
    return renames(gone, new, BY_FILE)


def tally(
    before: Sequence[Statuses], after: Sequence[Statuses], own: Collection[str]
) -> SortedTests:
    """`own` are tests inside the source that the commit changed. No agent would add them."""
    result = SortedTests()
    groups = [{_group(name) for name in run} for run in before]
    # In TAP no id names a file, so any failure that the commit ends may have hidden other tests.
    was_cut = [
        not run or any(s == "failed" and after[0].get(n) != s for n, s in run.items())
        for run in before
    ]
    for name in {name for run in (*before, *after) for name in run}:
        was, now = ({run.get(name) for run in runs} for runs in (before, after))
        if name in own and "passed" not in was:
            result.skipped.add(name)
        elif name in own and "passed" not in now:
            result.removed.add(name)
        elif len(now) > 1 or ("passed" in was and len(was) > 1):
            result.flaky.add(name)
        elif was == {"passed"}:
            (result.kept if now == {"passed"} else result.broken).add(name)
        elif now == {"failed"}:
            result.red.add(name)
        elif now == {"skipped"}:
            result.skipped.add(name)
        elif now == {"passed"} and all(
            name in run or (_could_not_run(name, run, present) if SEPARATOR in name else cut)
            for run, present, cut in zip(before, groups, was_cut, strict=True)
        ):
            result.fixed.add(name)
    return result


def _group(name: str) -> str:
    return name.partition(SEPARATOR)[0]


def _could_not_run(name: str, run: Statuses, groups: set[str]) -> bool:
    """Whether a failure kept the test from running. If not, the new source generates it."""
    group = _group(name)
    if group not in groups or group in run:
        return True
    # A panic in Go, or a failed parent in Node, keeps the tests after it from starting.
    ecosystem = ecosystem_of(group)
    return (ecosystem is None or ecosystem.failure_stops_file) and any(
        status == "failed" and _group(other) == group for other, status in run.items()
    )
