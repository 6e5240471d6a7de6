"""How often, and on which files, a commit's tests are run before the proof."""

from collections.abc import Callable
from dataclasses import dataclass, field

from arena_ls.ecosystems.recipe import Check
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.deselection import only_files
from arena_ls.scaffold.commits.diagnosis import check_works, nothing_fixed
from arena_ls.scaffold.commits.tallying import SortedTests, tally

_ROUNDS = 2
"""Two are enough, since the proof runs the tests four more times."""
_ROUNDS_IN_DOUBT = 4
_QUICK_MS = 10_000

RunTests = Callable[[Check, str, str], JudgeResult]
"""Runs a check "before" or "after" the commit. The last argument names the round."""


@dataclass
class _SuiteRuns:
    """The runs of the whole suite."""

    before: list[JudgeResult] = field(default_factory=list)
    after: list[JudgeResult] = field(default_factory=list)


def observe(change: CommitChange, tests: Check, run: RunTests) -> SortedTests:
    whole = _SuiteRuns()
    may_focus, doubt = True, False
    for number in range(1, _ROUNDS_IN_DOUBT + 1):
        found = _whole_round(change, tests, run, whole)
        # A test that has only failed so far may be flaky too, and the proof would not notice.
        wanted = _ROUNDS_IN_DOUBT if doubt or found.flaky or found.red else _ROUNDS
        if number >= wanted:
            break
        is_due = number >= _ROUNDS or whole.after[0].duration_ms > _QUICK_MS
        if may_focus and is_due and not found.flaky:
            may_focus = False
            watched = found.fixed | found.red
            if focused := _focused(tests, watched, whole.after[0]):
                rounds = range(number + 1, wanted + 1)
                if all(_agrees(focused, watched, run, whole, each) for each in rounds):
                    break
                doubt = True
    return found


def _whole_round(
    change: CommitChange, tests: Check, run: RunTests, whole: _SuiteRuns
) -> SortedTests:
    name = f"round {len(whole.after) + 1}"
    whole.after.append(run(tests, "after", name))
    check_works(change, whole.after[-1])
    whole.before.append(run(tests, "before", name))
    own = {test for test, file in whole.after[0].test_files.items() if file in change.sources}
    was, now = ([each.tests or {} for each in runs] for runs in (whole.before, whole.after))
    found = tally(was, now, own)
    if not found.fixed:
        raise nothing_fixed(change, found, whole.after[-1])
    return found


def _focused(tests: Check, watched: set[str], after: JudgeResult) -> Check | None:
    """The check on the files of the watched tests, if that leaves any out."""
    if not watched <= after.test_files.keys():
        return None
    files = {after.test_files[name] for name in watched}
    return only_files(tests, sorted(files)) if files < set(after.test_files.values()) else None


def _agrees(
    focused: Check, watched: set[str], run: RunTests, whole: _SuiteRuns, number: int
) -> bool:
    """Whether the files' tests have the same results alone as in the whole suite."""
    for when, runs in (("after", whole.after), ("before", whole.before)):
        known = runs[0].tests or {}
        now = run(focused, when, f"round {number}, only the files that decide").tests or {}
        if any(now.get(name) != known.get(name) for name in watched | now.keys()):
            return False
    return True
