"""Sorts a commit's files by their paths, by who uses them, and by what the runner collected."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Literal

from arena_ls.ecosystems.documents import is_document
from arena_ls.ecosystems.files import (
    SOURCE_SUFFIXES,
    is_dependency_file,
    is_test_file,
    supports_tests,
)
from arena_ls.ecosystems.inline_tests import may_hold_tests
from arena_ls.ecosystems.roles.definitions import changed_tests
from arena_ls.ecosystems.roles.usage import Usage
from arena_ls.ecosystems.testing.catalog import runners
from arena_ls.pack.recognition import has_pack_name
from arena_ls.repository import history

FileRole = Literal["test", "document", "housekeeping", "source"]

_HOUSEKEEPING = re.compile(
    r"^\.(github|circleci|vscode)/|(^|/)(\.(git\w+|editorconfig|mailmap|pre-commit-config\.yaml"
    r"|travis\.yml|gitlab-ci\.yml)|arena\.toml)$"
)


@dataclass
class CommitFiles:
    roles: dict[str, FileRole]
    unsure: list[str] = field(default_factory=list)
    """Taken for tests, but they could be a part of the fix."""
    presumed: list[str] = field(default_factory=list)
    """Written as tests and not named so. They are tests only if the runner collects them."""

    def having(self, role: FileRole) -> list[str]:
        return [path for path in self.roles if self.roles[path] == role]


def kind_of(path: str) -> FileRole:
    if is_test_file(path) or supports_tests(path):
        return "test"
    if is_document(path):
        return "document"
    return "housekeeping" if _HOUSEKEEPING.search(path) or has_pack_name(path) else "source"


def sort_files(
    repository: Path,
    parent: str,
    commit: str,
    collected: Collection[str] | None,
    fixes: Collection[str],
) -> CommitFiles:
    """`collected` is None until the tests have run. `fixes` were seen to mend a test."""
    paths = history.changed_paths(repository, parent, commit)
    found = CommitFiles({path: kind_of(path) for path in paths})
    after = set(history.paths_at(repository, commit))
    read = partial(history.file_or_nothing, repository, commit)
    search = partial(history.files_with_text, repository, commit)
    usage = Usage(after, read, search, collected or ())

    def is_written_as_test(path: str) -> bool:
        if may_hold_tests(path) or not path.endswith(SOURCE_SUFFIXES):
            return False
        old = history.file_or_nothing(repository, parent, path)
        return bool(changed_tests(path, old, read(path))) and not usage.is_loaded_by_product(path)

    for path in filter(after.__contains__, paths):
        if path in fixes:
            found.roles[path] = "source"
        elif found.roles[path] in ("document", "housekeeping"):
            if path in (collected or ()) or usage.is_fixture(path):
                found.roles[path] = "test"
        elif (use := usage.of(path)) != "product":
            found.roles[path] = "test"
            found.unsure += [path] if use == "unsure" else []
        elif collected is None and not is_test_file(path) and is_written_as_test(path):
            found.roles[path] = "test"
            found.presumed.append(path)
        else:
            found.roles[path] = "source"
    _leave_a_fix(found)
    if found.having("test"):
        found.roles |= dict.fromkeys(_runner_settings(found.having("source")), "test")
    return found


def _leave_a_fix(found: CommitFiles) -> None:
    """If nothing else could make the tests pass, what is in doubt does."""
    doubtful = [*found.unsure, *found.presumed]
    has_fix = not all(map(is_dependency_file, found.having("source")))
    if not has_fix and len(doubtful) < len(found.having("test")):
        found.roles |= dict.fromkeys(doubtful, "source")
        found.unsure, found.presumed = [], []


def _runner_settings(paths: Sequence[str]) -> list[str]:
    """No agent could guess a new marker, alias or setup file that the hidden tests rely on."""
    patterns = [pattern for runner in runners() for pattern in runner.settings.files.split()]
    return [
        path for path in paths if any(fnmatchcase(posixpath.basename(path), p) for p in patterns)
    ]
