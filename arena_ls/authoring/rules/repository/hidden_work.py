"""What a pack's hidden tests need of an answer. This is the slow half of `unstated-expectation`."""

from collections.abc import Mapping
from pathlib import Path

from arena_ls.authoring.analysis import Analysis
from arena_ls.authoring.rules.repository.solutions import patched_files
from arena_ls.pack.checks.structure import Structure
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.fairness.needs import HiddenWork, listed_tests
from arena_ls.repository.fairness.reading import (
    changes_between,
    repository_expectations,
    revisions_between,
)
from arena_ls.repository.listing import SourceFile
from arena_ls.repository.patches.revisions import Revision
from arena_ls.repository.snapshots.pack_inputs import named_by


def find_expectations(
    analysis: Analysis,
    pack: Structure,
    pack_path: Path,
    source: Path,
    files: Mapping[str, SourceFile],
    hidden: Mapping[str, SourceFile],
    commits: Mapping[str, str],
) -> list[Expectation]:
    """`commits` holds the hash of each commit that the pack names."""
    folder = pack_path.resolve().parent
    base = commits.get(pack.data.get("baseCommit", ""))
    reference = _reference(pack, folder, source, files, base, commits) if hidden else ()
    if not reference:
        return []
    tests = revisions_between(files, hidden, sorted(hidden))
    listed = listed_tests(filter(None, (judge.model for judge in analysis.judges)))
    named = [(folder / value.node.text).resolve() for value in pack.of_kind("pack-path")]
    lending = _lending_tests(pack, hidden)
    fix = tuple(each for each in reference if each.path not in hidden or each.path in lending)
    work = HiddenWork(fix, tests, listed)
    return repository_expectations(work, source, base, files, [pack_path.resolve(), *named])


def _lending_tests(pack: Structure, hidden: Mapping[str, SourceFile]) -> list[str]:
    """The hidden files whose code is still the agent's to write."""
    globs = [
        glob.node.text
        for glob in pack.of_kind("glob")
        if (flag := pack.valid(*glob.path[:2], "testsOnly")) and flag.node.value
    ]
    return named_by(globs, hidden)


def _reference(
    pack: Structure,
    folder: Path,
    source: Path,
    files: Mapping[str, SourceFile],
    base: str | None,
    commits: Mapping[str, str],
) -> tuple[Revision, ...]:
    if patch := pack.valid("referenceSolution", "patch"):
        return patched_files(folder / patch.node.text, files)
    named = pack.valid("referenceSolution", "commit")
    commit = commits.get(named.node.text) if named else None
    return changes_between(source, base or f"{commit}^", commit) if commit else ()
