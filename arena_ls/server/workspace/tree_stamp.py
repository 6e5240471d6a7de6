"""Tells whether a working tree is still the one that a judge saw. It blocks."""

from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.server.workspace.working_files import working_files


def tree_stamp(source: Path, pack: Path) -> int | None:
    """From a fresh look at every file."""
    stamp = TreeStamp(source, pack)
    stamp.tree.note([])
    return stamp.current()


class TreeStamp:
    """It goes by content, so undoing an edit brings the old stamp back."""

    def __init__(self, source: Path, pack: Path) -> None:
        self.tree = working_files(source)
        own = pack.resolve()
        self._own = own.relative_to(source).as_posix() if own.is_relative_to(source) else None
        self._version: int | None = None
        self._parts: dict[str, int] = {}
        self._sum = 0

    def current(self) -> int | None:
        """The pack and ignored files do not count. None if the tree cannot be read."""
        tree = self.tree
        with tree.lock:
            try:
                tree.catch_up()
                changed = tree.files if self._version is None else tree.changed_since(self._version)
                for name in {*changed, *(self._parts if self._version is None else ())}:
                    self._sum -= self._parts.pop(name, 0)
                    if name in tree.files and name != self._own:
                        self._parts[name] = hash((name, tree.blob(name)))
                        self._sum += self._parts[name]
            except (ArenaError, OSError):
                return None
            self._version = tree.version
        return self._sum
