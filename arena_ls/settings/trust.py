"""What the user has agreed to run, remembered by content and outside any repository."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.system.folders import config_folder


def is_trusted(lines: Sequence[str]) -> bool:
    """Whether the user has agreed to exactly these lines, in any order."""
    return os.access(_record(lines), os.F_OK)


def remember(lines: Sequence[str]) -> None:
    # One empty file per answer needs no lock, and cannot be half written.
    record = _record(lines)
    try:
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()
    except OSError as error:
        raise ArenaError(
            f"Cannot remember your answer in {record.parent}: {error.strerror}. "
            "Make that folder writable, or set ARENA_HOME to one that is."
        ) from error


def _record(lines: Sequence[str]) -> Path:
    digest = hashlib.sha256(json.dumps(sorted(set(lines))).encode()).hexdigest()
    return config_folder() / "trusted" / digest
