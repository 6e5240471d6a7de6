"""The folder that an agent worked in, as edits. A copy of this module goes into every export."""

import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from arena_ls.errors import ArenaError
from arena_ls.repository.git import split_names
from arena_ls.repository.objects import ALWAYS_IGNORED, LINK, Blob, Edits, Files, ObjectStore
from arena_ls.repository.patches.edits import edits_between
from arena_ls.runner.trial.testbed import Testbed

STARTING_POINT = ".arena/starting-point"
"""`git ls-files --stage -z` after setup, in the agent's image."""

_ENTRY = re.compile(r"(100644|100755|120000) ([0-9a-f]{40}) 0\t(.+)", re.DOTALL)


def edits_in(folder: Path, testbed: Testbed, not_work: Collection[str]) -> Edits:
    """The folder is only read. New files at or under `not_work` are passed over."""
    workspace, store = testbed.workspace, testbed.workspace.store
    snapshot = store.files(testbed.task.manifest.snapshot)
    if snapshot and not any(folder.iterdir()):
        raise ArenaError(f"{folder} is empty: the agent's work has not arrived.")
    start = _starting_point(folder) or snapshot
    known = {*snapshot, *workspace.files}
    _, installed = workspace.setup_outcome()
    passed_over = {*not_work, *installed} - known - set(testbed.task.manifest.hidden)
    present = store.add(folder, list(_files(folder, known, passed_over)))
    changes = {
        path: blob
        for path, blob in edits_between(start, present).items()
        if blob or (path in workspace.files and not _leads_out(path, workspace.files[path], store))
    }
    # The workspace filters them by the same rules as a trial's patch.
    workspace.write(changes)
    return workspace.take_edits()


def _starting_point(folder: Path) -> Files | None:
    """The files after setup in the agent's image, since what setup wrote is not the agent's work.

    An agent that forges this record gains nothing: an edit that it hides is not judged at all.
    """
    record = folder / STARTING_POINT
    if not record.is_file():
        return None
    entries = map(_ENTRY.fullmatch, split_names(record.read_bytes()))
    return {entry[3]: Blob(entry[1], entry[2]) for entry in entries if entry}


def _files(root: Path, known: Collection[str], passed_over: Collection[str]) -> Iterator[str]:
    known_folders = {str(parent) for path in known for parent in PurePosixPath(path).parents}
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in (root / prefix).iterdir():
            path, mode = prefix + entry.name, entry.lstat().st_mode
            if entry.name == ".git" or (path in passed_over and path not in known_folders):
                continue
            if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                yield path
            elif stat.S_ISDIR(mode) and (path in known_folders or not _is_installed(entry)):
                pending.append(f"{path}/")


def _is_installed(folder: Path) -> bool:
    return folder.name in ALWAYS_IGNORED or os.path.lexists(folder / "pyvenv.cfg")


def _leads_out(path: str, blob: Blob, store: ObjectStore) -> bool:
    """Harbor drops such links on the way to the verifier, so their absence is no deletion."""
    if blob.mode != LINK:
        return False
    target = posixpath.join(posixpath.dirname(path), os.fsdecode(store.read(blob)))
    return f"{posixpath.normpath(target)}/".startswith(("/", "../"))
