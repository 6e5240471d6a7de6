"""When the user last cleared a pack's results. Clearing deletes no run, so it is stored."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from arena_ls.results.store.atomic import write_atomically
from arena_ls.system.folders import cache_folder


def mark_cleared(place: Path) -> None:
    """`place` is a pack, or a folder of packs."""
    write_atomically(_marker(place), str(time.time_ns()).encode())


def cleared_at(pack: Path) -> int:
    """In nanoseconds, like a file's times; 0 for never."""
    latest = 0
    for place in (pack, *pack.parents) if markers_folder().is_dir() else ():
        with suppress(OSError, ValueError):
            latest = max(latest, int(_marker(place).read_bytes()))
    return latest


def markers_folder() -> Path:
    return cache_folder() / "cleared"


def _marker(place: Path) -> Path:
    return markers_folder() / hashlib.sha256(bytes(place)).hexdigest()[:32]
