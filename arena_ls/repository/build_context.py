"""The folder that a task's image is built from. It holds nothing that an agent may not see."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from arena_ls.pack.containers.spec import ImageBuild
from arena_ls.pack.identity import digest
from arena_ls.repository.objects import LINK, Files, ObjectStore
from arena_ls.repository.task import Task

_IGNORE_FILES = (".containerignore", ".dockerignore")


class BuildFolder(NamedTuple):
    dockerfile: Path
    context: Path


def build_key(task: Task, build: ImageBuild) -> str:
    """Equal for tasks that give the builder the same."""
    return digest([build.text, build.args, build.target, _context_files(task, build)])


def write_build_folder(task: Task, build: ImageBuild, folder: Path) -> BuildFolder:
    """Fills an empty folder from the frozen snapshot, which no agent can edit."""
    written = BuildFolder(folder / "Dockerfile", folder / "context")
    written.dockerfile.write_bytes(build.text.encode())
    written.context.mkdir()
    store = ObjectStore(folder / "store", [task.objects])
    store.check_out(_context_files(task, build), written.context)
    return written


def _context_files(task: Task, build: ImageBuild) -> Files:
    snapshot, prefix = task.snapshot_files(), posixpath.join(build.context, "")
    files = {p.removeprefix(prefix): blob for p, blob in snapshot.items() if p.startswith(prefix)}
    # A Dockerfile's own ignore file takes the place of the context's.
    if own := snapshot.get(f"{build.dockerfile}.dockerignore"):
        files |= dict.fromkeys(_IGNORE_FILES, own)
    # The builder reads these on the host, and would follow a link out of the context.
    return {p: blob for p, blob in files.items() if p not in _IGNORE_FILES or blob.mode != LINK}
