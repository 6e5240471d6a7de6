"""A text file before and after a change."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from arena_ls.repository.objects import Edits, Files, ObjectStore
from arena_ls.text.decoding import decode

LARGEST_TEXT = 1 << 20
"""A larger file is generated or data, and is not worth parsing."""


class Revision(NamedTuple):
    path: str
    before: str
    after: str

    @classmethod
    def of(cls, path: str, before: bytes | None, after: bytes | None) -> "Revision":
        return cls(path, text_of(before), text_of(after))

    def new_lines(self) -> list[int]:
        """Counted from 0. Lines that only moved are not new, and each copy of a new one is."""
        old = Counter(map(str.strip, self.before.split("\n")))
        lines = list(map(str.strip, self.after.split("\n")))
        added = Counter(lines) - old
        return [number for number, line in enumerate(lines) if line and line in added]


def text_of(content: bytes | None) -> str:
    """With plain line ends. Empty for a binary file."""
    text = decode(content or b"").replace("\r\n", "\n")
    return "" if "\0" in text else text


def revisions_in(store: ObjectStore, files: Files, edits: Edits) -> list[Revision]:
    """Of the files that the edits leave with another content."""
    paths = sorted(path for path, blob in edits.items() if blob and blob != files.get(path))
    before, after = (contents_of(store, side, paths) for side in (files, edits))
    return [Revision.of(path, before.get(path), after.get(path)) for path in paths]


def contents_of(store: ObjectStore, files: Edits, paths: Iterable[str]) -> dict[str, bytes | None]:
    blobs = {path: blob for path in paths if (blob := files.get(path))}
    contents = store.read_many(list(blobs.values()), LARGEST_TEXT)
    return {path: contents.get(blob) for path, blob in blobs.items()}
