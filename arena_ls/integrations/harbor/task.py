"""Writes a pack as a Harbor task. None of the pack's commands is run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.integrations.harbor.bundle import write_verifier
from arena_ls.integrations.harbor.config import task_config
from arena_ls.integrations.harbor.differences import differences
from arena_ls.integrations.harbor.environment import write_environment
from arena_ls.integrations.harbor.rendering import write_template
from arena_ls.integrations.harbor.toolchains import Toolchains, toolchains_of
from arena_ls.integrations.harbor.verifier import SETTINGS_FILE, VerifierSettings
from arena_ls.pack.model import PackFile
from arena_ls.repository.objects import Files, ObjectStore
from arena_ls.repository.patches.edits import PatchError, for_git_apply, read_patch, write_patch
from arena_ls.repository.snapshots.exclusions import own_files
from arena_ls.repository.task import Task
from arena_ls.results.store.atomic import ignore_in_git
from arena_ls.runner.comparison.planning import GuardedTask, frozen_tasks
from arena_ls.runner.events import Notice, Observer, Stage
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import places_of
from arena_ls.runner.trial.prompt import first_prompt
from arena_ls.system.files import remove_tree
from arena_ls.system.scratch import scratch_folder

_PARTS = ("environment", "solution", "tests", "instruction.md", "task.toml")


def export_harbor(
    pack_file: PackFile,
    destination: Path,
    options: Options,
    observer: Observer,
    *,
    force: bool = False,
) -> Path:
    """`force` replaces an earlier export's own files, and nothing else."""
    folder = destination.resolve()
    source = places_of(pack_file, options).source
    try:
        _refuse_to_overwrite(folder, force=force)
        with (
            frozen_tasks([pack_file], options, observer, runs=folder) as [frozen],
            _drafted(folder) as draft,
        ):
            observer.tell(Stage(f"Writing the Harbor task for {pack_file.pack.id}"))
            toolchains = _write_task(frozen, source, draft)
            observer.cancellation.check()
            notices = differences(frozen, toolchains)
        if folder.is_relative_to(source):
            ignore_in_git(folder)
            notices.append(
                f"{destination} is inside the repository and holds the answers, so a .gitignore in "
                "it keeps it out of snapshots. To publish the task, export it somewhere else."
            )
    except OSError as error:
        raise ArenaError(
            f"The Harbor task cannot be written to {destination}: {error.strerror or error}. "
            "Name another folder with --output."
        ) from None
    for notice in notices:
        observer.tell(Notice(notice))
    return destination


def _refuse_to_overwrite(folder: Path, *, force: bool) -> None:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / "tests" / SETTINGS_FILE).is_file():
        raise ArenaError(
            f"{folder} exists and is not an earlier export, so it is never replaced. "
            "Name a new or empty folder with --output."
        )
    if not force:
        raise ArenaError(f"{folder} holds an earlier export. Pass --force to replace it.")


@contextmanager
def _drafted(folder: Path) -> Iterator[Path]:
    """A folder to write in. Until all is written, an earlier export stays as it is."""
    is_new = not folder.exists()
    draft = folder / f".draft-{os.urandom(4).hex()}"
    draft.mkdir(parents=True)
    try:
        yield draft
        for name in _PARTS:
            with suppress(FileNotFoundError):
                (folder / name).rename(draft / f"earlier-{name}")
            if (draft / name).exists():
                (draft / name).rename(folder / name)
    finally:
        remove_tree(draft)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _write_task(frozen: GuardedTask, source: Path, folder: Path) -> Toolchains:
    task, policy = frozen.task, frozen.guards.policy
    with scratch_folder() as scratch:
        store = ObjectStore(scratch / "store", [task.objects])
        files = store.files(task.manifest.snapshot)
        toolchains = toolchains_of(task, store, files, policy)
        _write_solution(task, store, files, folder / "solution")
        write_environment(task.pack, store, files, toolchains, folder / "environment")
    settings = VerifierSettings(
        allow_eval=policy.allow_eval,
        allow=sorted(policy.allow),
        not_work=[
            path.relative_to(source).as_posix()
            for path in (*own_files(task.pack_file), source / "arena.toml")
            if path.is_relative_to(source)
        ],
    )
    write_verifier(task, settings, toolchains, folder / "tests")
    (folder / "instruction.md").write_bytes(first_prompt(task.pack).encode())
    (folder / "task.toml").write_bytes(task_config(task, files).encode())
    return toolchains


def _write_solution(task: Task, store: ObjectStore, files: Files, folder: Path) -> None:
    if task.reference is None:
        return
    write_template("solve.sh", folder / "solve.sh")
    patch = folder / "reference.patch"
    try:
        # Rewriting the patch gives it the snapshot's line endings.
        write_patch(store, files, read_patch(store, files, task.reference), patch)
    except PatchError as error:
        if not task.pack.setup_commands:
            raise PatchError(
                f"The reference solution of {task.pack.id} does not apply to the snapshot:\n"
                f"{error}\nMake the patch again, or pin the repository with baseCommit."
            ) from None
        # It may apply only after setup.
        patch.write_bytes(for_git_apply(task.reference.read_bytes(), files))
