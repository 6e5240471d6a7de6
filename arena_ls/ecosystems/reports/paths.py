"""Finds the workspace's files in reports, stack traces and compiler output."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote, urlsplit

_PLACE = re.compile(
    r'File "([^"\n]{1,400})", line (\d{1,9})'
    r"|(?:\(|\bat )((?:file:)?(?:/|[A-Za-z]:\\)[^\n():]{1,400}):(\d{1,9})"
    r"|(?<![\w./\\:@+-])((?:[A-Za-z]:\\|file://)?[\w./\\@+%-]{1,400}\.\w{1,8})(?::\[?|\()(\d{1,9})"
)
_INSTALLED = {"node_modules", "site-packages", ".venv"}


class Files(Protocol):
    """A folder that the code under test could write to, read safely. Paths start from `root`."""

    @property
    def root(self) -> Path: ...

    def names(self) -> list[str]:
        """Every regular file, sorted, but for what tools installed."""

    def is_file(self, path: str | Path) -> bool: ...

    def content(self, path: str) -> bytes:
        """For a report: one that cannot be read fails the judge."""

    def source(self, path: str) -> str:
        """For a file that only adds detail. Empty if it cannot be read."""


@dataclass(frozen=True)
class ReportPaths:
    files: Files
    folder: Path
    """The tool's working directory, from which its relative paths start."""

    def starting_at(self, folder: str) -> "ReportPaths":
        return replace(self, folder=Path(folder))

    def read_here(self, name: str) -> str:
        return self.files.source(str(self.folder / name))

    def path(self, reported: str | None) -> str | None:
        return relative_path(self.files.root, reported, self.folder) if reported else None

    def places(self, trace: str) -> Iterator[tuple[str, int]]:
        """Each file of the project that the trace names with a line, in order."""
        for found in _PLACE.finditer(trace[:20_000]):
            name, line = (group for group in found.groups() if group)
            path = self.path(name)
            if path and _INSTALLED.isdisjoint(path.split("/")) and self.files.is_file(path):
                yield path, int(line)

    def line_in(self, file: str | None, trace: str) -> int | None:
        """The first line of the file that the trace names."""
        return next((line for path, line in self.places(trace) if path == file), None)


def relative_path(root: Path, path: str, base: Path | None = None) -> str | None:
    """A path or file URL, as seen from the workspace root. None if it is outside."""
    if path.startswith("file:"):
        path = unquote(urlsplit(path).path)
        path = path[1:] if path[2:3] == ":" else path
    if not path or "\0" in path:
        return None
    place = Path(os.path.normpath((base or root) / path))
    for folder in (root, Path(os.path.realpath(root))):
        if place.is_relative_to(folder):
            return place.relative_to(folder).as_posix()
    return None
