"""The packs, repositories, templates and schemas that ship with the package."""

from pathlib import Path

from arena_ls.errors import ArenaError

CORE_PREFIX = "core:"

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "taskpacks").is_dir() else _PACKAGE.parent
TASKPACKS = _ROOT / "taskpacks"
SCHEMAS = _ROOT / "schemas"


def core_packs() -> dict[str, Path]:
    """The bundled packs' files, by id."""
    files = sorted((TASKPACKS / "core").glob("*.taskpack.yaml"))
    return {file.name.removesuffix(".taskpack.yaml"): file for file in files}


def pack_path(name: str) -> Path:
    """The file that a user means by a path or by `core:<id>`."""
    if not name.startswith(CORE_PREFIX):
        return Path(name)
    packs = core_packs()
    try:
        return packs[name.removeprefix(CORE_PREFIX)]
    except KeyError:
        known = ", ".join(CORE_PREFIX + pack for pack in packs)
        raise ArenaError(f"There is no bundled pack {name}. Choose from: {known}.") from None


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(TASKPACKS)
