"""The values that the repository and the last run offer for each kind of text."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from arena_ls.authoring.assist.shapes import Shape
from arena_ls.authoring.assist.structure.cursor import Cursor
from arena_ls.authoring.assist.surroundings import Surroundings
from arena_ls.authoring.markdown import code, escape
from arena_ls.pack.containers.source import USUAL_NAMES

SuggestionKind = Literal["key", "choice", "snippet", "file", "folder", "reference", "value"]


@dataclass(frozen=True)
class SuggestedValue:
    text: str
    kind: SuggestionKind = "value"
    detail: str = ""
    documentation: str = ""
    keywords: str = ""
    """More words by which the author may look for it."""
    caption: str = ""
    """What must show beside it in the list, where the text, such as a hash, is not enough."""


def _workspace_paths(
    cursor: Cursor, shape: Shape, around: Surroundings
) -> Iterator[SuggestedValue]:
    for value in _paths(around.files(cursor.place) or [], cursor.typed):
        if value.kind == "folder" or not shape.is_folder:
            yield value


def _container_paths(
    cursor: Cursor, shape: Shape, around: Surroundings
) -> Iterator[SuggestedValue]:
    """The files that look right come first, however deep they lie."""
    files = sorted({*(around.files(cursor.place) or []), *around.working_files(cursor.place)})
    usual = USUAL_NAMES.get(cursor.place.key or "")
    likely = [file for file in files if usual and usual.search(file)]
    likely = [file for file in likely if _resembles(cursor.typed, file)]
    yield from (SuggestedValue(file, "file") for file in likely)
    for value in _paths(files, cursor.typed):
        if value.text not in likely and (value.kind == "folder" or not shape.is_folder):
            yield value


def _globs(cursor: Cursor, shape: Shape, around: Surroundings) -> Iterator[SuggestedValue]:
    negation = "!" if cursor.typed.startswith("!") else ""
    typed = cursor.typed.removeprefix("!")
    paths = list(_paths(around.files(cursor.place) or [], typed))
    if paths and typed.endswith("/"):
        yield SuggestedValue(f"{cursor.typed}**", detail="everything inside")
    for path in paths:
        if path.kind == "folder":
            yield SuggestedValue(f"{negation}{path.text}**", detail="everything inside")
        yield SuggestedValue(negation + path.text, path.kind)


def _pack_paths(cursor: Cursor, shape: Shape, around: Surroundings) -> Iterator[SuggestedValue]:
    if around.path is None:
        return
    folder = cursor.typed[: cursor.typed.rfind("/") + 1]
    for name in around.lookups.entries(around.path.parent / folder):
        if name.endswith("/"):
            yield SuggestedValue(folder + name, "folder")
        elif not shape.is_folder and folder + name != around.path.name:
            yield SuggestedValue(folder + name, "file")


def _commits(cursor: Cursor, shape: Shape, around: Surroundings) -> Iterator[SuggestedValue]:
    source = around.source(cursor.place)
    typed = cursor.typed.lower()
    for commit in around.lookups.commits(source) if source else []:
        by_hash = commit.hash.startswith(typed)
        if by_hash or all(word in commit.subject.lower() for word in typed.split()):
            # Git's shortest form stops being unique as the repository grows.
            name = commit.hash[: max(12, len(typed) if by_hash else 0)]
            about = escape(f"{commit.author}, {commit.date}")
            # Editors filter again, and would drop words that were typed in another order.
            keywords = f"{'' if by_hash else cursor.typed} {commit.subject}".lstrip()
            yield SuggestedValue(name, "reference", commit.subject, about, keywords, commit.subject)


def _commands(cursor: Cursor, shape: Shape, around: Surroundings) -> Iterator[SuggestedValue]:
    yield from (SuggestedValue(str(example)) for example in shape.examples)
    for script in around.scripts(cursor.place):
        command = shlex.join(script.argv)
        if _resembles(cursor.typed, command):
            yield SuggestedValue(
                command, "value", script.body, code(script.body) if script.body else ""
            )


def _test_ids(cursor: Cursor, shape: Shape, around: Surroundings) -> Iterator[SuggestedValue]:
    siblings = cursor.place.parent.items if cursor.place.parent else []
    listed = {item.text for item in [*siblings, *cursor.place.items]}
    for test in around.test_ids:
        if test not in listed and _resembles(cursor.typed, test):
            yield SuggestedValue(test, "reference", "in the last baseline")


def _paths(files: Iterable[str], typed: str) -> Iterator[SuggestedValue]:
    """What is directly in the folder typed so far, then deeper files with the name begun."""
    dot = "./" if typed.startswith("./") else ""
    folder, slash, begun = typed.removeprefix("./").rpartition("/")
    folder += slash
    here: dict[str, None] = {}
    deeper = []
    for file in files:
        if file.startswith(folder):
            name, is_folder, rest = file[len(folder) :].partition("/")
            here[name + is_folder] = None
            if begun and rest.rpartition("/")[2].lower().startswith(begun.lower()):
                deeper.append(file)
    for name in here:
        if _resembles(begun, name):
            yield SuggestedValue(dot + folder + name, "folder" if name.endswith("/") else "file")
    yield from (SuggestedValue(dot + file, "file") for file in deeper)


def _resembles(typed: str, candidate: str) -> bool:
    """Whether the typed letters come in order, which is how editors filter too."""
    letters = iter(candidate.lower())
    return all(letter in letters for letter in typed.lower())


VALUES_BY_KIND: dict[str, Callable[[Cursor, Shape, Surroundings], Iterator[SuggestedValue]]] = {
    "workspace-path": _workspace_paths,
    "container-path": _container_paths,
    "glob": _globs,
    "pack-path": _pack_paths,
    "commit": _commits,
    "command": _commands,
    "test-id": _test_ids,
}
