"""How many of a commit's lines in source files are likely to be tests."""

from collections.abc import Iterable
from pathlib import Path

from arena_ls.ecosystems.inline_tests import likely_test_lines, suffixes_with_tests
from arena_ls.repository.history import log_with_patches
from arena_ls.repository.patches.diffs import FilePatch, read_diff

TestLines = dict[str, tuple[int, int]]
"""By file, the lines of tests that were added and removed."""


def inline_test_lines(repo: Path, depth: int, counts: Iterable[str]) -> dict[str, TestLines]:
    """By commit. `counts` end with the history's paths, and spare other languages the reading."""
    suffixes = suffixes_with_tests()
    if not any(line.endswith(tuple(suffixes)) for line in counts):
        return {}
    return {
        commit: {file.path: _counted(file) for file in read_diff(patch) if not file.added}
        for commit, patch in log_with_patches(repo, depth, suffixes).items()
    }


def _counted(file: FilePatch) -> tuple[int, int]:
    signs = [
        line[0]
        for hunk in file.hunks
        for line in likely_test_lines(file.path, hunk.section_header, map(str, hunk))
    ]
    return signs.count("+"), signs.count("-")
