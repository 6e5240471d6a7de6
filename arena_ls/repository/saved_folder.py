"""A folder outside git that can be put back as it was, at a cost that follows what changed."""

import os
import shutil
import stat
from pathlib import Path

from arena_ls.repository.inventory import Inventory
from arena_ls.system.files import remove_tree


class SavedFolder:
    def __init__(self, root: Path, backup: Path) -> None:
        self._root, self._backup = root, backup
        # Go makes its modules' folders read-only, and nothing in those could be put back.
        for folder, _, _ in os.walk(root):
            Path(folder).chmod(stat.S_IRWXU)
        remove_tree(backup)
        backup.mkdir()
        self._inventory = Inventory(root, backup.with_suffix(".clock"))
        for path in self._inventory.paths():
            self._copy(path, root, backup)

    def restore(self) -> None:
        drift = self._inventory.drift()
        for path in drift.new:
            remove_tree(self._root / path)
        if restored := [path for path in drift.gone if self._copy(path, self._backup, self._root)]:
            self._inventory.accept(restored)

    def _copy(self, path: str, source: Path, target: Path) -> bool:
        """False for a socket or a pipe."""
        mode = self._inventory[path].mode
        if stat.S_ISDIR(mode):
            (target / path).mkdir(stat.S_IRWXU)
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            shutil.copy2(source / path, target / path, follow_symlinks=False)
        else:
            return False
        return True


class FolderCopy(SavedFolder):
    """It is put back from the original, which must then be as it was when it was copied."""

    def __init__(self, original: Path, root: Path) -> None:
        self._root, self._backup = root, original
        self._clock = root.with_suffix(".clock")
        remove_tree(root)
        root.mkdir(parents=True)
        self._inventory = Inventory(original, self._clock)
        for path in self._inventory.paths():
            self._copy(path, original, root)
        self.accept()

    def accept(self) -> None:
        """Takes the present state for the one to keep."""
        self._inventory = Inventory(self._root, self._clock)
