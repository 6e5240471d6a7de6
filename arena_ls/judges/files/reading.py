"""Reads a workspace in which any path may be a link to elsewhere, a FIFO or enormous."""

import codecs
import os
import stat
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.protocol import JudgeContext

MAX_BYTES = 50 * 1024 * 1024
MAX_DEPTH = 64
UNLISTED_FOLDERS = (".git", "node_modules", ".venv", ".arena", ".agentarena")


class PathKind(StrEnum):
    """Each value is how a message names it."""

    NOTHING = "nothing"
    FILE = "a file"
    DIRECTORY = "a directory"
    SPECIAL = "a pipe, socket or device"


def locate(root: Path, path: str) -> Path:
    """Where the path really leads, which must be inside the workspace."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(os.path.realpath(root)):
        raise FailedError(f"Expected {path} inside the workspace, but it leads outside.")
    return real


def what_is_at(place: Path) -> PathKind | str:
    """Its kind, or a phrase that says why that cannot be known."""
    try:
        mode = place.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return PathKind.NOTHING
    except OSError as error:
        return f"something unreadable ({error.strerror})"
    if stat.S_ISREG(mode):
        return PathKind.FILE
    return PathKind.DIRECTORY if stat.S_ISDIR(mode) else PathKind.SPECIAL


def is_file(place: Path) -> bool:
    return "\0" not in str(place) and what_is_at(place) == PathKind.FILE


def read_bytes(root: Path, path: str) -> bytes:
    place = locate(root, path)
    if (found := what_is_at(place)) != PathKind.FILE:
        raise FailedError(f"Expected a file at {path}, but found {found}.")
    try:
        with place.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except PermissionError:
        raise FailedError(f"Expected to read {path}, but permission is denied.") from None
    if len(content) > MAX_BYTES:
        raise FailedError(f"Expected {path} to be at most 50 MiB, but it is larger.")
    return content


def read_text(root: Path, path: str) -> str:
    content = read_bytes(root, path)
    # Read as UTF-8 it would match nothing, and so pass every check for an absence.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise FailedError(f"Expected {path} to be UTF-8, but it is UTF-16.")
    return content.decode("utf-8", errors="replace")


def read_if_there(root: Path, path: str) -> str:
    """For files that only add detail, such as the source of a test."""
    try:
        return read_text(root, path)
    except (FailedError, ValueError):
        return ""


def read_expectation(context: JudgeContext, path: str, key: str) -> bytes:
    """A file to measure against. If it is protected and absent, no patch can ever pass."""
    if what_is_at(locate(context.root, path)) == PathKind.NOTHING and context.is_protected(path):
        raise FailedError(
            f"Expected the `{key}` {path}, but found nothing there.",
            remedy=f"Add {path} to the repository or to `hiddenFiles`, or correct `{key}`.",
        )
    return read_bytes(context.root, path)


def list_files(root: Path) -> list[str]:
    """The regular files as they are now, without links or what tools installed."""
    files = []
    folders = [("", 0)]
    while folders:
        prefix, depth = folders.pop()
        try:
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        files.append(prefix + entry.name)
                    elif entry.is_dir(follow_symlinks=False) and entry.name not in UNLISTED_FOLDERS:
                        folders.append((f"{prefix}{entry.name}/", depth + 1))
        except PermissionError:
            raise FailedError(f"Expected to list {prefix}, but permission is denied.") from None
        if depth > MAX_DEPTH:
            raise FailedError(f"Expected folders at most {MAX_DEPTH} deep, but found {prefix}.")
    return sorted(files)


@dataclass(frozen=True)
class UntrustedFiles:
    """These readers, as the `Files` that report parsers are given."""

    root: Path

    def names(self) -> list[str]:
        return list_files(self.root)

    def is_file(self, path: str | Path) -> bool:
        return is_file(self.root / path)

    def content(self, path: str) -> bytes:
        return read_bytes(self.root, path)

    def source(self, path: str) -> str:
        return read_if_there(self.root, path)
