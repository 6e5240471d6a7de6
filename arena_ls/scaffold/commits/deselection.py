"""Keeps tests from running. A test that is only left off the lists could still fail the run."""

from collections.abc import Collection

from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import SEPARATOR
from arena_ls.ecosystems.testing.catalog import runner_named, runner_of_file
from arena_ls.scaffold.commits.changes import CommitChange


def without(
    tests: Check, unwanted: Collection[str], fixed: Collection[str], kept: Collection[str]
) -> tuple[Check, set[str]]:
    """The changed check, and which of the fixed and kept tests go with the unwanted ones."""
    # The ids can show the runner where the command hides it, as `make test` does.
    shown = {runner_of_file(name.partition(SEPARATOR)[0]) for name in unwanted if SEPARATOR in name}
    runner = (shown.pop() if len(shown) == 1 else None) or runner_named(tests.runner)
    if runner is None or not unwanted:
        return tests, set()
    return runner.skip(tests, sorted(unwanted), fixed, [*fixed, *kept])


def only_changed(tests: Check, change: CommitChange) -> Check | None:
    return only_files(tests, list(filter(is_named_as_test, change.surviving_tests)))


def only_files(tests: Check, paths: Collection[str]) -> Check | None:
    """The check on these test files alone, if its runner can be limited to them."""
    folder = f"{tests.cwd}/" if tests.cwd else ""
    files = [path.removeprefix(folder) for path in paths if path.startswith(folder)]
    runner = runner_named(tests.runner)
    return runner.only(tests, files) if runner and files else None
