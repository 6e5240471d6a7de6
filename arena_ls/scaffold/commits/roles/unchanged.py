"""Old tests that did not run before a commit only because its new ones do not load without it."""

import re
from collections import defaultdict
from collections.abc import Collection

from arena_ls.ecosystems.roles.definitions import defined_tests, has_title
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.diagnosis import DraftRun


def unchanged_tests(
    change: CommitChange, fixed: Collection[str], before: DraftRun, after: DraftRun
) -> set[str]:
    """They must pass, but they are not what the commit fixes. Never all of `fixed`."""
    by_file = defaultdict(list)
    for test in fixed:
        if test not in before.statuses and (file := after.result.test_files.get(test)):
            by_file[file].append(test)
    found: set[str] = set()
    for file, tests in by_file.items():
        if file not in change.files_with_tests:
            found.update(tests)
            continue
        new = {each.title for each in change.changed_tests(file)}
        old = {each.title for each in defined_tests(file, change.file_before(file))} - new
        for test in tests:
            # A case may be new where its function is not, as with a table outside the function.
            name = test.removeprefix(file)
            is_old = any(has_title(name, title) for title in old) and not re.search(r"\]$", name)
            is_changed = any(has_title(name, title) for title in new)
            if (is_old and not is_changed) or change.changes_doctest(test, file) is False:
                found.add(test)
    return found if len(found) < len(fixed) else set()
