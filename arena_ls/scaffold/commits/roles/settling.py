"""Checks the roles of a commit's files against runs of its tests."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.roles.definitions import files_of_tests, has_title
from arena_ls.scaffold.commits.changes import CommitChange, read_change
from arena_ls.scaffold.commits.diagnosis import DraftRun, check_works
from arena_ls.scaffold.commits.observation import DraftWorkspace
from arena_ls.scaffold.commits.rounds import Rounds
from arena_ls.text.phrases import some_of

_MOST_TRIED_ALONE = 3
_LACKS = re.compile(
    r"(?i)no such file|ENOENT|not ?found|no module named|cannot (find|import)|has no attribute"
    r"|is not a function|unexpected keyword|positional argument"
)
_HIDDEN = (
    "The pack hides {} with the tests, since the product does not use it and it mends no test by "
    "itself. If it is a part of the fix, move it from hiddenFiles to expectedChangedPaths."
)
_ASKED = (
    "The pack asks the agent for the change to {}, since that alone makes a test pass. If only "
    "the tests use it, move it from expectedChangedPaths to hiddenFiles."
)


class Settled(NamedTuple):
    change: CommitChange
    rounds: Rounds
    """The runs so far that hold for it."""
    warnings: list[str]


def settle(change: CommitChange, tests: Check, workspace: DraftWorkspace) -> Settled:
    """After the commit all its files are there, so that run counts whatever their roles are."""
    after = workspace.run(tests, "after")
    check_works(change, tests, after)
    rounds, collected = Rounds(tests, after=[after]), _collected(change, after)
    reported = set(after.result.test_files.values())
    read = partial(
        read_change, change.repository, change.commit, collected=collected, reported=reported
    )
    change = read()
    workspace.hide_tests_of(change)
    if not change.unsure:
        return Settled(change, rounds, [])
    before = workspace.run(tests, "before")
    fixes = [
        path
        for group in _groups(change.unsure)
        if _mends_a_test(workspace.run_before_without(tests, group), before, after)
        for path in group
    ]
    hidden = [path for path in change.unsure if path not in fixes]
    warnings = [text.format(some_of(of)) for text, of in ((_ASKED, fixes), (_HIDDEN, hidden)) if of]
    if fixes:
        change = read(fixes=fixes)
        workspace.hide_tests_of(change)
    else:
        rounds.before.append(before)
    return Settled(change, rounds, warnings)


def _collected(change: CommitChange, after: DraftRun) -> set[str]:
    files = after.result.test_files
    # Some reports name no file, and then only a title can show where a test came from.
    nameless = [test for test in after.statuses if not files.get(test)]
    examples = {path for path in change.documents if path in files.values()}
    return (
        files_of_tests(files, change.file_after)
        | examples
        | {
            path
            for path in change.presumed
            for each in change.changed_tests(path)
            if any(has_title(test, each.title) for test in nameless)
        }
    )


def _groups(paths: Collection[str]) -> list[list[str]]:
    """Each costs a run."""
    if len(paths) <= _MOST_TRIED_ALONE:
        return [[path] for path in paths]
    by_folder = defaultdict(list)
    for path in paths:
        by_folder[posixpath.dirname(path)].append(path)
    return list(by_folder.values()) if len(by_folder) <= _MOST_TRIED_ALONE else [list(paths)]


def _mends_a_test(without: DraftRun, before: DraftRun, after: DraftRun) -> bool:
    """A fixture can also let a test pass, but a test that lacks one finds no file or no name."""
    return any(
        status == "failed"
        and before.statuses.get(test) == after.statuses.get(test) == "passed"
        and not _LACKS.search(without.failures.get(test, ""))
        for test, status in without.statuses.items()
    )
