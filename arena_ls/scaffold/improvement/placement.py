"""Where a drafted test may go, and whether its file is then hidden whole or lends its tests."""

from collections.abc import Sequence
from dataclasses import replace

from arena_ls.ecosystems.files import is_test_file, supports_tests
from arena_ls.ecosystems.roles.shared_files import can_lend_tests, joined
from arena_ls.repository.objects import REGULAR
from arena_ls.repository.patches.versions import FileVersion
from arena_ls.repository.snapshots.pack_inputs import whole_files
from arena_ls.scaffold.improvement.answers import Replacement, UnfitDraftError, applied, only_adds
from arena_ls.scaffold.improvement.bench import DraftBench
from arena_ls.scaffold.improvement.revision import PackRevision


def with_test(
    bench: DraftBench, revision: PackRevision, edits: Sequence[Replacement]
) -> PackRevision:
    """The bench must be on the revision's task."""
    solved, task = bench.solved(), bench.testbed.task
    whole = whole_files(task.pack, task.manifest.hidden)
    contents = applied(edits, lambda path: (file := bench.file(solved, path)) and file.content)
    if not contents:
        raise UnfitDraftError("It changes nothing.")
    tests, lenders = dict(revision.tests), list(revision.lenders)
    for path, content in contents.items():
        old = bench.file(solved, path)
        is_test = is_test_file(path) or supports_tests(path)
        if path not in whole and not (is_test and bench.testbed.protection.protects(path)):
            if not (
                old and can_lend_tests(path) and _only_tests_differ(path, old.content, content)
            ):
                raise UnfitDraftError(f"It edits {path} outside the tests.")
            lenders += [path] * (path not in task.manifest.hidden)
        tests[path] = FileVersion(old.mode if old else REGULAR, content)
    if taking := next((edit for edit in edits if not only_adds(edit)), None):
        raise UnfitDraftError(f"It rewrites what {taking.path} has, and may only add to it.")
    return replace(revision, tests=tests, lenders=lenders)


def _only_tests_differ(path: str, old: bytes, new: bytes) -> bool:
    """Moving tests from one version to the other can change the spacing."""
    with_new_tests, with_old_tests = joined(path, old, new), joined(path, new, old)
    return with_new_tests.split() == new.split() or with_old_tests.split() == old.split()
