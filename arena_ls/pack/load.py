"""Packs on disk: finding them, and reading one that must be valid."""

import os
from pathlib import Path

from arena_ls.ecosystems.files import INSTALL_FOLDERS
from arena_ls.errors import ArenaError
from arena_ls.pack.checks.reading import Reading
from arena_ls.pack.findings import Finding, Rule, Span
from arena_ls.pack.model import CHANGE_POLICY_ID, PackFile
from arena_ls.pack.recognition import SUFFIXES, has_pack_name, is_pack
from arena_ls.pack.syntax import limits
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.text.decoding import decode
from arena_ls.text.lines import LineIndex

ENCODING = Rule(
    "encoding",
    "error",
    "The file is neither UTF-8, with or without a byte order mark, nor UTF-16 with one. No other "
    "encoding is guessed at, because a wrong guess would change the prompt and the patterns.",
)

_MAX_BYTES = 4 * limits.MAX_CHARACTERS
_MAX_ERRORS_SHOWN = 50
_NEVER_SEARCHED = frozenset({".git", ".arena", ".agentarena", ".tox", *INSTALL_FOLDERS})


class UnreadableTextError(ArenaError):
    """The file is there, but cannot be taken as text. `text` is what precedes the trouble."""

    def __init__(self, path: Path, rule: Rule, cause: str, text: str = "") -> None:
        super().__init__(path, rule, cause, text)
        self.path, self.text = path, text
        self.finding = rule.at(Span(len(text), len(text)), cause)

    def __str__(self) -> str:
        return _described(self.path, LineIndex(self.text), self.finding)


def load_pack(path: Path, text: str | None = None) -> PackFile:
    """Raises an error that lists every error of format. The command policy is not applied."""
    text = read_pack_text(path) if text is None else text
    reading = Reading(text, path.name)
    document, lines = reading.document, LineIndex(text)
    if reading.pack is None:
        raise ArenaError(_listing(path, reading, lines))
    starts = {name: j.node.start for name, j in zip(reading.judge_ids, reading.judges, strict=True)}
    if document.unplaced_root and (policy := document.unplaced_root.entries.get("changePolicy")):
        starts[CHANGE_POLICY_ID] = policy.key.start
    judge_lines = {name: lines.line_of(document.place(at)) + 1 for name, at in starts.items()}
    return PackFile(path, text, reading.pack, judge_lines)


def read_pack_text(path: Path) -> str:
    if not path.is_file():
        if path.is_dir():
            raise ArenaError(f"{path} is a folder. Name a pack file in it.")
        raise ArenaError(f"There is no pack file at {path}. Check the path, or use core:<id>.")
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ArenaError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > _MAX_BYTES:
        raise UnreadableTextError(path, limits.TOO_LARGE, limits.TOO_LONG)
    return decode_pack(path, content)


def decode_pack(path: Path, content: bytes) -> str:
    if "\0" in decode(content[:4]):
        cause = "The file looks like UTF-32, or UTF-16 with no byte order mark."
        raise UnreadableTextError(path, ENCODING, f"{cause} Save it as UTF-8.")
    try:
        return decode(content, "strict")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        byte = error.object[error.start]
        cause = f"The file is not {error.encoding.upper()}: it has the byte 0x{byte:02X}."
        raise UnreadableTextError(path, ENCODING, f"{cause} Save it as UTF-8.", before) from None


def find_packs(folder: Path) -> list[Path]:
    """The packs at any depth, valid or not, by path. Links to folders are not followed."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NEVER_SEARCHED]
        files = (Path(parent, name) for name in names if name.lower().endswith(SUFFIXES))
        found += [file for file in files if _holds_a_pack(file)]
    return sorted(found)


def named_files(name: str, text: str) -> list[str]:
    """The patches and folders that a pack names, as far as its text can be read."""
    root = SyntaxTree(text, name).unplaced_root
    named = []
    for key in ("referenceSolution", "wrongSolutions", "alternativeSolutions", "hiddenFiles"):
        if root and (value := root.get(key)):
            for entry in value.items or [value]:
                named += [entry.get("patch"), entry.get("directory")]
    return [node.text for node in named if node and node.text.strip()]


def _holds_a_pack(file: Path) -> bool:
    try:
        return has_pack_name(file.name) or is_pack(file.name, read_pack_text(file))
    except UnreadableTextError:
        # A pack in the wrong encoding should be reported, not passed over.
        with file.open("rb") as stream:
            start = decode(stream.read(limits.MAX_CHARACTERS))
        return is_pack(file.name, start.replace("\0", "").lstrip("\ufffd"))
    except ArenaError:
        return False


def _listing(path: Path, reading: Reading, lines: LineIndex) -> str:
    errors = [f for f in reading.document.placed(reading.findings) if f.severity == "error"]
    listing = [f"{path} is not a valid pack:"]
    listing += [f"  {_described(path, lines, error)}" for error in errors[:_MAX_ERRORS_SHOWN]]
    if len(errors) > _MAX_ERRORS_SHOWN:
        listing.append(f"  and {len(errors) - _MAX_ERRORS_SHOWN} more.")
    return "\n".join(listing)


def _described(path: Path, lines: LineIndex, error: Finding) -> str:
    line, column = lines.position(error.start)
    return f"{path}:{line + 1}:{column + 1}: {error.message} [{error.code}]"
