"""The files that a pack names, and the anchors that its aliases stand for."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_ls.authoring.analysis import Analysis
from arena_ls.authoring.assist.shapes import TAG, Shape, pack_shape
from arena_ls.authoring.assist.surroundings import Surroundings
from arena_ls.pack.dialects.commands import CommandError, command_words
from arena_ls.pack.findings import Span
from arena_ls.pack.syntax.nodes import Alias, Node


@dataclass(frozen=True)
class Link:
    span: Span
    file: Path


def links(analysis: Analysis, around: Surroundings) -> list[Link]:
    """Only to files that are there now, and none out of the repository. It blocks."""
    root = analysis.document.root
    if root is None or around.path is None:
        return []
    repo_source = root.get("repoSource")
    source = around.named_source(repo_source.text if repo_source else "")
    found = {}
    for node, kind, cwd in _texts(root, pack_shape(), ""):
        base = around.path.parent if kind == "pack-path" else source
        for start, end, path in _named_paths(node.text, kind, cwd) if base else ():
            # A solution may lie beside a pack that is kept outside its repository.
            if base and (file := _file_in(base, path, confined=kind != "pack-path")):
                span = node.span_of(start, end)
                found[span] = Link(span, file)
    return [found[span] for span in sorted(found)]


def alias_at(analysis: Analysis, offset: int) -> Alias | None:
    aliases = analysis.document.aliases
    return next((alias for alias in aliases if alias.start <= offset <= alias.end), None)


def _texts(node: Node, shape: Shape, cwd: str) -> Iterator[tuple[Node, str, str]]:
    """Each scalar that has a kind, with the `cwd` beside it."""
    if shape.kind and node.kind == "scalar":
        yield node, shape.kind, cwd
    for item in node.items if shape.item else ():
        yield from _texts(item, shape.item or shape, cwd)
    if shape.fields or shape.variants:
        tag, folder = node.get(TAG), node.get("cwd")
        fields = shape.variant(tag.text if tag else "").fields
        for key, entry in node.entries.items():
            if key in fields:
                yield from _texts(entry.value, fields[key], folder.text if folder else cwd)


def _named_paths(text: str, kind: str, cwd: str) -> Iterator[tuple[int, int, Path]]:
    """A command's arguments, and the part of a test id before `::`, may be files too."""
    if kind in ("workspace-path", "container-path", "pack-path", "glob"):
        yield 0, len(text), Path(text)
    elif kind == "test-id":
        file = text.partition("::")[0]
        yield 0, len(file), Path(cwd, file)
    elif kind == "command":
        with suppress(CommandError):
            for word in command_words(text):
                if "." in word.value or "/" in word.value:
                    yield word.start, word.end, Path(cwd, word.value.partition("::")[0])


def _file_in(base: Path, path: Path, *, confined: bool) -> Path | None:
    # On Windows, even asking whether `\\host\share` exists would reach that host.
    if path.anchor:
        return None
    file = Path(os.path.normpath(base / path))
    with suppress(OSError, ValueError):
        if file.is_file() and (not confined or file.resolve().is_relative_to(base)):
            return file
    return None
