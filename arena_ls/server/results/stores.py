"""Notices when a run or a proof is stored, or results are cleared, at little cost. It blocks."""

import os
from collections.abc import Iterable
from pathlib import Path

from arena_ls.server.results.cleared import markers_folder


def stores_stamp(homes: Iterable[Path]) -> object:
    """Records are written by renaming, which changes the time of the folder that holds them."""
    folders = [home / ".arena" / name for home in homes for name in ("runs", "proofs")]
    return {folder: _times(folder) for folder in (*folders, markers_folder())}


def _times(folder: Path) -> dict[str, int]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry.stat(follow_symlinks=False).st_mtime_ns for entry in entries}
    except OSError:
        return {}
