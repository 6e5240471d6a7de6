"""The test files of a history whose paths do not show that they are tests."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from arena_ls.ecosystems.files import SOURCE_SUFFIXES
from arena_ls.ecosystems.inline_tests import may_hold_tests
from arena_ls.ecosystems.roles.build_files import is_declared_test
from arena_ls.ecosystems.roles.definitions import defined_tests
from arena_ls.ecosystems.roles.usage import Usage
from arena_ls.errors import ArenaError
from arena_ls.repository.history import files_with_text
from arena_ls.scaffold.commits.roles.sorting import kind_of
from arena_ls.scaffold.tree import tree_of


def unnamed_tests(repo: Path, newest: str, changes: Iterable[Sequence[str]]) -> set[str]:
    """`changes` are each commit's paths. Only the newest commit is read, and speaks for all."""
    paths: set[str] = set()
    untested: set[str] = set()
    for changed in changes:
        kinds = {path: kind_of(path) for path in changed}
        code = [p for p in changed if kinds[p] == "source" and p.endswith(SOURCE_SUFFIXES)]
        paths.update(code)
        # Reading costs most, so it is kept for the commits that it could make candidates.
        if len(code) > 1 and "test" not in kinds.values():
            untested.update(path for path in code if not may_hold_tests(path))
    # A tree that cannot be read, as with a stale submodule, says nothing of the older commits.
    with suppress(ArenaError), tree_of(repo, newest) as tree:
        read = cache(lambda path: tree.text(path).encode())
        usage = Usage(set(tree.paths), read, partial(files_with_text, repo, newest))
        found = {path for path in paths if is_declared_test(path, read)}
        found |= {path for path in untested if defined_tests(path, tree.text(path).encode())}
        return {path for path in found if not usage.is_loaded_by_product(path)}
    return set()
