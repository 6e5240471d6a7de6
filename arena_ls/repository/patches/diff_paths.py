"""Which files of a repository a patch means. `diff -u` names them by where the copies were."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from arena_ls.repository.patches.diffs import FilePatch


def located(patch: Sequence[FilePatch], paths: Collection[str]) -> list[FilePatch]:
    """The same files, named from the root of the repository that has these paths."""
    found = [_existing(file, paths) for file in patch]
    # The part of a name before a known file's path is the folder of that copy.
    roots = {
        name.removesuffix(path)
        for file, path in zip(patch, found, strict=True)
        for name in _names(file)
        if path and not file.moved and f"/{name}".endswith(f"/{path}")
    }
    return [
        file if file.moved else _renamed(file, path or _new_path(file, roots))
        for file, path in zip(patch, found, strict=True)
    ]


def _names(file: FilePatch) -> list[str]:
    return [posixpath.normpath(name) for name in file.written]


def _renamed(file: FilePatch, path: str) -> FilePatch:
    return replace(file, old=file.old and path, new=file.new and path)


def _existing(file: FilePatch, paths: Collection[str]) -> str | None:
    if file.added:
        return None
    if file.git_line is not None and file.new in (file.old, None):
        return file.path if file.path in paths else None
    # Of `app.py` and `app.py.orig`, the shorter is the real one.
    names = sorted(_names(file), key=len)
    outside = [name for name in names if name.startswith(("/", "../"))]
    candidates = [
        *(name for name in names if outside),
        *([_shared_ending(names)] if len(names) == 2 else []),
        *(name.removeprefix("a/") for name in names if len(names) == 1),
        *names,
        *(name.partition("/")[2] for name in names),
        *(ending for name in outside for ending in _endings(name)),
    ]
    return next((path for path in candidates if path in paths), None)


def _new_path(file: FilePatch, roots: Collection[str]) -> str:
    """Where a file goes that the repository lacks."""
    names = _names(file)
    for root in sorted(filter(None, roots), key=len, reverse=True):
        if name := next((name for name in names if name.startswith(root)), None):
            return name.removeprefix(root)
    if file.git_line is not None:
        return file.path
    if shared := len(set(names)) == 2 and _shared_ending(names):
        return shared
    return names[0].removeprefix("a/" if file.deleted else "b/") if names else ""


def _shared_ending(names: Sequence[str]) -> str:
    first, second = (reversed(name.split("/")) for name in names)
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return "/".join(reversed([part for part, _ in pairs]))


def _endings(name: str) -> Iterator[str]:
    while name := name.partition("/")[2]:
        yield name
