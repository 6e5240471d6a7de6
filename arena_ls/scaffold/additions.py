"""Adds to a pack on disk, and keeps the file's comments, layout and encoding."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Literal

from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import is_bundled
from arena_ls.pack.drafts import DRAFT_KEY, acceptance
from arena_ls.pack.findings import Span
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile, Solution
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.editing import edited, removal, without_key
from arena_ls.pack.syntax.lists import with_item
from arena_ls.pack.syntax.nodes import Node
from arena_ls.results.records.strength import Survivor
from arena_ls.results.store.atomic import write_atomically
from arena_ls.scaffold.writing import slug
from arena_ls.text.decoding import encode_like

SolutionKind = Literal["wrong", "alternative"]

_NEIGHBOURS = ("alternativeSolutions", "wrongSolutions", "referenceSolution", "id")


def add_solution(pack_path: Path, patch: bytes, kind: SolutionKind, name: str) -> Path:
    """Saves the patch beside the pack, lists it there, and returns the patch's file.

    `name` is any few words for the file's name. A patch that is listed already is not added again.
    """
    pack_file = load_pack(pack_path)
    pack, folder = pack_file.pack, pack_path.resolve().parent
    right = [*filter(None, [pack.reference_solution]), *pack.alternative_solutions]
    same, opposite = pack.wrong_solutions, right
    if kind == "alternative":
        same, opposite = opposite, same
    if listed := _holding(patch, same, folder):
        return listed
    if listed := _holding(patch, opposite, folder):
        raise ArenaError(
            f"{pack_path.name} lists this very patch as a "
            f"{'right' if kind == 'wrong' else 'wrong'} solution, {listed.name}. "
            "Take it off that list first."
        )
    stem = f"{pack.id}.{kind}-{slug(name, 'answer')}"
    files = (folder / f"{stem}{f'-{number}' * (number > 1)}.patch" for number in count(1))
    file = next(each for each in files if not (each.exists() or each.is_symlink()))
    text = _with_entry(pack_file, f"{kind}Solutions", {"patch": file.name})
    _write(file, patch)
    try:
        write_pack(pack_path, text)
    except ArenaError:
        file.unlink()
        raise
    return file


@contextmanager
def without_solution(pack_file: PackFile, patch: bytes, kind: SolutionKind) -> Iterator[None]:
    """Takes the patch off that list, if it is there. An error in the body puts it back."""
    pack, path, text, key = pack_file.pack, pack_file.path, pack_file.text, f"{kind}Solutions"
    solutions = pack.wrong_solutions if kind == "wrong" else pack.alternative_solutions
    found = (_holding(patch, [each], path.resolve().parent) for each in solutions)
    index, file = next(((at, each) for at, each in enumerate(found) if each), (0, None))
    if file is None:
        yield
        return
    root = SyntaxTree(text, path.name).root
    assert root is not None
    item, rest = root[key].items[index], [*root.value[key][:index], *root.value[key][index + 1 :]]
    edit = removal(text, root[key], Span(item.start, item.end))
    shorter = edited(text, edit if rest else without_key(text, root, key))
    wanted = {
        name: rest if name == key else v for name, v in root.value.items() if rest or name != key
    }
    left = SyntaxTree(shorter, path.name).root
    if is_bundled(path) or left is None or left.value != wanted:
        raise ArenaError(f"{file.name} cannot be taken off {key} in {path.name}. Remove it there.")
    write_pack(path, shorter)
    try:
        yield
    except BaseException:
        write_pack(path, text)
        raise
    # A file that the user named is theirs to delete.
    if file.name.startswith(f"{pack.id}.{kind}-") and file.name not in shorter:
        file.unlink()


def accept_prompt(pack_path: Path) -> bool:
    """Removes the mark of a drafted prompt. False if the pack has none."""
    text = load_pack(pack_path).text
    root = SyntaxTree(text, pack_path.name).root
    if root is None or DRAFT_KEY not in root.entries:
        return False
    write_pack(pack_path, edited(text, acceptance(text, root)))
    return True


def add_survivor(pack_path: Path, survivor: Survivor) -> Path:
    """As a wrong solution, whose name tells a later proof which mutant it is."""
    return add_solution(pack_path, survivor.patch_bytes, "wrong", f"mutant {survivor.id}")


def dismiss_survivor(pack_path: Path, survivor: Survivor, reason: str = "") -> None:
    pack_file = load_pack(pack_path)
    if all(each.id != survivor.id for each in pack_file.pack.harmless_mutants):
        item = {"id": survivor.id, "change": f"{survivor.path}: {survivor.change}"}
        item |= {"reason": reason} if reason else {}
        write_pack(pack_path, _with_entry(pack_file, "harmlessMutants", item))


def _holding(patch: bytes, solutions: Sequence[Solution], folder: Path) -> Path | None:
    files = (folder / solution.patch for solution in solutions if solution.patch)
    return next((file for file in files if file.is_file() and file.read_bytes() == patch), None)


def _with_entry(pack_file: PackFile, key: str, item: Mapping[str, str]) -> str:
    path, text = pack_file.path, pack_file.text
    if is_bundled(path):
        raise ArenaError(f"{pack_file.pack.id} is a bundled pack. Copy it to change it.")
    root = SyntaxTree(text, path.name).root
    assert root is not None
    # An anchor can share the list with another key, which must not grow with it.
    wanted = {**root.value, key: [*root.value.get(key, []), item]}
    edited = with_item(text, root, key, item, after=_NEIGHBOURS) if _is_own(root, key) else text
    found = SyntaxTree(edited, path.name).root
    if found is None or found.value != wanted:
        raise ArenaError(
            f"{key} in {path.name} cannot be added to as it is written. "
            "Write the list out, with no anchor or alias."
        )
    return edited


def _is_own(root: Node, key: str) -> bool:
    return key not in root.entries or root[key].start > root.entries[key].key.start


def write_pack(path: Path, text: str) -> None:
    _write(path.resolve(), encode_like(path.read_bytes(), text))


def _write(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise ArenaError(f"{path} cannot be written: {error.strerror}.") from None
