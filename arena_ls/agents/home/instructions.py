"""Hashes of the instruction files and skills that are in force."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

INSTALLED = frozenset({".git", "node_modules", ".venv", "__pycache__"})
"""Folders that tools fill. They can be huge, and hold no instructions."""


def repository_instructions(root: Path, patterns: Sequence[str]) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for path in matching_paths(root, patterns):
        hashes |= hash_entries(path, path.relative_to(root).as_posix())
    return hashes


def matching_paths(root: Path, patterns: Sequence[str]) -> list[Path]:
    """`**/NAME` means at any depth. A link that leads out of the root does not match."""
    names = {pattern.removeprefix("**/") for pattern in patterns if pattern.startswith("**/")}
    paths = [root / pattern for pattern in patterns if not pattern.startswith("**/")]
    if names:
        for folder, subfolders, files in os.walk(root):
            subfolders[:] = set(subfolders) - INSTALLED
            paths += [Path(folder, name) for name in names.intersection(files)]
    inside = root.resolve()
    return sorted(path for path in paths if Path(os.path.realpath(path)).is_relative_to(inside))


def hash_entries(path: Path, label: str) -> dict[str, str]:
    """One hash for a file. For a folder, one for each skill or rule in it."""
    if digest := hash_file(path):
        return {label: digest}
    digests = {
        f"{label}/{child.name}": hash_file(child) or _hash_folder(child)
        for child in children(path)
        if not child.name.startswith(".") and child.name not in INSTALLED
    }
    return {_storable(name): digest for name, digest in digests.items() if digest}


def hash_file(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def hash_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """Shows that two variants differ, without storing a value that may be a secret."""
    return {
        f"${name}": hashlib.sha256(value.encode()).hexdigest()
        for name, value in sorted(variables.items())
    }


def children(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def walk(path: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """The files at or under a path, and `INSTALLED` folders unopened. It follows links once."""
    real = os.path.realpath(path)
    if not os.path.isdir(real) or path.name in INSTALLED:  # noqa: PTH112 (it never raises)
        yield path
    elif real not in above:
        for child in children(path):
            yield from walk(child, above | {real})


def _hash_folder(folder: Path) -> str | None:
    lines = [
        f"{digest} {file.relative_to(folder).as_posix()}\n"
        for file in walk(folder)
        if (digest := hash_file(file))
    ]
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest() if lines else None


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()
