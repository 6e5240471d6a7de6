"""The hash that a snapshot of the working tree would have, without taking one. It blocks."""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

from arena_ls.errors import ArenaError
from arena_ls.pack.load import named_files, read_pack_text
from arena_ls.pack.recognition import SUFFIXES, is_pack
from arena_ls.repository.objects import Blob
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.snapshots.exclusions import without_answers
from arena_ls.repository.snapshots.exports import is_export
from arena_ls.server.workspace.working_files import working_files

_FOLDER = b"40000"
_START_BYTES = 1 << 20
# What `exported_folders` knows a folder by.
_SIGNS = ("task.toml", "tests/verifier.json", "lock.toml", "plan.json")


class WorkingSnapshot:
    """An edit costs the hashing of that file, and of the folders above it."""

    def __init__(self, source: Path, private: Sequence[Path]) -> None:
        self._tree = working_files(source)
        self._private = list(private)
        self._version: int | None = None
        self._root = _Folder()
        self._visible: set[str] = set()
        self._left_out: dict[str, list[str]] = {}
        """With the files that each one names, if it is a pack."""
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
        """Settles whether a changed file is in the snapshot. False if others may go with it."""
        exists = name in self._tree.files
        if name in self._left_out:
            if self._is_private(name) and not self._left_out[name] and not _may_be_pack(name):
                if not exists:
                    del self._left_out[name]
                return True
            is_same = exists and self._named_by(name) == self._left_out[name]
            return is_same and not self._kept([name])
        if not exists:
            self._visible.discard(name)
        elif name in self._kept([name, *self._folder_signs(name)]):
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
        left_out = self._tree.files.keys() - self._visible
        self._left_out = {name: self._named_by(name) for name in left_out}
        return before ^ self._visible

    def _folder_signs(self, name: str) -> list[str]:
        """The files that could make a folder above this one an export, which is left out whole."""
        signs = (str(above / sign) for above in PurePosixPath(name).parents for sign in _SIGNS)
        return [sign for sign in signs if sign in self._tree.files]

    def _is_export(self, name: str) -> bool:
        with closing(Contents()) as contents, contents.open(name, self._tree.files[name]) as opened:
            size, stream = opened
            return is_export(stream.read(min(size, _START_BYTES)))

    def _kept(self, names: Iterable[str]) -> set[str]:
        files = {name: self._tree.files[name] for name in names}
        with closing(Contents()) as contents:
            return set(without_answers(files, self._tree.source, self._all_private(), contents))

    def _all_private(self) -> list[Path]:
        named = (self._tree.source / name for names in self._left_out.values() for name in names)
        return [*self._private, *named]

    def _is_private(self, name: str) -> bool:
        return any(map((self._tree.source / name).is_relative_to, self._all_private()))

    def _named_by(self, name: str) -> list[str]:
        if not _may_be_pack(name):
            return []
        try:
            text = read_pack_text(self._tree.source / name)
        except ArenaError:
            return []
        folder, file = posixpath.split(name)
        return [
            posixpath.normpath(posixpath.join(folder, named.replace("\\", "/")))
            for named in (named_files(file, text) if is_pack(file, text) else ())
        ]


def _may_be_pack(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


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
