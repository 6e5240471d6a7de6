"""A workspace: a checkout of a snapshot that can be put back to its prepared state."""

import os
import re
import shutil
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.pack.dialects.globs import matches_any
from arena_ls.repository.git import GitError, finish_git, join_names, split_names
from arena_ls.repository.inventory import Drift, Inventory
from arena_ls.repository.objects import (
    ALWAYS_IGNORED,
    LINK,
    Edits,
    Files,
    ObjectStore,
    make_git_folder,
)
from arena_ls.repository.patches.edits import among, edits_between
from arena_ls.repository.tags import Tag, commit_with_tags
from arena_ls.system.files import remove_tree

_NEVER_WALKED = frozenset({".git", *ALWAYS_IGNORED})
# Python trusts a .pyc whose source has the same size and the same modification second.
_NEWER_BY_NS = 2 * 10**9
_INSTALLED = re.compile(r"(^|/)site-packages/")


class Workspace:
    """It never moves, because a virtual environment holds absolute paths.

    All that it is restored from lies in `private`, so the `.git` that an agent sees is never read.
    """

    def __init__(
        self, root: Path, private: Path, store: ObjectStore, snapshot: str, tags: Sequence[Tag] = ()
    ) -> None:
        self.root = root
        self._tags = tags
        self.store = store
        self._index = private / "prepared.index"
        self._backup = private / "backup"
        self._ignore_rules = private / "ignore-rules"
        self._clock = private / "clock"
        self._setup_edits: Edits = {}
        self._made_by_setup: list[str] = []
        self._installed: list[str] = []
        self._replaced_by_setup: Files = {}
        self._admitted: Edits = {}
        self._admitted_rules = private / "admitted-rules"
        self._edited_rules = private / "edited-rules"
        root.mkdir()
        store.git("read-tree", "--reset", "-u", snapshot, index=self._index, work_tree=root)
        self.files = store.files(snapshot)
        """The files of the prepared state that a patch can change."""
        self._commit()
        self._inventory = Inventory(root, self._clock)
        self._inventory.refuse_merged_names(self.files)
        self._back_up_untracked()

    def include_setup(self) -> None:
        """Makes what setup did a part of the prepared state and of the one commit."""
        drift = self._inventory.drift()
        self._made_by_setup = [path for path in drift.new if path.split("/")[0] != ".git"]
        self._replaced_by_setup = among(self.files, drift.gone)
        self._setup_edits = self._edits(drift, self.root, ())
        self.store.update_index(self._index, self._setup_edits)
        self.files = self.store.indexed(self._index)
        self._commit()
        self._inventory = Inventory(self.root, self._clock)
        self._back_up_untracked()
        self._installed = sorted(
            path
            for path in self._untracked_files()
            if not path.startswith(".git/") and not path.endswith(".pyc")
        )

    def include_ignored(self) -> bool:
        """Makes the changes to ignored files a part of the prepared state, and undoes the rest.

        Says whether there were any.
        """
        self.write({path: self.files.get(path) for path in self.edits()})
        return any(path.split("/")[0] != ".git" for path in self._accept_drift())

    def change_snapshot(self, changes: Edits, tags: Sequence[Tag]) -> None:
        """Puts other files under the same installation. None of them is one that setup touched."""
        # Committing also shows that the store still has every file that setup made.
        if changes or self._setup_edits or tags != self._tags:
            self._tags = tags
            self.write(changes)
            self.store.update_index(self._index, changes)
            self.files = self.store.indexed(self._index)
            self._commit()
            self._accept_drift()

    def undo_setup(self) -> Collection[str]:
        """Goes back to the bare snapshot, and returns the files that setup had edited."""
        for path in self._made_by_setup:
            remove_tree(self.root / path)
        self.store.check_out(self._replaced_by_setup, self.root)
        return self._setup_edits.keys()

    def admit(self, solution: Edits) -> None:
        """Stops ignoring this solution's files, and those that its .gitignore edits un-ignore."""
        self._admitted = solution
        remove_tree(self._admitted_rules)
        if rules := list(filter(_is_ignore_file, solution)):
            shutil.copytree(self._ignore_rules, self._admitted_rules)
            for path in rules:
                remove_tree(self._admitted_rules / path)
            self.store.check_out(among(solution, rules), self._admitted_rules)

    def take_edits(self, litter: Sequence[str] = ()) -> Edits:
        """Returns the changes since the prepared state, and undoes them."""
        drift = self._inventory.drift()
        edits = self._edits(drift, self._ignore_rules, litter)
        edits = {**self._no_longer_ignored(drift, edits, litter), **edits}
        self._undo(drift)
        return edits

    def edits(self) -> Edits:
        return self._edits(self._inventory.drift(), self._ignore_rules, ())

    def restore(self, only: Iterable[str] | None = None) -> None:
        """`only` is for when no process has run here, so that just those paths can differ."""
        self._undo(self._inventory.drift(only))

    def restore_keeping_bytecode(self) -> None:
        """What Python compiled of the installed packages joins the prepared state.

        uv installs none, and compiling a test runner anew can take longer than its tests.
        """
        drift = self._inventory.drift()
        installed = set(filter(_INSTALLED.search, [*drift.new, *drift.gone]))
        kept = {path for path in installed.difference(drift.gone) if "/__pycache__" in path}
        # If a package was installed again, it may hold the patched code.
        if not kept or kept != installed:
            self._undo(drift)
            return
        self._undo(Drift([path for path in drift.new if path not in kept], drift.gone))
        self._accept_drift()

    def write(self, edits: Edits) -> None:
        """Writes and deletes files, replacing whatever is in the way."""
        if self.root.is_symlink():
            raise GitError(f"{self.root.name} has been replaced by a link")
        for path in edits:
            if edits[path] is None and self._is_reached_directly(path):
                self._delete(path)
        written = among(edits, edits)
        self.store.check_out(written, self.root)
        for path in among(self.files, written):
            if written[path].mode != LINK:
                newer = max(time.time_ns(), self._inventory[path].modified_ns + _NEWER_BY_NS)
                os.utime(self.root / path, ns=(newer, newer))

    def amend(self, edits: Edits) -> Edits:
        """Writes and commits files until the next restore, so that `git status` shows nothing.

        Returns the edits, with the deletion of whatever was in their way.
        """
        self.write(edits)
        displaced = among(self.files, self._inventory.drift(edits).gone)
        edits = {**dict.fromkeys(displaced), **edits}
        with self.store.index({}) as index:
            shutil.copyfile(self._index, index)
            self.store.update_index(index, edits)
            self._write_commit(index, packed=self._tree(self._index))
        return edits

    def ignores(self, path: str) -> bool:
        """Whether a file written there would be left out of a patch."""
        return path not in self.files and bool(self._ignored([path], self._ignore_rules))

    def files_with_text(self, text: str) -> list[str]:
        """Of the prepared state, whatever has been written since."""
        flags = ("--cached", "-l", "-z", "-I", "-F", "-e", text)
        search = self.store.start("grep", *flags, index=self._index)
        return split_names(finish_git(search, b"", accepted=(0, 1)))

    def setup_outcome(self) -> tuple[Edits, list[str]]:
        """What setup edited and installed, closely enough to tell two installations apart."""
        return self._setup_edits, self._installed

    def replaced_by_setup(self) -> Collection[str]:
        """The snapshot's files that setup wrote, even with what they held, or deleted."""
        return self._replaced_by_setup.keys()

    def _commit(self) -> None:
        """A repository with the present files and their tags: no history, no dangling object."""
        git = self.root / ".git"
        remove_tree(git)
        make_git_folder(git, self.store.ignored)
        self._write_commit(self._index)

    def _tree(self, index: Path) -> str:
        return self.store.git("write-tree", index=index).decode().strip()

    def _write_commit(self, index: Path, packed: str | None = None) -> None:
        """`packed` is a tree whose objects `.git` already has."""
        git = self.root / ".git"
        refs = commit_with_tags(self.store, self._tree(index), self._tags)
        revisions = [*refs.values(), *([f"^{packed}"] if packed else [])]
        tips = "".join(f"{revision}\n" for revision in revisions).encode()
        pack = str(git / "objects" / "pack" / "pack")
        self.store.git("pack-objects", "--quiet", "--revs", "--window=0", pack, stdin=tips)
        for name, oid in refs.items():
            (git / name).parent.mkdir(parents=True, exist_ok=True)
            (git / name).write_bytes(f"{oid}\n".encode())
        shutil.copyfile(index, git / "index")

    def _back_up_untracked(self) -> None:
        """Copies what the store does not hold: ignored files, and `.git`."""
        for folder in (self._backup, self._ignore_rules):
            remove_tree(folder)
            folder.mkdir()
        for path in self._untracked_files():
            _copy(self.root / path, self._backup / path)
        for path in self._inventory.paths():
            if _is_ignore_file(path) and stat.S_ISREG(self._inventory[path].mode):
                _copy(self.root / path, self._ignore_rules / path)

    def _accept_drift(self) -> list[str]:
        """Takes the present state for the prepared one, and returns what differed."""
        drift = self._inventory.drift()
        if changed := [*drift.new, *drift.gone]:
            self._inventory = Inventory(self.root, self._clock)
            for path in changed:
                remove_tree(self._backup / path)
            for path in self._untracked_files():
                if not os.path.lexists(self._backup / path):
                    _copy(self.root / path, self._backup / path)
        return changed

    def _untracked_files(self) -> Iterator[str]:
        for path in self._inventory.paths():
            if path not in self.files and _is_content(self._inventory[path].mode):
                yield path

    def _edits(self, drift: Drift, ignore_rules: Path, litter: Sequence[str]) -> Edits:
        present = [file for path in drift.new for file in self._files_at(path)]
        new = [path for path in present if path not in self.files and not matches_any(litter, path)]
        ignored = self._ignored(new, ignore_rules)
        wanted = [*among(self.files, present), *(path for path in new if path not in ignored)]
        added = self.store.add(self.root, wanted, self.files)
        return edits_between(among(self.files, drift.gone), added)

    def _no_longer_ignored(self, drift: Drift, edits: Edits, litter: Sequence[str]) -> Edits:
        """The new files that edited ignore rules let in. Deleting the rules lets in none."""
        rules = among(edits, list(filter(_is_ignore_file, edits)))
        if not rules:
            return {}
        remove_tree(self._edited_rules)
        shutil.copytree(self._ignore_rules, self._edited_rules)
        self.store.check_out(rules, self._edited_rules)
        # What setup made stays a part of the installation, even if it was built again.
        made = {*drift.gone, *self.files}
        present = (file for path in drift.new for file in self._files_at(path))
        new = [path for path in present if path not in made and not matches_any(litter, path)]
        ignored = self._matching(new, self._edited_rules)
        return self.store.add(self.root, [path for path in new if path not in ignored])

    def _files_at(self, path: str) -> Iterator[str]:
        """The files and links at a path or under it, made readable."""
        if ".git" in path.split("/"):
            return
        pending = [path]
        while pending:
            path = pending.pop()
            # A path that is too long for the system cannot be judged either.
            with suppress(OSError):
                place = self.root / path
                mode = place.lstat().st_mode
                if stat.S_ISDIR(mode):
                    place.chmod(0o700)
                    names = {entry.name for entry in place.iterdir()}
                    if "pyvenv.cfg" not in names:
                        pending += [f"{path}/{name}" for name in names - _NEVER_WALKED]
                elif _is_content(mode):
                    if not mode & stat.S_IRUSR:
                        place.chmod(stat.S_IMODE(mode) | stat.S_IRUSR)
                    yield path

    def _ignored(self, paths: Sequence[str], rules: Path) -> set[str]:
        ignored = self._matching([path for path in paths if path not in self._admitted], rules)
        if self._admitted_rules.exists():
            return self._matching(list(ignored), self._admitted_rules)
        return ignored

    def _matching(self, paths: Sequence[str], rules: Path) -> set[str]:
        if not paths:
            return set()
        check = self.store.start("check-ignore", "--no-index", "-z", "--stdin", work_tree=rules)
        # `./` keeps a leading colon from being read as pathspec magic.
        found = finish_git(check, join_names([f"./{path}" for path in paths]), accepted=(0, 1))
        return {path.removeprefix("./") for path in split_names(found)}

    def _undo(self, drift: Drift) -> None:
        for path in drift.new:
            remove_tree(self.root / path)
        restorable = [
            path
            for path in drift.gone
            if _is_content(mode := self._inventory[path].mode) or stat.S_ISDIR(mode)
        ]
        for path in restorable:
            if stat.S_ISDIR(self._inventory[path].mode):
                (self.root / path).mkdir()
            elif path not in self.files:
                _copy(self._backup / path, self.root / path)
        self.store.check_out(among(self.files, restorable), self.root)
        for path in reversed(restorable):
            entry = self._inventory[path]
            if not stat.S_ISLNK(entry.mode):
                (self.root / path).chmod(stat.S_IMODE(entry.mode))
                os.utime(self.root / path, ns=(entry.modified_ns, entry.modified_ns))
        if restorable:
            self._inventory.accept(restorable)

    def _is_reached_directly(self, path: str) -> bool:
        """False if a link on the way would take a deletion somewhere else."""
        folder = (self.root / path).parent
        return Path(os.path.realpath(folder)) == folder and folder.is_dir()

    def _delete(self, path: str) -> None:
        remove_tree(self.root / path)
        # Like git, leave no empty folder behind: it would satisfy `directory-exists`.
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self.root / folder).rmdir()


def _is_ignore_file(path: str) -> bool:
    return path == ".gitignore" or path.endswith("/.gitignore")


def _is_content(mode: int) -> bool:
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)


def _copy(source: Path, target: Path) -> None:
    try:
        shutil.copyfile(source, target, follow_symlinks=False)
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target, follow_symlinks=False)
