"""Where an agent looks for instructions and skills, and so where a variant's own must go."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena_ls.results.records.variants import OWN, EquipmentRecord, Preflight
from arena_ls.settings.equipment import Equipment, FileContent


@dataclass(frozen=True)
class Placement:
    """Paths start from the workspace. What an adapter leaves out here, it refuses."""

    instructions: str | None = None
    """The file that takes a variant's instructions."""
    replaces: Sequence[str] = ()
    """Every file and folder of instructions that the CLI reads. `**/NAME` means at any depth."""
    shadowed_by: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a file at the top, those whose presence keeps the CLI from reading it."""
    imports: bool = False
    """Whether `@PATH` in its instructions makes it read that file too."""
    skills: str | None = None
    """The folder that takes a variant's skills."""
    mcp: bool = False
    """Whether `invoke` passes `Setup.servers` on."""

    def reads(self, path: str, root: Path) -> bool:
        """Whether the CLI would read instructions at this path, given the other files there."""
        is_named = path in self.replaces or f"**/{PurePosixPath(path).name}" in self.replaces
        return is_named and not any((root / n).is_file() for n in self.shadowed_by.get(path, ()))

    def read_at_top(self, root: Path) -> list[str]:
        """The files of instructions that it reads there, leaving out those of subfolders."""
        names = dict.fromkeys(pattern.removeprefix("**/") for pattern in self.replaces)
        return [name for name in names if (root / name).is_file() and self.reads(name, root)]


@dataclass(frozen=True)
class Overlay:
    """How a variant's workspace differs from the prepared one."""

    removed: Sequence[str] = ()
    """Patterns, as in `Placement.replaces`."""
    files: Mapping[str, FileContent | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.removed or self.files)


def overlay_of(equipment: Equipment, placement: Placement) -> Overlay:
    files = dict(equipment.files)
    if placement.skills:
        files |= {f"{placement.skills}/{name}": file for name, file in equipment.skills.items()}
    if equipment.instructions and placement.instructions:
        files[placement.instructions] = FileContent(equipment.instructions.encode())
    return Overlay(() if equipment.instructions is None else placement.replaces, files)


def refusal(equipment: Equipment, placement: Placement, adapter: str) -> Preflight | None:
    """Running without a part of the variant would put a false label on the result."""
    unplaced = {
        "instructions": equipment.instructions is not None and not placement.instructions,
        "skills": equipment.skills and not placement.skills,
        "mcp": equipment.servers and not placement.mcp,
    }
    keys = " or ".join(f"`{key}`" for key, is_unplaced in unplaced.items() if is_unplaced)
    if not keys:
        return None
    return Preflight(
        state="blocked",
        message=f"The `{adapter}` adapter has no way to give its agent {keys}.",
        next_step="Take that out of the variant, or choose another adapter.",
    )


def hash_equipment(equipment: Equipment) -> dict[str, str]:
    """By content, so that moving or renaming a source changes nothing."""
    parts: dict[str, list[object]] = {}
    if equipment.instructions is not None:
        parts["instructions"] = [equipment.instructions]
    for path, skill_file in sorted(equipment.skills.items()):
        parts.setdefault(f"skills/{path.partition('/')[0]}", []).append([path, _facts(skill_file)])
    parts |= {f"mcp/{name}": [server.table()] for name, server in equipment.servers.items()}
    parts |= {f"files/{path}": [_facts(file)] for path, file in equipment.files.items()}
    return {
        OWN + name: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()
        for name, part in sorted(parts.items())
    }


def record_of(equipment: Equipment, sources: Sequence[str] | None) -> EquipmentRecord | None:
    """`sources` are the variant's instruction files, as arena.toml names them."""
    if equipment == Equipment():
        return None
    return EquipmentRecord(
        instructions=None if sources is None else list(sources),
        skills=sorted({path.partition("/")[0] for path in equipment.skills}),
        mcp_servers=sorted(equipment.servers),
        files=sorted(path for path, file in equipment.files.items() if file),
    )


def _facts(file: FileContent | None) -> tuple[str, bool] | None:
    return (hashlib.sha256(file.content).hexdigest(), file.executable) if file else None
