"""What a commit changed, sorted into tests, documents and source."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from arena_ls.ecosystems.inline_tests import is_inline_test
from arena_ls.ecosystems.roles.definitions import Definition, changed_tests
from arena_ls.ecosystems.roles.doctests import item_of, lasting_items, may_hold_doctests
from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.repository import history
from arena_ls.repository.location import resolve_commit
from arena_ls.scaffold.commits.roles.inside import tests_inside
from arena_ls.scaffold.commits.roles.sorting import sort_files


class UnfitCommitError(ArenaError):
    """The commit cannot make a pack. `reason` groups such failures."""

    def __init__(self, reason: str, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message, remedy=remedy)
        self.reason = reason


@dataclass(frozen=True)
class CommitChange:
    repository: Path
    commit: str
    parent: str
    """The first parent: for a merge, the branch that received the work."""
    message: str
    tests: list[str]
    sources: list[str]
    documents: list[str]
    inline_tests: list[str] = field(default_factory=list)
    """The source files, there both before and after, in which it changes tests."""
    new_sources: list[str] = field(default_factory=list)
    doctests: list[str] = field(default_factory=list)
    """The source files in which it changes examples that the runner takes for tests."""
    unsure: list[str] = field(default_factory=list)
    """Those of `tests` that could be a part of the fix."""
    presumed: list[str] = field(default_factory=list)
    """Those of `tests` that are tests only if the runner collects them."""
    _items: dict[str, dict[str, bool]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def files_with_tests(self) -> list[str]:
        return [*self.tests, *self.lending_tests]

    @property
    def lending_tests(self) -> list[str]:
        """The files of which only a part is hidden."""
        return list(dict.fromkeys([*self.inline_tests, *self.doctests]))

    def comes_with_source(self, test: str, file: str) -> bool:
        """Whether the test is part of the commit's answer, so that no agent would repeat it."""
        return file in self.sources and (file in self.new_sources or not is_inline_test(test, file))

    def changes_doctest(self, test: str, file: str) -> bool | None:
        """None unless it is an example of an item that the parent has, and so any answer."""
        if not may_hold_doctests(file) or file not in self.sources or is_inline_test(test, file):
            return None
        if file not in self._items:
            self._items[file] = lasting_items(file, self.file_before(file), self.file_after(file))
        return self._items[file].get(item_of(test))

    @property
    def short(self) -> str:
        return self.commit[:7]

    @property
    def surviving_tests(self) -> list[str]:
        """The changed test files that the commit does not delete."""
        kept = history.changed_paths(self.repository, self.parent, self.commit, deleted=False)
        return [path for path in kept if path in self.tests]

    def file_before(self, path: str) -> bytes:
        return history.file_or_nothing(self.repository, self.parent, path)

    def file_after(self, path: str) -> bytes:
        return history.file_or_nothing(self.repository, self.commit, path)

    def changed_tests(self, path: str) -> list[Definition]:
        return changed_tests(path, self.file_before(path), self.file_after(path))

    def patch(self) -> str:
        output = history.changed_lines(self.repository, self.parent, self.commit)
        return output.decode(errors="replace")


def read_change(
    repository: Path,
    revision: str,
    *,
    collected: Collection[str] | None = None,
    reported: Collection[str] | None = None,
    fixes: Collection[str] = (),
) -> CommitChange:
    """The keywords are from runs: test files, all files in reports, and those that mend a test."""
    commit = resolve_commit(repository, revision)
    short = commit[:7]
    parents = _parents(repository, commit)
    files = sort_files(repository, parents[0], commit, collected, fixes)
    tests, sources = files.having("test"), files.having("source")
    documents = files.having("document")
    inside = tests_inside(repository, parents[0], commit, sources, tests, reported)
    tests += inside.whole
    sources = [path for path in sources if path not in (*inside.whole, *inside.only_tests)]
    if not tests and not inside.tests and not inside.doctests:
        raise UnfitCommitError(
            "no-test-changed",
            f"Commit {short} changed no test, so nothing would tell a right answer from a wrong "
            "one.",
            Remedy("choose-commit"),
        )
    if not sources:
        raise UnfitCommitError(
            "no-source-changed",
            f"Commit {short} changed only tests{' and documents' if documents else ''}, so there "
            "is no source change for an agent to make. Name the commit that made them pass.",
        )
    message = _message(repository, commit, parents)
    return CommitChange(
        *(repository, commit, parents[0], message, tests, sources, documents),
        inline_tests=inside.tests,
        new_sources=inside.new,
        doctests=inside.doctests,
        unsure=files.unsure,
        presumed=files.presumed,
    )


def _parents(repository: Path, commit: str) -> list[str]:
    parents = history.parents_of(repository, commit)
    if not parents:
        raise UnfitCommitError(
            "root-commit",
            f"Commit {commit[:7]} is a root commit: it has no parent for an agent to start from. "
            "Name a later one.",
        )
    if not history.has_commit(repository, parents[0]):
        raise UnfitCommitError(
            "shallow-clone",
            f"The parent of commit {commit[:7]} is not in this shallow clone. "
            "Run `git fetch --unshallow`, and try again.",
        )
    return parents


def _message(repository: Path, commit: str, parents: list[str]) -> str:
    """For a merge with git's default subject, the messages of the commits that it merged."""
    [message] = history.messages(repository, "-1", commit)
    subject, _, body = message.partition("\n")
    if len(parents) == 1 or not subject.startswith("Merge"):
        return message
    merged = history.messages(
        repository, "--no-merges", "--reverse", "-10", f"{parents[0]}..{commit}"
    )
    body = re.split(r"(?m)^(# )?Conflicts:|^\* \S+:$", body)[0].strip()
    texts = [text.strip() for text in merged]
    if not any(text.startswith(body) for text in texts):
        texts.insert(0, body)
    return "\n\n".join(filter(None, texts)) or message
