"""The hidden files and the patches that a pack names."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from arena_ls.ecosystems.roles.shared_files import can_lend_tests
from arena_ls.errors import ArenaError
from arena_ls.pack.dialects.globs import is_literal, matches_any
from arena_ls.pack.model import Pack
from arena_ls.repository.listing import SourceFile, list_folder
from arena_ls.repository.objects import Edits
from arena_ls.repository.patches.edits import as_git_wrote_it


def hidden_directory(pack_folder: Path, directory: str, source: Path) -> dict[str, SourceFile]:
    folder = (pack_folder / directory).resolve()
    if source.is_relative_to(folder):
        raise ArenaError(
            f"The hidden directory {directory} holds the whole repository. "
            "Name a folder that holds only the hidden files."
        )
    files = list_folder(folder)
    if not files:
        raise ArenaError(f"The hidden directory {folder} is missing or empty.")
    return files


def literal_paths(globs: Sequence[str]) -> list[str]:
    return [glob.removeprefix("./").rstrip("/") for glob in globs if is_literal(glob)]


def named_by(globs: Sequence[str], paths: Iterable[str]) -> list[str]:
    """For a hidden entry's `paths`, where a folder's name stands for all that is in it."""
    folders = tuple(f"{path}/" for path in literal_paths(globs))
    return [path for path in paths if path.startswith(folders) or matches_any(globs, path)]


def whole_files(pack: Pack, hidden: Edits) -> Edits:
    """The hidden files, less those that only lend their tests. The last entry decides."""
    lenders: set[str] = set()
    for entry in pack.hidden_files:
        named = named_by(entry.paths, hidden)
        lenders = lenders.union(named) if entry.tests_only else lenders.difference(named)
    return {
        path: blob
        for path, blob in hidden.items()
        if path not in lenders or not can_lend_tests(path)
    }


def solution_patch(pack_folder: Path, name: str) -> bytes:
    try:
        return as_git_wrote_it((pack_folder / name).read_bytes())
    except (FileNotFoundError, IsADirectoryError):
        raise ArenaError(
            f"The solution {name} is not a file in {pack_folder}. "
            "A patch's path is relative to the pack."
        ) from None
