"""The files that are open in the editor, as the editor shows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from arena_ls.authoring.analysis import Analysis, analyse
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.load import read_pack_text
from arena_ls.pack.recognition import is_pack
from arena_ls.server.positions import Positions

DocumentKind = Literal["pack", "settings", "other"]


@dataclass(frozen=True)
class TextChange:
    """The text from `start` to `end` became `length` characters."""

    start: int
    end: int
    length: int


@dataclass(frozen=True, eq=False)
class Document:
    """One version of an open file. It never changes, so any thread may read it."""

    uri: str
    path: Path | None
    """None for a file that is not on disk, such as an untitled one."""
    version: int
    lines: Positions
    edits: tuple[TextChange, ...] = ()
    """What made this version from the one before, in order. Empty on opening."""
    policy: CommandPolicy | None = None
    earlier: Analysis | None = None
    """The last analysis of this file, from which the next takes what has not changed."""
    language: str = ""

    @property
    def text(self) -> str:
        return self.lines.text

    @property
    def name(self) -> str:
        if self.path:
            return self.path.name
        name = unquote(urlsplit(self.uri).path).split("/")[-1]
        # An untitled file has no suffix, only the language that the editor gave it.
        is_untitled = "." not in name and self.language in ("yaml", "json")
        return f"{name}.{self.language}" if is_untitled else name

    @cached_property
    def kind(self) -> DocumentKind:
        if self.name.lower() == "arena.toml":
            return "settings"
        return "pack" if is_pack(self.name, self.text) else "other"

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.text, self.name, policy=self.policy, previous=self.earlier)


class Documents:
    def __init__(self) -> None:
        self.encoding = "utf-16"
        self._policy: CommandPolicy | None = None
        self._open: dict[str, Document] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._open.values()))

    def get(self, uri: str) -> Document | None:
        """Clients spell one file's URI in several ways, so paths are compared too."""
        if uri in self._open:
            return self._open[uri]
        path = path_of(uri)
        return self.at(path) if path else None

    def at(self, path: Path) -> Document | None:
        return next((document for document in self if document.path == path), None)

    def pack(self, uri: str) -> Document | None:
        document = self.get(uri)
        return document if document and document.kind == "pack" else None

    def on_disk(self, path: Path) -> Document:
        """A file that is not open. It blocks."""
        return Document(path.as_uri(), path, 0, Positions(read_pack_text(path), self.encoding))

    def open(self, item: types.TextDocumentItem) -> Document:
        lines = Positions(item.text, self.encoding)
        path, language = path_of(item.uri), item.language_id
        document = Document(
            item.uri, path, item.version, lines, policy=self._policy, language=language
        )
        self._open[item.uri] = document
        return document

    def change(self, params: types.DidChangeTextDocumentParams) -> Document | None:
        document = self._open.get(params.text_document.uri)
        if document is None:
            return None
        lines, edits = document.lines, []
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = sorted(map(lines.offset, (change.range.start, change.range.end)))
            else:
                start, end = 0, len(lines.text)
            lines = lines.replaced(start, end, change.text)
            edits.append(TextChange(start, end, len(change.text)))
        document = replace(
            document,
            version=params.text_document.version,
            lines=lines,
            edits=tuple(edits),
            earlier=vars(document).get("analysis", document.earlier),
        )
        self._open[document.uri] = document
        return document

    def use_policy(self, policy: CommandPolicy) -> list[Document]:
        """Returns the documents that must be analysed again."""
        if policy == self._policy:
            return []
        self._policy = policy
        for document in self:
            self._open[document.uri] = replace(document, edits=(), policy=policy, earlier=None)
        return list(self)

    def close(self, uri: str) -> Document | None:
        return self._open.pop(uri, None)


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None
