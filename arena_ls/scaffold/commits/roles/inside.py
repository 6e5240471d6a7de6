"""The tests that a commit changes inside files that also hold a part of its fix."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena_ls.ecosystems.files import TEST_LISTS
from arena_ls.ecosystems.inline_tests import may_hold_tests, tests_in
from arena_ls.ecosystems.roles.build_files import settings_of_tests
from arena_ls.ecosystems.roles.doctests import may_hold_doctests, with_doctests_of
from arena_ls.ecosystems.roles.shared_files import joined
from arena_ls.repository import history


@dataclass
class TestsInside:
    tests: list[str] = field(default_factory=list)
    """The files in which it changes tests, or the list of them."""
    only_tests: list[str] = field(default_factory=list)
    """Those of them in which it changes nothing else."""
    doctests: list[str] = field(default_factory=list)
    whole: list[str] = field(default_factory=list)
    """Lists that name a new test in a way that cannot be parted from the rest."""
    new: list[str] = field(default_factory=list)
    """The source files that it adds, whose tests come with the answer."""


def tests_inside(
    repository: Path,
    parent: str,
    commit: str,
    sources: Sequence[str],
    tests: Sequence[str],
    reported: Collection[str] | None,
) -> TestsInside:
    """`reported` are the files that the runner names, or None until it has run."""
    # Seen from the commit, a file that the parent lacks is a deleted one.
    before = set(history.changed_paths(repository, commit, parent, deleted=False))
    after = set(history.changed_paths(repository, parent, commit, deleted=False))
    new_tests = {PurePosixPath(path).stem.encode() for path in tests if path not in before}
    found = TestsInside(new=[path for path in sources if path not in before])
    for path in (path for path in sources if path in before and path in after):
        is_list = PurePosixPath(path).name in TEST_LISTS
        may_run = path in reported if reported is not None else not tests
        has_examples = may_run and may_hold_doctests(path)
        if not (is_list or has_examples or may_hold_tests(path)):
            continue
        old, new = (history.file_or_nothing(repository, side, path) for side in (parent, commit))
        fix = joined(path, new, old, doctests=False)
        find = settings_of_tests if is_list else tests_in
        if is_list and new_tests & (_words(fix) - _words(old)):
            found.whole.append(path)
        elif find(path, old) != find(path, new):
            found.tests.append(path)
            found.only_tests += [path] if fix.split() == old.split() else []
        if has_examples and with_doctests_of(path, old, new) != old:
            found.doctests.append(path)
    return found


def _words(content: bytes) -> set[bytes]:
    return set(re.findall(rb"[\w-]+", content))
