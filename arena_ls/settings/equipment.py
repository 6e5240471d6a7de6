"""Reads the instructions, skills, MCP servers and files that a variant brings."""

import os
import stat
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from arena_ls.errors import ArenaError
from arena_ls.settings.mcp import McpServer, parse_servers
from arena_ls.settings.project_model import Variant
from arena_ls.text.decoding import decode

SKILL_FILE = "SKILL.md"

_MOST_BYTES = 32 << 20
_MOST_FILES = 5000
_NEVER_BROUGHT = frozenset({".git", ".arena", "__pycache__", ".DS_Store"})

Read = TypeVar("Read")


class FileContent(NamedTuple):
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Equipment:
    """Read once, so that an edit during a run reaches no trial."""

    instructions: str | None = None
    """None keeps the repository's own."""
    skills: Mapping[str, FileContent] = field(default_factory=dict)
    """By `SKILL/PATH`."""
    servers: Mapping[str, McpServer] = field(default_factory=dict, repr=False)
    files: Mapping[str, FileContent | None] = field(default_factory=dict)
    """By path in the workspace. None takes the file away."""


class EquipmentError(ArenaError):
    def __init__(self, keys: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.keys = keys
        """From the variant's table to the path that is at fault."""


def read_equipment(variant: Variant, folder: Path) -> Equipment:
    texts = [
        _read(("instructions", index), name, folder, _text)
        for index, name in enumerate(variant.instructions or ())
    ]
    skills: dict[str, FileContent] = {}
    for index, name in enumerate(variant.skills):
        skill = _read(("skills", index), name, folder, lambda path: _skill(path, folder))
        if skill.keys() & skills.keys():
            message = f"`{name}`: another of these skills has a folder of the same name."
            raise EquipmentError(("skills", index), message)
        skills |= skill
    files = variant.files and _read(("files",), variant.files, folder, lambda p: _tree(p, folder))
    return Equipment(
        None if variant.instructions is None else joined(texts),
        skills,
        read_servers(variant, folder),
        files or {},
    )


def read_servers(variant: Variant, folder: Path) -> dict[str, McpServer]:
    if variant.mcp is None:
        return {}
    return _read(("mcp",), variant.mcp, folder, lambda path: parse_servers(_text(path)))


def joined(texts: list[str]) -> str:
    return "\n".join(text.rstrip("\n") + "\n" for text in texts if text.strip())


def plain_text(content: bytes) -> str:
    """The same for a file with a byte order mark or CRLF as for one without."""
    return decode(content, "strict").replace("\r\n", "\n")


def path_from(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(name.replace("\\", "/"))))  # noqa: PTH111


def private_mcp_files(settings_text: str) -> list[str]:
    """The MCP files that an arena.toml names, even one with other problems. They may hold keys.

    `.mcp.json` is not among them, since it is part of the repository for every agent.
    """
    try:
        agents = tomllib.loads(settings_text.removeprefix("\ufeff")).get("agents")
    except (ValueError, RecursionError):
        return []
    tables = agents.values() if isinstance(agents, dict) else ()
    names = [table.get("mcp") for table in tables if isinstance(table, dict)]
    return [
        name
        for name in names
        if isinstance(name, str) and name.isprintable()
        if os.path.normpath(name) not in (".mcp.json", ".")
    ]


def _read(
    keys: tuple[str | int, ...], name: str, folder: Path, read: Callable[[Path], Read]
) -> Read:
    path = path_from(folder, name)
    try:
        return read(path)
    except FileNotFoundError as error:
        if Path(error.filename) == path:
            message = f"`{name}` does not exist. Paths start from the folder of arena.toml."
        else:
            message = f"`{name}`: the link {Path(error.filename).name} leads nowhere."
    except OSError as error:
        message = f"`{name}` cannot be read: {error.strerror}."
    except UnicodeDecodeError:
        message = f"`{name}` is not UTF-8 or UTF-16 text. Save it as UTF-8."
    except ArenaError as error:
        message = f"`{name}`: {error}"
    raise EquipmentError(keys, message)


def _text(path: Path) -> str:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > _MOST_BYTES:
        raise ArenaError(f"Expected a file of at most {_MOST_BYTES >> 20} MB.")
    return plain_text(path.read_bytes())


def _skill(path: Path, folder: Path) -> dict[str, FileContent]:
    path = path.parent if path.name == SKILL_FILE else path
    files = _tree(path, folder)
    if SKILL_FILE not in files:
        raise ArenaError(f"A skill is a folder with a {SKILL_FILE}. Name each skill's own folder.")
    # A CLI passes over a skill whose front matter it does not find at the very start.
    files[SKILL_FILE] = FileContent(plain_text(files[SKILL_FILE].content).encode())
    return {f"{path.name}/{name}": file for name, file in files.items()}


def _tree(root: Path, folder: Path) -> dict[str, FileContent]:
    if not stat.S_ISDIR(root.stat().st_mode):
        raise ArenaError("Expected a folder.")
    if folder.resolve().is_relative_to(root.resolve()):
        raise ArenaError("It holds arena.toml, and perhaps the packs. Use a folder of its own.")
    found, size = {}, 0
    for path, status in _walk(root, (root.resolve(), folder.resolve()), ()):
        found[path], size = status, size + status.st_size
        if len(found) > _MOST_FILES or size > _MOST_BYTES:
            raise ArenaError(f"It has over {_MOST_FILES:,} files or {_MOST_BYTES >> 20} MB.")
    return {
        path.relative_to(root).as_posix(): FileContent(
            path.read_bytes(), bool(status.st_mode & stat.S_IXUSR)
        )
        for path, status in found.items()
    }


def _walk(
    path: Path, bounds: tuple[Path, ...], above: tuple[Path, ...]
) -> Iterator[tuple[Path, os.stat_result]]:
    """Follows links, but none that would bring a file which the user was not asked about."""
    status, real = path.stat(), path.resolve()
    if not any(map(real.is_relative_to, bounds)) or real in above:
        raise ArenaError(f"The link {path.name} leads out of the repository, or in a circle.")
    if not path.name.isprintable():
        raise ArenaError(f"The name {path.name!a} is not plain text. Rename the file.")
    if stat.S_ISREG(status.st_mode):
        yield path, status
    elif stat.S_ISDIR(status.st_mode):
        for child in sorted(path.iterdir()):
            if child.name not in _NEVER_BROUGHT:
                yield from _walk(child, bounds, (*above, real))
