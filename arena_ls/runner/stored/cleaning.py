"""Frees space. Records, patches and traces stay, so history and reports do too."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.execution.package_caches import idle_package_caches
from arena_ls.results.store.runs import StoredRun, list_runs, opened_files_folder
from arena_ls.system.files import remove_tree
from arena_ls.system.folders import baselines_folder
from arena_ls.system.scratch import remove_abandoned_scratch


@dataclass(frozen=True)
class Cleaning:
    runs: int
    freed_bytes: int
    abandoned_workspaces: int


def clean(runs: Path, *, keep: int, dry_run: bool) -> Cleaning:
    """Removes the snapshots and raw output of all but the newest `keep` runs, and our caches."""
    old = [StoredRun(folder) for folder in list_runs(runs)[keep:]]
    bulk = [paths for stored in old if (paths := list(_bulk(stored)))]
    doomed = [path for paths in bulk for path in paths]
    doomed += [opened_files_folder(), baselines_folder()]
    freed = _freed_by_removing(doomed)
    if not dry_run:
        for path in doomed:
            _remove(path)
    for folder in idle_package_caches():
        freed += _freed_by_removing([folder])
        if not dry_run:
            _remove(folder)
    abandoned = 0 if dry_run else remove_abandoned_scratch()
    return Cleaning(len(bulk), freed, abandoned)


def _bulk(stored: StoredRun) -> Iterator[Path]:
    with suppress(ArenaError):
        # A run that is being resumed keeps its old state until its agents have been checked.
        if stored.load().state != "running" and not stored.is_being_written():
            yield from stored.folder.glob("tasks/*/objects*")
            yield from stored.folder.glob("trials/*/*/*/*.log")


def _remove(path: Path) -> None:
    """Renames first, so that a job beside this one sees a whole folder or none."""
    aside = path.with_name(f"{path.name}.removed")
    # Another cleaning may get there first.
    with suppress(FileNotFoundError):
        remove_tree(aside)
        remove_tree(path.rename(aside) if path.is_dir() else path)


def _freed_by_removing(paths: Iterable[Path]) -> int:
    """Runs share snapshots by hard links, so a file is freed only with its last link."""
    names_left: dict[tuple[int, int], int] = {}
    freed = 0
    for file in (file for path in paths for file in (path, *path.rglob("*")) if file.is_file()):
        try:
            status = file.stat()
        except FileNotFoundError:
            continue
        inode = (status.st_dev, status.st_ino)
        names_left[inode] = names_left.get(inode, status.st_nlink) - 1
        freed += 0 if names_left[inode] else status.st_size
    return freed
