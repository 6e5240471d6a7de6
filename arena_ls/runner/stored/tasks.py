"""A stored run's tasks, copied so that `arena clean` cannot remove them during a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.repository.task import SnapshotGoneError, Task
from arena_ls.results.records.run import Run
from arena_ls.results.store.runs import StoredRun
from arena_ls.runner.consent import StoredContainers
from arena_ls.system.scratch import scratch_folder


def stored_packs(stored: StoredRun, run: Run) -> list[PackFile]:
    """The packs as they ran, which are also what resuming and rerunning run."""
    return [load_pack(Path(task.pack_path), stored.pack_text(task.task)) for task in run.tasks]


def stored_containers(stored: StoredRun, run: Run) -> StoredContainers:
    tasks = (Task.read(stored.task_folder(task.task)) for task in run.tasks)
    return {task.pack.id: task.manifest.container for task in tasks}


@contextmanager
def borrowed_task(stored: StoredRun, name: str) -> Iterator[Task]:
    """A private copy, made of hard links where it can be. The run's folder is only read."""
    original = Task.open(stored.task_folder(name))
    with scratch_folder() as scratch:
        try:
            original.copy_to(scratch / "task", [original.folder])
        except OSError as error:
            if original.objects.is_dir():
                raise ArenaError(f"The stored task {name} cannot be copied: {error}") from None
        # Cleaning renames the folder before it empties it, so one that is still there was whole.
        if not original.objects.is_dir():
            raise SnapshotGoneError(name)
        yield Task(scratch / "task", original.pack_file, original.manifest)
