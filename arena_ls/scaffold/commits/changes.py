"""What a commit changed, sorted into tests, documents and source."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena_ls.ecosystems.files import TEST_LISTS
from arena_ls.ecosystems.inline_tests import is_inline_test, may_hold_tests, tests_in, with_tests_of
from arena_ls.ecosystems.roles.definitions import Definition, changed_tests
from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.repository import history
from arena_ls.repository.git import GitError
from arena_ls.repository.location import resolve_commit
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
    unsure: list[str] = field(default_factory=list)
    """Those of `tests` that could be a part of the fix."""
    presumed: list[str] = field(default_factory=list)
    """Those of `tests` that are tests only if the runner collects them."""

    @property
    def files_with_tests(self) -> list[str]:
        return [*self.tests, *self.inline_tests]

    def comes_with_source(self, test: str, file: str) -> bool:
        """Whether the test is part of the commit's answer, so that no agent would repeat it."""
        return file in self.sources and (file in self.new_sources or not is_inline_test(test, file))

    @property
    def short(self) -> str:
        return self.commit[:7]

    @property
    def surviving_tests(self) -> list[str]:
        """The changed test files that the commit does not delete."""
        kept = history.changed_paths(self.repository, self.parent, self.commit, deleted=False)
        return [path for path in kept if path in self.tests]

    def file_before(self, path: str) -> bytes:
        return _content(self.repository, self.parent, path)

    def file_after(self, path: str) -> bytes:
        return _content(self.repository, self.commit, path)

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
    fixes: Collection[str] = (),
) -> CommitChange:
    """`collected` and `fixes` are what runs have shown to be test files, and a part of the fix."""
    commit = resolve_commit(repository, revision)
    short = commit[:7]
    parents = _parents(repository, commit)
    files = sort_files(repository, parents[0], commit, collected, fixes)
    tests, sources, documents = map(files.having, ("test", "source", "document"))
    tests += _listing_new_tests(repository, parents[0], commit, sources, tests)
    sources = [path for path in sources if path not in tests]
    inline, new, only_tests = _inside_sources(repository, parents[0], commit, sources)
    sources = [path for path in sources if path not in only_tests]
    if not tests and not inline:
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
        *(repository, commit, parents[0], message, tests, sources, documents, inline, new),
        unsure=files.unsure,
        presumed=files.presumed,
    )


def _content(repository: Path, commit: str, path: str) -> bytes:
    """Empty if there is no such file."""
    with suppress(GitError):
        return history.file_at(repository, commit, path)
    return b""


def _listing_new_tests(
    repository: Path, parent: str, commit: str, sources: list[str], tests: list[str]
) -> list[str]:
    """The build files that come to name a test file. No agent could guess that name."""
    lists = [path for path in sources if PurePosixPath(path).name in TEST_LISTS]
    if not lists:
        return []
    before = history.changed_paths(repository, commit, parent, deleted=False)
    after = history.changed_paths(repository, parent, commit, deleted=False)
    stems = {PurePosixPath(path).stem.encode() for path in tests if path not in before}

    def named(side: str, path: str) -> set[bytes]:
        return stems.intersection(re.findall(rb"[\w-]+", history.file_at(repository, side, path)))

    changed = (path for path in lists if path in before and path in after)
    return [path for path in changed if named(commit, path) - named(parent, path)]


def _inside_sources(
    repository: Path, parent: str, commit: str, sources: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """The files whose tests change, those that are new, and those of which only tests change."""
    if not any(map(may_hold_tests, sources)):
        return [], [], []
    # Seen from the commit, a file that the parent lacks is a deleted one.
    before = history.changed_paths(repository, commit, parent, deleted=False)
    after = history.changed_paths(repository, parent, commit, deleted=False)
    inline, only_tests = [], []
    for path in sources:
        if may_hold_tests(path) and path in before and path in after:
            old, new = (history.file_at(repository, side, path) for side in (parent, commit))
            if tests_in(path, old) != tests_in(path, new):
                inline.append(path)
                if with_tests_of(path, new, old).split() == old.split():
                    only_tests.append(path)
    return inline, [path for path in sources if path not in before], only_tests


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
