"""A frozen task: a folder that holds all that is needed to try it again, on any machine."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from arena_ls.errors import ArenaError
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.pack.identity import digest, judging_fingerprint
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import Pack, PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.objects import Blob, Files, ObjectStore
from arena_ls.repository.tags import Tag
from arena_ls.system.scratch import scratch_folder

_MANIFEST = "task.json"
_PACK_TEXT = "pack.txt"


class SnapshotGoneError(ArenaError):
    def __init__(self, task: str) -> None:
        super().__init__(
            f"The snapshot of {task} is no longer stored: it was cleaned away.",
            remedy=Remedy("run"),
        )


class FrozenSolution(BaseModel):
    name: str
    """As the pack names it."""
    file: str
    hash: str


class Manifest(BaseModel):
    pack_path: str
    snapshot: str
    """A git tree."""
    base_commit: str | None
    hidden: dict[str, Blob | None]
    reference: FrozenSolution | None
    wrong: list[FrozenSolution]
    alternatives: list[FrozenSolution] = []
    own_python: bool
    """Bundled packs run on our interpreter, so that they need nothing installed."""
    outer_ignores: list[str] = []
    """Ignore rules from above the snapshot's root."""
    tags: list[Tag] = []
    """What `git describe` answers from."""
    container: ContainerSpec | None = None


@dataclass(frozen=True)
class Task:
    folder: Path
    pack_file: PackFile
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Task":
        task = cls.read(folder)
        if not task.objects.is_dir():
            raise SnapshotGoneError(task.pack.id)
        return task

    @classmethod
    def read(cls, folder: Path) -> "Task":
        """Its pack and manifest, which outlast a snapshot that was cleaned away."""
        try:
            manifest = Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
            text = (folder / _PACK_TEXT).read_bytes().decode()
        except (OSError, UnicodeError, ValidationError) as error:
            raise ArenaError(f"The stored task {folder} cannot be read: {error}") from None
        return cls(folder, load_pack(Path(manifest.pack_path), text), manifest)

    @property
    def pack(self) -> Pack:
        return self.pack_file.pack

    @property
    def objects(self) -> Path:
        """Git objects: the snapshot and the hidden files."""
        return self.folder / "objects"

    @property
    def reference(self) -> Path | None:
        solution = self.manifest.reference
        return self.folder / solution.file if solution else None

    @property
    def wrong(self) -> list[Path]:
        return [self.folder / solution.file for solution in self.manifest.wrong]

    @property
    def judging_key(self) -> str:
        """Changes when a patch could be judged differently."""
        manifest = self.manifest
        reference = manifest.reference and manifest.reference.hash
        return digest(
            [judging_fingerprint(self.pack), manifest.snapshot, manifest.hidden, reference]
        )

    @property
    def identity(self) -> str:
        """Changes when trials are no longer comparable."""
        return digest([self.judging_key, self.pack.title, self.pack.prompt])

    @property
    def proof_key(self) -> str:
        wrong, right = (
            [solution.hash for solution in solutions]
            for solutions in (self.manifest.wrong, self.manifest.alternatives)
        )
        # Without alternatives it is the key that the first release stored.
        return digest([self.judging_key, wrong, *([right] if right else [])])

    def snapshot_files(self) -> Files:
        with scratch_folder() as scratch:
            return ObjectStore(scratch, [self.objects]).files(self.manifest.snapshot)

    def save(self) -> None:
        (self.folder / _PACK_TEXT).write_bytes(self.pack_file.text.encode())
        (self.folder / _MANIFEST).write_bytes(self.manifest.model_dump_json(indent=2).encode())

    def copy_to(self, folder: Path, earlier: Sequence[Path] = ()) -> None:
        """Shares git packs, which are named by their content, with earlier copies."""

        def share_or_copy(source: str, target: str) -> None:
            name = Path(source).relative_to(self.folder)
            for copy in earlier if name.parts[0] == "objects" else ():
                try:
                    if (copy / name).stat().st_size == Path(source).stat().st_size:
                        return os.link(copy / name, target)
                except OSError:
                    continue
            shutil.copyfile(source, target)
            return None

        shutil.copytree(self.folder, folder, copy_function=share_or_copy, dirs_exist_ok=True)


def link_or_copy(pack: Path, target: Path) -> None:
    """For a git pack, so a file of that name already has the same content."""
    try:
        os.link(pack, target)
    except FileExistsError:
        return
    except OSError:
        shutil.copyfile(pack, target)
