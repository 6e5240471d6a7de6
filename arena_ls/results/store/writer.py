"""Writes a run folder so that whatever has ended survives a crash."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import tomli_w
from filelock import FileLock, Timeout

from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.results.conclude import conclude
from arena_ls.results.records.run import Run, RunState, Trial
from arena_ls.results.store.atomic import arena_folder, ignore_in_git, write_atomically
from arena_ls.results.store.runs import PLAN_FILE, RUN_FILE, TRIAL_FILE, WRITER_LOCK, StoredRun


def new_run_id(now: datetime) -> str:
    """Ids sort by time, to the millisecond."""
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03d}{secrets.token_hex(2)}"


def make_runs_folder(runs: Path) -> None:
    """Fails now, before anything is spent, if runs cannot be stored there."""
    probe = runs / f".probe-{secrets.token_hex(4)}"
    try:
        if runs.parent.name == ".arena":
            arena_folder(runs.parent.parent)
        write_atomically(probe, b"probe")
        probe.unlink()
    except OSError as error:
        raise ArenaError(
            f"Runs cannot be stored in {runs}: {error.strerror}.", remedy=Remedy("choose-output")
        ) from None


@contextmanager
def writing(stored: StoredRun) -> Iterator[None]:
    """Locks the run for one writer. The system releases the lock if the writer is killed."""
    ignore_in_git(stored.folder)
    lock = FileLock(stored.folder / WRITER_LOCK, timeout=2, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise ArenaError(f"The run {stored.folder.name} is still going on.") from None
    try:
        yield
    finally:
        lock.release()


def save_plan(stored: StoredRun, run: Run) -> None:
    write_atomically(stored.folder / "lock.toml", tomli_w.dumps(_lock(run)).encode())
    save_run(stored, run)
    write_atomically(stored.folder / PLAN_FILE, run.model_dump_json(indent=2).encode())


def save_run(stored: StoredRun, run: Run) -> None:
    write_atomically(stored.folder / RUN_FILE, run.model_dump_json(indent=2).encode())


def finish_run(stored: StoredRun, state: RunState) -> None:
    """Puts the whole concluded run in `run.json`, for programs that read only that."""
    save_run(stored, conclude(stored.load().model_copy(update={"state": state})))


def save_trial(stored: StoredRun, trial: Trial) -> None:
    content = trial.model_dump_json(indent=2).encode()
    write_atomically(stored.trial_folder(trial) / TRIAL_FILE, content)


def _lock(run: Run) -> dict[str, object]:
    hashes = {"identity", "pack_hash", "snapshot_hash", "base_commit", "image"}
    return {
        "arenaVersion": run.arena_version,
        "settings": run.settings.model_dump(exclude_none=True, exclude={"sandbox_note"}),
        "design": run.design.model_dump(exclude_none=True),
        "tasks": {
            task.task: task.model_dump(include=hashes, exclude_none=True) for task in run.tasks
        },
        "variants": {
            variant.agent: variant.lock.model_dump(exclude_none=True) for variant in run.variants
        },
    }
