"""What a snapshot leaves out, so that no agent reads the exam or its answers."""

import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from arena_ls.pack.load import named_files
from arena_ls.pack.model import PackFile
from arena_ls.pack.recognition import is_pack
from arena_ls.repository.listing import SourceFile
from arena_ls.repository.snapshots.contents import Contents
from arena_ls.repository.snapshots.exports import exported_folders
from arena_ls.text.decoding import decode

_PACK_SUFFIXES = (".yaml", ".yml", ".json")
_LARGEST_PACK = 8 << 20


def own_files(pack_file: PackFile) -> list[Path]:
    """The pack, and the solutions and hidden files that it names."""
    pack = pack_file.pack
    solutions = filter(None, [pack.reference_solution, *pack.wrong_solutions])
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
    left_out.update(_packs_and_their_files(files, contents), exported_folders(files, contents))
    folders = tuple(f"{path}/" for path in left_out)
    return {
        path: file
        for path, file in files.items()
        if path not in left_out and not path.startswith(folders) and not _is_ours(path)
    }


def _is_ours(path: str) -> bool:
    return f"/{path}".endswith("/arena.toml") or "/.arena/" in f"/{path}"


def _packs_and_their_files(files: Mapping[str, SourceFile], contents: Contents) -> Iterator[str]:
    for path, file in files.items():
        if not path.lower().endswith(_PACK_SUFFIXES):
            continue
        text = decode(contents.read(path, file, _LARGEST_PACK) or b"")
        folder, name = posixpath.split(path)
        if is_pack(name, text):
            yield path
            for named in named_files(name, text):
                yield posixpath.normpath(posixpath.join(folder, named.replace("\\", "/")))
