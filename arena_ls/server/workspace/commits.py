"""Cached look-ups of commits, whose content never changes. It blocks."""

from functools import lru_cache
from pathlib import Path

from arena_ls.repository.listing import list_files
from arena_ls.repository.location import resolve_commit
from arena_ls.repository.sorted_files import SortedFiles

_SHORTEST_HASH = 7

_hashes: dict[tuple[Path, str], str] = {}


def commit_named(source: Path, name: str) -> str:
    """A branch or a tag can move, so git is asked about those each time."""
    if (source, name) in _hashes:
        return _hashes[source, name]
    commit = resolve_commit(source, name)
    if len(name) >= _SHORTEST_HASH and commit.startswith(name):
        _hashes[source, name] = commit
    return commit


def committed_files(source: Path, name: str) -> SortedFiles:
    """The answer is shared, and must not be changed."""
    return _files(source, commit_named(source, name))


@lru_cache(maxsize=4)
def _files(source: Path, commit: str) -> SortedFiles:
    return SortedFiles(list_files(source, commit))
