"""Finding the path or the glob that somebody meant, among the files that there are."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, takewhile
from pathlib import PurePosixPath

from arena_ls.pack.dialects.globs import is_literal, matches
from arena_ls.repository.sorted_files import SortedFiles
from arena_ls.text.spelling import distance, nearest

Chooser = Callable[[str, Collection[str]], str | None]
"""Picks, for a name that is not in a folder, one of the names that are."""

_WORD = re.compile(r"[^\W\d_]+|\d+")
_EXTENSIONS = re.compile(
    r"[cm]?[jt]sx?|py[cdiox]?|[ch](c|h|pp|xx)?|s?[acs]ss|less|mdx?|json[5cl]?|x?html?|[ct]sv"
    r"|rs|rst|rbs?|kts?|cs|xml|toml|txt|bak|bat|log|lock"
)
_MAX_GLOBS_TRIED = 8


class KnownFiles:
    def __init__(self, paths: Iterable[str], *others: list[str]) -> None:
        """`others` are sorted. They are shared, since copying a large repository's is slow."""
        self._lists = [*others, paths.paths if isinstance(paths, SortedFiles) else sorted(paths)]
        self._matched: dict[str, bool] = {}
        self._names: dict[str, set[str]] = {}

    def __contains__(self, path: str | None) -> bool:
        return path is not None and path in (
            paths[at] for paths in self._lists if (at := bisect_left(paths, path)) < len(paths)
        )

    @property
    def paths(self) -> Iterator[str]:
        return chain(*self._lists)

    def plus(self, paths: Iterable[str]) -> "KnownFiles":
        new = {path for path in paths if path not in self}
        return KnownFiles(new, *self._lists) if new else self

    def has_match(self, glob: str) -> bool:
        if glob not in self._matched:
            self._matched[glob] = glob.removeprefix("./") in self or (
                not is_literal(glob)
                and any(matches(glob, path) for path in self._starting(_literal_start(glob)))
            )
        return self._matched[glob]

    def has_folder(self, path: str) -> bool:
        return path == "." or next(self._starting(f"{path}/"), None) is not None

    def has_link_above(self, path: str) -> bool:
        """Git lists a link to a folder as a file, and nothing beneath it."""
        return any(str(parent) in self for parent in PurePosixPath(path).parents)

    def misspelt_as(self, path: str, choose: Chooser) -> str | None:
        """The file or folder that is there once each mistyped name is put right."""
        return respelled(path, self._names_in, choose)

    def misplaced_as(self, path: str) -> str | None:
        """The one file that the path names but for the folders at its start."""
        found = [each for each in self.paths if each.endswith(f"/{path}")]
        shorter = path.partition("/")[2]
        found += [shorter] if "/" in shorter and shorter in self else []
        return found[0] if len(found) == 1 else None

    def glob_misspelt_as(self, glob: str, choose: Chooser) -> str | None:
        """A glob that has a match, and differs in its first folders or in one word."""
        steps = glob.split("/")
        count = next((n for n, step in enumerate(steps) if not is_literal(step)), len(steps))
        start, rest = "/".join(steps[:count]), "/".join(steps[count:])
        if start:
            folder = self.misspelt_as(start, choose)
            if folder is None or not rest:
                return folder
            start = f"{folder}/"
        if self.has_match(start + rest):
            return start + rest
        words = set(_WORD.findall("/".join(self._inside(start))))
        tried = (
            start + rest[: word.start()] + meant + rest[word.end() :]
            for word in list(_WORD.finditer(rest))[:_MAX_GLOBS_TRIED]
            if (meant := _meant_word(word, words, choose))
        )
        return next(filter(self.has_match, tried), None)

    def _names_in(self, folder: str) -> set[str]:
        if folder not in self._names:
            inside = self._inside(f"{folder}/" if folder else "")
            self._names[folder] = {path.partition("/")[0] for path in inside}
        return self._names[folder]

    def _inside(self, prefix: str) -> list[str]:
        """What follows the prefix in each path that starts with it."""
        return [path[len(prefix) :] for path in self._starting(prefix)]

    def _starting(self, prefix: str) -> Iterator[str]:
        for paths in self._lists:
            first, end = (bisect_left(paths, prefix + last) for last in ("", "\U0010ffff"))
            yield from map(paths.__getitem__, range(first, end))


def _literal_start(glob: str) -> str:
    """What every match of the glob starts with."""
    steps = glob.removeprefix("./").split("/")
    return "" if "|" in glob else "/".join(takewhile(is_literal, steps))


def respelled(path: str, names_in: Callable[[str], Collection[str]], choose: Chooser) -> str | None:
    steps: list[str] = []
    for step in path.split("/"):
        names = names_in("/".join(steps))
        meant = step if step in names or step == ".." else choose(step, names)
        if meant is None:
            return None
        steps.append(meant)
    return "/".join(steps)


def in_other_case(name: str, names: Collection[str]) -> str | None:
    return min((each for each in names if each.lower() == name.lower()), default=None)


def likeliest(name: str, names: Collection[str]) -> str | None:
    """For a file that has to be there already, any near name is worth offering."""
    return slip_for(name, names) or nearest(name, sorted(names))


def slip_for(name: str, names: Collection[str]) -> str | None:
    """Strict, for a file that may be new: `api.py` is no typo of `app.py`, nor `v2` of `v1`."""
    near = (each for each in names if abs(len(each) - len(name)) < 3 and _is_slip(name, each))
    stems = (each for each in names if "." not in name and each.rpartition(".")[0] == name)
    return in_other_case(name, names) or min(near, default=None) or min(stems, default=None)


def _is_slip(name: str, meant: str) -> bool:
    typed_words, meant_words = (_WORD.findall(each.lower()) for each in (name, meant))
    if "".join(typed_words) == "".join(meant_words):
        return bool(typed_words)
    if len(typed_words) != len(meant_words):
        return False
    pairs = [pair for pair in zip(typed_words, meant_words, strict=True) if pair[0] != pair[1]]
    if len(pairs) != 1:
        return False
    typed, other = pairs[0]
    is_extension = name.lower().endswith(f".{typed}")
    if not typed.isalpha() or (is_extension and _EXTENSIONS.fullmatch(typed)):
        return False
    # Short words are often one letter from another word, but seldom one swap.
    shortest = 2 if sorted(typed) == sorted(other) else 4 if len(typed) == len(other) else 3
    is_long_enough = is_extension or max(len(typed), len(other)) >= shortest
    return is_long_enough and distance(typed, other) == 1


def _meant_word(word: re.Match[str], words: set[str], choose: Chooser) -> str | None:
    """An extension keeps its dot, so that `choose` can tell that it is one."""
    dot = "." if word.string.endswith(".", 0, word.start()) else ""
    meant = choose(dot + word[0], [dot + each for each in words if each != word[0]])
    return meant and meant.removeprefix(dot)
