"""The runs of a commit's tests: the four that a proof needs, and more only where there is doubt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from arena_ls.ecosystems.recipe import Check
from arena_ls.runner.proof.proving import REFERENCE_RUNS
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.deselection import without
from arena_ls.scaffold.commits.diagnosis import (
    DraftRun,
    check_works,
    nothing_fixed,
)
from arena_ls.scaffold.commits.tallying import SortedTests, may_be_renamed, tally, under_first_ids

_MOST_COMMANDS = 3

CommitState = Literal["before", "after", "after-without-documents"]
RunTests = Callable[[Check, CommitState], DraftRun]


@dataclass
class Rounds:
    """The runs of one command."""

    tests: Check
    before: list[DraftRun] = field(default_factory=list)
    after: list[DraftRun] = field(default_factory=list)
    without_documents: DraftRun | None = None
    """Set only if the commit's documents made a difference."""


def observe(
    change: CommitChange, tests: Check, run: RunTests, begun: Rounds | None = None
) -> tuple[Rounds, SortedTests]:
    """Starts again with another command when a flaky or broken test has to be skipped.

    A skip that takes another test with it, as planned or as seen, is given up for an exemption.
    """
    rounds, found = begun or Rounds(tests), SortedTests()
    unwanted: set[str] = set()
    needed: set[str] = set()
    for number in range(1, _MOST_COMMANDS + 2):
        for _ in _fill(rounds, change, run):
            if rounds.tests != tests and not needed <= _tests_run(rounds):
                rounds = Rounds(tests)
                break
            found = _sorted(change, rounds, earlier=found)
            if not found.fixed:
                raise nothing_fixed(change, found, rounds.after[0])
            if number < _MOST_COMMANDS and unwanted != found.flaky | found.broken:
                unwanted = found.flaky | found.broken
                skipping, gone = without(tests, unwanted, found.fixed, found.kept)
                usable = found.fixed | found.kept
                if skipping != rounds.tests and not usable & gone:
                    rounds, needed = Rounds(skipping), usable - found.globs.keys()
                    break
        else:
            break
    return rounds, found


def _tests_run(rounds: Rounds) -> set[str]:
    return {
        name for each in rounds.after for name, now in each.statuses.items() if now != "skipped"
    }


def _fill(rounds: Rounds, change: CommitChange, run: RunTests) -> Iterator[None]:
    """Pauses whenever there is something new to sort."""

    def after() -> DraftRun:
        latest = run(rounds.tests, "after")
        check_works(change, rounds.tests, latest)
        return latest

    [first] = rounds.after = rounds.after or [after()]
    [before] = rounds.before = rounds.before or [run(rounds.tests, "before")]
    if may_be_renamed(before.statuses, first.statuses):
        rounds.after.append(after())
    yield
    # One failure of a test that the commit did not touch may be chance.
    if any(
        file not in change.files_with_tests
        and (before.statuses.get(name), first.statuses[name]) == ("failed", "passed")
        for name, file in first.result.test_files.items()
    ):
        rounds.before.append(run(rounds.tests, "before"))
        yield
    while rounds.tests.may_miss and len(rounds.before) < REFERENCE_RUNS:
        rounds.before.append(run(rounds.tests, "before"))
        yield
    if change.documents:
        # No agent would repeat the changelog. If it changes no result, this run counts as any.
        bare = run(rounds.tests, "after-without-documents")
        if bare.agrees_with(first):
            rounds.after.append(bare)
        else:
            rounds.without_documents = bare
    while len(rounds.after) < REFERENCE_RUNS:
        rounds.after.append(after())
        yield


def _sorted(change: CommitChange, rounds: Rounds, *, earlier: SortedTests) -> SortedTests:
    own = {
        name
        for each in (rounds.before[0], rounds.after[0])
        for name, file in each.result.test_files.items()
        if change.comes_with_source(name, file)
        and (name not in rounds.after[0].statuses or change.changes_doctest(name, file) is None)
    }
    others = [each.statuses for each in (*rounds.before, rounds.without_documents) if each]
    now, was, globs = under_first_ids([each.statuses for each in rounds.after], others)
    bare = was.pop() if rounds.without_documents else None
    found = tally(was, now, own)
    found.globs = globs
    if bare is not None:
        needy = {name for name in found.fixed | found.kept if bare.get(name) != "passed"}
        found.red |= needy & found.fixed
        found.broken |= needy & found.kept
    found.flaky |= earlier.flaky
    found.broken = (found.broken | earlier.broken) - found.flaky
    found.red -= found.flaky
    found.fixed -= found.unusable
    found.kept -= found.unusable
    # Some runners leave a skipped test out of their report, and others list it.
    ran = {name for run in (*was, *now) for name, status in run.items() if status != "skipped"}
    found.absent = found.unusable - ran
    return found
