"""Tells whether a working tree has changed, without reading its files. It blocks."""

from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.workspace.listing import repository_files


def tree_stamp(source: Path, pack: Path) -> int | None:
    """The pack and ignored files do not count. None if the tree cannot be listed."""
    own = pack.resolve()
    try:
        files = (source / name for name in repository_files(source, None))
        states = {file: file.lstat() for file in files if file != own}
    except (ArenaError, OSError):
        return None
    return hash(frozenset((file, s.st_mtime_ns, s.st_size) for file, s in states.items()))
