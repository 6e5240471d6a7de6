"""The hash that a snapshot of the working tree would have, without taking one. It blocks."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from arena_ls.repository.objects import Blob
from arena_ls.repository.snapshots.exclusions import (
    may_be_pack,
    pack_and_its_files,
    without_answers,
)
from arena_ls.repository.snapshots.exports import folder_signs, is_export
from arena_ls.server.workspace.working_files import working_files

_FOLDER = b"40000"


class WorkingSnapshot:
    """An edit costs the hashing of that file, and of the folders above it."""

    def __init__(self, source: Path, private: Sequence[Path]) -> None:
        self._tree = working_files(source)
        self._private = list(private)
        self._version: int | None = None
        self._root = _Folder()
        self._visible: set[str] = set()
        self._left_out: dict[str, list[str]] = {}
        """The files that the snapshot excludes. A pack maps to the files that it names."""
        self._supplied: Mapping[str, Blob | None] = {}

    def current(self, supplied: Mapping[str, Blob | None]) -> str:
        """A snapshot has no copy of a hidden file that is `supplied` by a commit."""
        tree = self._tree
        with tree.lock:
            tree.catch_up()
            # If a file cannot be read, the next call starts again from the whole list.
            version, self._version = self._version, None
            changed = set() if version is None else set(tree.changed_since(version))
            if version is None:
                self._root, self._visible = _Folder(), set()
            if version is None or not all(map(self._place, changed)):
                changed |= self._place_all()
            for name in {*changed, *supplied, *self._supplied}:
                is_in = name in self._visible and not self._is_export(name)
                blob = tree.blob(name) if is_in else None
                self._root.put(name.split("/"), None if blob == supplied.get(name) else blob)
            self._version, self._supplied = tree.version, supplied
        return self._root.oid().hex()

    def _place(self, name: str) -> bool:
        """Decides whether a changed file is in the snapshot. False if others are affected too."""
        exists = name in self._tree.files
        if name in self._left_out:
            if self._is_private(name) and not self._left_out[name] and not may_be_pack(name):
                if not exists:
                    del self._left_out[name]
                return True
            is_same = exists and self._named_by(name) == self._left_out[name]
            return is_same and not self._kept([name])
        if not exists:
            self._visible.discard(name)
        elif name in self._kept([name, *folder_signs(name)]):
            self._visible.add(name)
        elif name in self._visible or self._named_by(name) or not self._is_private(name):
            return False
        else:
            self._left_out[name] = []
        return True

    def _place_all(self) -> set[str]:
        """Gives the files that have come into the snapshot or gone from it."""
        self._left_out = {}
        before, self._visible = self._visible, self._kept(self._tree.files)
        left_out = set(self._tree.files) - self._visible
        self._left_out = {name: self._named_by(name) for name in left_out}
        return before ^ self._visible

    def _is_export(self, name: str) -> bool:
        return is_export(self._tree.contents.start(name, self._tree.files[name]))

    def _kept(self, names: Iterable[str]) -> set[str]:
        tree = self._tree
        files = {name: tree.files[name] for name in names if name in tree.files}
        return set(without_answers(files, tree.source, self._all_private(), tree.contents))

    def _all_private(self) -> list[Path]:
        named = (self._tree.source / name for names in self._left_out.values() for name in names)
        return [*self._private, *named]

    def _is_private(self, name: str) -> bool:
        return any(map((self._tree.source / name).is_relative_to, self._all_private()))

    def _named_by(self, name: str) -> list[str]:
        named = pack_and_its_files(name, self._tree.files[name], self._tree.contents)
        return [each for each in named if each != name]


class _Folder:
    """A tree object of git's, which is hashed again only after a change inside it."""

    def __init__(self) -> None:
        self._folders: dict[str, _Folder] = {}
        self._entries: dict[bytes, bytes] = {}
        """By the name that git sorts on, which for a folder ends with a slash."""
        self._unhashed: set[str] = set()

    def put(self, parts: Sequence[str], blob: Blob | None) -> None:
        name, *rest = parts
        if rest:
            if name not in self._folders:
                self._folders[name] = _Folder()
            self._folders[name].put(rest, blob)
            self._unhashed.add(name)
        elif blob:
            self._entries[os.fsencode(name)] = _entry(
                blob.mode.encode(), name, bytes.fromhex(blob.oid)
            )
        else:
            self._entries.pop(os.fsencode(name), None)

    def oid(self) -> bytes:
        while self._unhashed:
            name = self._unhashed.pop()
            folder, key = self._folders[name], os.fsencode(f"{name}/")
            self._entries[key] = _entry(_FOLDER, name, folder.oid())
            if not folder._entries:
                del self._entries[key], self._folders[name]
        body = b"".join(map(self._entries.__getitem__, sorted(self._entries)))
        return hashlib.sha1(b"tree %d\0%b" % (len(body), body), usedforsecurity=False).digest()


def _entry(mode: bytes, name: str, oid: bytes) -> bytes:
    return b"%b %b\0%b" % (mode, os.fsencode(name), oid)
