"""The ignore rules that a folder of a monorepo gets from the folders above it."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from arena_ls.repository.history import file_or_nothing
from arena_ls.repository.listing import is_in_git
from arena_ls.repository.location import top_level
from arena_ls.text.decoding import decode


def outer_ignores(source: Path, commit: str | None) -> list[str]:
    """Rewritten to start at `source`, with the nearest folder's rules last."""
    top = top_level(source)
    if top is None or not is_in_git(source):
        return []
    way = source.relative_to(top).parts
    return [
        rule
        for depth in range(len(way))
        for line in _lines(top, "/".join((*way[:depth], ".gitignore")), commit)
        for rule in _rebased(line, way[depth:])
    ]


def _lines(top: Path, path: str, commit: str | None) -> list[str]:
    try:
        content = file_or_nothing(top, commit, path) if commit else (top / path).read_bytes()
    except OSError:
        return []
    lines = decode(content).splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def _rebased(line: str, way: Sequence[str]) -> Iterator[str]:
    sign, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    if "/" not in pattern.rstrip("/ "):
        yield line
        return
    for rest in _remainders(pattern.removeprefix("/").split("/"), way):
        if "".join(rest).strip():
            yield f"{sign}/{'/'.join(rest)}"


def _remainders(parts: Sequence[str], way: Sequence[str]) -> Iterator[Sequence[str]]:
    """What is left of a pattern once it has matched the way down to the folder."""
    if not way:
        yield parts
    elif parts and parts[0] == "**":
        yield from _remainders(parts, way[1:])
        yield from _remainders(parts[1:], way)
    elif parts and fnmatchcase(way[0], parts[0]):
        yield from _remainders(parts[1:], way[1:])
