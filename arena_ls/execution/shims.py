"""Stand-ins on PATH, which reach a command's children as well as the command."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.system.files import replace_file
from arena_ls.system.folders import cache_folder
from arena_ls.system.programs import shim


def shim_folder(programs: Mapping[str, list[str]]) -> Path:
    """A folder of these stand-ins. It lies in our cache, where no sandboxed command can write."""
    scripts = dict(shim(name, argv) for name, argv in programs.items())
    digest = hashlib.sha256(repr(scripts).encode()).hexdigest()[:16]
    folder = cache_folder() / "shims" / digest
    try:
        for name, text in scripts.items():
            ensure_script(folder / name, os.fsencode(text))
    except OSError as error:
        raise ArenaError(
            f"Cannot write to {folder}: {error.strerror}. "
            "Make that folder writable, or set ARENA_HOME to one that is."
        ) from error
    return folder


def is_shim_folder(folder: Path) -> bool:
    return folder.parent == cache_folder() / "shims" and folder.name.isalnum()


def ensure_script(path: Path, content: bytes) -> None:
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Another run may be starting the script at this moment, so it appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=path.parent.parent) as drafts:
        draft = Path(drafts) / path.name
        draft.write_bytes(content)
        draft.chmod(0o755)
        replace_file(draft, path)
