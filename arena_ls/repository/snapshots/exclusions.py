"""What a snapshot leaves out, so that no agent reads a pack, its hidden files or its solutions."""

import posixpath
from collections.abc import Mapping
from pathlib import Path

from arena_ls.pack.load import named_files
from arena_ls.pack.model import PackFile
from arena_ls.pack.recognition import SUFFIXES, is_pack
from arena_ls.repository.listing import SourceFile
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.snapshots.exports import exported_folders
from arena_ls.settings.equipment import private_mcp_files
from arena_ls.settings.project import FILE_NAME
from arena_ls.text.decoding import decode

_LARGEST_PACK = 8 << 20


def own_files(pack_file: PackFile) -> list[Path]:
    """The pack, and the solutions and hidden files that it names."""
    pack = pack_file.pack
    solutions = filter(None, [pack.reference_solution, *pack.proof_solutions])
    names = [solution.patch for solution in solutions]
    names += [hidden.directory for hidden in pack.hidden_files]
    path = pack_file.path.resolve()
    return [path, *((path.parent / name).resolve() for name in names if name)]


def without_answers(
    files: Mapping[str, SourceFile], source: Path, private: list[Path], contents: Contents
) -> dict[str, SourceFile]:
    """Drops our own files and folders, the `private` paths, and every pack with what it names."""
    left_out = {
        path.relative_to(source).as_posix() for path in private if path.is_relative_to(source)
    }
    left_out.update(exported_folders(files, contents))
    for path in filter(may_be_pack, files):
        left_out.update(pack_and_its_files(path, files[path], contents))
    folders = tuple(f"{path}/" for path in left_out)
    return {
        path: file
        for path, file in files.items()
        if path not in left_out and not path.startswith(folders) and not _is_ours(path)
    }


def may_be_pack(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) or posixpath.basename(path) == FILE_NAME


def pack_and_its_files(path: str, file: SourceFile, contents: Contents) -> list[str]:
    """The path itself and those that the file names. Nothing, if it is no pack or arena.toml."""
    if not may_be_pack(path):
        return []
    text = decode(contents.read(path, file, _LARGEST_PACK) or b"")
    folder, name = posixpath.split(path)
    if name != FILE_NAME and not is_pack(name, text):
        return []
    names = private_mcp_files(text) if name == FILE_NAME else named_files(name, text)
    named = (posixpath.join(folder, each.replace("\\", "/")) for each in names)
    return [path, *map(posixpath.normpath, named)]


def _is_ours(path: str) -> bool:
    return f"/{path}".endswith("/arena.toml") or "/.arena/" in f"/{path}"
