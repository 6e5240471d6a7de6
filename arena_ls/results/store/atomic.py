"""Writing results so that a crash or a full disk leaves the old content or the new."""

import os
import secrets
from pathlib import Path

from arena_ls.system.files import replace_file


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        replace_file(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def arena_folder(home: Path) -> Path:
    """Makes `.arena/`, which ignores itself in git."""
    folder = home / ".arena"
    ignore_in_git(folder)
    return folder


def ignore_in_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
