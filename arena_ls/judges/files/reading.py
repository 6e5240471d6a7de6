"""Reads a workspace in which any path may be a link to elsewhere, a FIFO or enormous."""

import codecs
import os
import stat
from pathlib import Path
from urllib.parse import unquote, urlsplit

from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.protocol import JudgeContext

MAX_BYTES = 50 * 1024 * 1024
MAX_DEPTH = 64
UNLISTED_FOLDERS = (".git", "node_modules", ".venv", ".arena", ".agentarena")


def locate(root: Path, path: str) -> Path:
    """Where the path really leads, which must be inside the workspace."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(os.path.realpath(root)):
        raise FailedError(f"Expected {path} inside the workspace, but it leads outside.")
    return real


def relative_path(root: Path, path: str, base: Path | None = None) -> str | None:
    """A path or file URL from a report, as seen from the workspace root. None if it is outside."""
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


def what_is_at(place: Path) -> str:
    try:
        mode = place.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return "nothing"
    except OSError as error:
        return f"something unreadable ({error.strerror})"
    if stat.S_ISREG(mode):
        return "a file"
    return "a directory" if stat.S_ISDIR(mode) else "a pipe, socket or device"


def is_file(place: Path) -> bool:
    return "\0" not in str(place) and what_is_at(place) == "a file"


def read_bytes(root: Path, path: str) -> bytes:
    place = locate(root, path)
    if (found := what_is_at(place)) != "a file":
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


def read_yardstick(context: JudgeContext, path: str, key: str) -> bytes:
    """A file to measure against. If it is protected and absent, no patch can ever pass."""
    if what_is_at(locate(context.root, path)) == "nothing" and context.is_protected(path):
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
