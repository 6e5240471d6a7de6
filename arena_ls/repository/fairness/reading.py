"""Finds the expectations of a frozen task, or of a pack in the user's repository."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from arena_ls.repository import history
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.fairness.needs import HiddenWork, expectations, listed_tests
from arena_ls.repository.git import finish_git, search_git
from arena_ls.repository.listing import SourceFile, list_files
from arena_ls.repository.objects import ObjectStore
from arena_ls.repository.patches.edits import PatchError, read_patch
from arena_ls.repository.patches.revisions import LARGEST_TEXT, Revision, revisions_in, text_of
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.snapshots.exclusions import without_answers
from arena_ls.repository.snapshots.pack_inputs import whole_files
from arena_ls.repository.task import Task
from arena_ls.system.scratch import scratch_folder
from arena_ls.text.decoding import exact_text

_GREP = ("grep", "--null", "-I", "-F", "--no-color", "--no-line-number", "--no-column", "-f", "-")
_LONGEST_LINE = 2000


def task_expectations(task: Task) -> list[Expectation]:
    if task.reference is None or not task.manifest.hidden:
        return []
    with scratch_folder() as scratch:
        store, tree = ObjectStore(scratch, [task.objects]), task.manifest.snapshot
        files = store.files(tree)
        try:
            reference = revisions_in(store, files, read_patch(store, files, task.reference))
        except PatchError:
            return []
        tests = revisions_in(store, files, task.manifest.hidden)

        def search(strings: tuple[str, ...]) -> Iterator[tuple[str, str]]:
            output = finish_git(store.start(*_GREP, tree), _patterns(strings), accepted=(0, 1))
            return _hits(output, f"{tree}:")

        whole = whole_files(task.pack, task.manifest.hidden)
        fix = tuple(each for each in reference if each.path not in whole)
        work = HiddenWork(fix, tuple(tests), listed_tests(task.pack.judges))
        return expectations(work, search)


def repository_expectations(
    work: HiddenWork,
    source: Path,
    commit: str | None,
    files: Mapping[str, SourceFile],
    private: Sequence[Path] = (),
) -> list[Expectation]:
    """`files` are those of the commit, or of the working tree. No agent sees the `private` ones."""

    def search(strings: tuple[str, ...]) -> list[tuple[str, str]]:
        hits = (_grep_commit if commit else _grep)(source, commit, strings)
        holding = {path: files[path] for path, _ in hits if path in files}
        with closing(Contents()) as contents:
            visible = without_answers(holding, source, list(private), contents)
        return [(path, line) for path, line in hits if path in visible]

    return expectations(work, search)


def revisions_between(
    before: Mapping[str, SourceFile], after: Mapping[str, SourceFile], paths: Sequence[str]
) -> tuple[Revision, ...]:
    old, new = texts_of(before, paths), texts_of(after, paths)
    found = [Revision(path, old[path], new[path]) for path in paths]
    return tuple(each for each in found if each.after and each.after != each.before)


@lru_cache(maxsize=8)
def changes_between(source: Path, base: str, commit: str) -> tuple[Revision, ...]:
    paths = history.changed_paths(source, base, commit, deleted=False)
    return revisions_between(list_files(source, base), list_files(source, commit), paths)


def texts_of(files: Mapping[str, SourceFile], paths: Sequence[str]) -> dict[str, str]:
    """Empty for a file that is missing, large or binary."""
    with closing(Contents()) as contents:
        return {
            path: text_of(contents.read(path, files[path], LARGEST_TEXT)) if path in files else ""
            for path in paths
        }


def _grep(source: Path, commit: str | None, strings: tuple[str, ...]) -> list[tuple[str, str]]:
    where = [commit] if commit else ["--no-index", "--exclude-standard"]
    search = ("-c", "grep.fullName=false", *_GREP, *where, "--", ".")
    output = search_git(source, *search, stdin=_patterns(strings))
    return list(_hits(output, f"{commit}:" if commit else ""))


_grep_commit = lru_cache(maxsize=8)(_grep)


def _patterns(strings: Sequence[str]) -> bytes:
    return "".join(f"{string}\n" for string in strings).encode(errors="replace")


def _hits(output: bytes, prefix: str) -> Iterator[tuple[str, str]]:
    for row in output.split(b"\n"):
        path, _, line = row.partition(b"\0")
        # A bundle or a source map holds every short word, and tells a reader nothing.
        if line and len(line) <= _LONGEST_LINE:
            yield exact_text(path).removeprefix(prefix), line.decode(errors="replace")
