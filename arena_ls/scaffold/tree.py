"""A repository's files, as a snapshot would hold them."""

import json
import posixpath
import re
import time
import tomllib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arena_ls.ecosystems.manifests import table
from arena_ls.repository.git import read_git
from arena_ls.repository.listing import SourceFile, list_files
from arena_ls.repository.location import resolve_commit
from arena_ls.repository.objects import LINK
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.snapshots.exclusions import without_answers
from arena_ls.repository.tags import earlier_tags
from arena_ls.text.decoding import decode

_LARGEST_READ = 2 << 20
_FOREBEARS = 200


class Tree:
    """The files under one folder. One that is missing or malformed reads as empty."""

    def __init__(
        self,
        files: dict[str, SourceFile],
        contents: Contents,
        folder: str = "",
        date: datetime | None = None,
        tags: Collection[str] = (),
    ) -> None:
        self._tags = tags
        self.has_version_tag = any(re.search(r"\d\.\d|^v?\d", tag) for tag in tags)
        self.date = date
        self._files = files
        self._contents = contents
        self.folder = folder
        """From the repository's root; empty for the root itself."""
        self._prefix = f"{folder}/" if folder else ""
        self.paths = sorted(
            path.removeprefix(self._prefix) for path in files if path.startswith(self._prefix)
        )

    def at(self, folder: str) -> "Tree":
        return Tree(self._files, self._contents, folder, self.date, self._tags)

    def overlaid(self, other: "Tree", paths: Collection[str]) -> "Tree":
        """With these files as the other tree has them, and with its date."""
        taken = {path: other._files[path] for path in paths if path in other._files}
        kept = {path: file for path, file in self._files.items() if path not in paths}
        return Tree(kept | taken, self._contents, self.folder, other.date, self._tags)

    def upwards(self) -> Iterator["Tree"]:
        """This folder, then each one above it."""
        yield self
        if self.folder:
            yield from self.at(posixpath.dirname(self.folder)).upwards()

    def from_root(self, path: str) -> str:
        return posixpath.normpath(self._prefix + path)

    def has(self, *paths: str) -> bool:
        return any(self.from_root(path) in self._files for path in paths)

    def has_regular(self, path: str) -> bool:
        return self.has(path) and self._files[self.from_root(path)].mode != LINK

    def text(self, path: str) -> str:
        if not self.has_regular(path):
            return ""
        name = self.from_root(path)
        content = self._contents.read(name, self._files[name], _LARGEST_READ) or b""
        return decode(content).replace("\r\n", "\n")

    def toml(self, path: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(path))
        except (ValueError, RecursionError):
            return {}

    def json(self, path: str) -> dict[str, Any]:
        try:
            return table(json.loads(self.text(path)))
        except (ValueError, RecursionError):
            return {}


@contextmanager
def tree_of(repository: Path, commit: str | None = None) -> Iterator[Tree]:
    with closing(Contents()) as contents:
        files = without_answers(list_files(repository, commit), repository, [], contents)
        date = _date_of(repository, commit) if commit else None
        yield Tree(files, contents, date=date, tags=earlier_tags(repository, commit or "HEAD"))


def _date_of(repository: Path, commit: str) -> datetime | None:
    """The latest committer's date of it and its forebears, as a rebase may keep an older one."""
    oid = resolve_commit(repository, commit)
    listing = read_git(repository, "rev-list", f"-{_FOREBEARS}", "--timestamp", oid, "--")
    own, *earlier = (int(line.split()[0]) for line in listing.splitlines())
    # One that lies in the future is from a wrong clock.
    seconds = max([own, *(each for each in earlier if each <= time.time())])
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (ValueError, OverflowError, OSError):
        return None
