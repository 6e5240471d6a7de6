"""Reads run folders. They are the only stored results: history is derived from them."""

import hashlib
import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from arena_ls.errors import ArenaError
from arena_ls.results.conclude import conclude
from arena_ls.results.design import planned_trials, unknown_rules
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.store.atomic import write_atomically
from arena_ls.results.store.marks import MARKS_FILE, with_marks
from arena_ls.results.usage import TraceEvent
from arena_ls.system.folders import cache_folder

RUN_FILE = "run.json"
PLAN_FILE = "plan.json"
"""The record as it was before the first trial, from which a damaged `run.json` is rebuilt."""
TRIAL_FILE = "trial.json"
PATCH_FILE = "patch.diff"
TRACE_FILE = "trace.jsonl"
FILES_ARCHIVE = "files.zip"
"""Zipped, so that the user's test runner and linter never find an agent's files."""
WRITER_LOCK = "writer.lock"

_SHOWN_PATCH_LIMIT = 8 << 20


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    def load(self) -> Run:
        """The run with every trial that has ended, concluded."""
        run, damaged = self._read_record()
        trials = {self.trial_folder(trial): trial for trial in run.trials}
        for file in self.folder.glob(f"trials/*/*/*/{TRIAL_FILE}"):
            try:
                trials[file.parent] = Trial.model_validate_json(file.read_bytes())
            except (OSError, ValidationError) as error:
                if file.parent not in trials:
                    damaged.append(f"{file.relative_to(self.folder).as_posix()}: {_cause(error)}")
        tasks = {task.task: number for number, task in enumerate(run.tasks)}
        agents = {variant.agent: number for number, variant in enumerate(run.variants)}
        ordered = sorted(
            (trial for trial in trials.values() if trial.task in tasks and trial.agent in agents),
            key=lambda trial: (tasks[trial.task], trial.repeat, agents[trial.agent]),
        )
        try:
            ordered = with_marks(self.folder, ordered)
        except (OSError, ValidationError) as error:
            damaged.append(f"{MARKS_FILE}: {_cause(error)}")
        state = run.state
        if state == "running" and not self.is_being_written():
            # The writer may have finished since the record was read.
            state = self._read_record()[0].state
            if state == "running":
                ended = sum(trial.ending != "cancelled" for trial in ordered)
                is_whole = ended == len(planned_trials(run)) and not unknown_rules(run.design)
                state = "complete" if is_whole else "interrupted"
        update = {"trials": ordered, "state": state, "damaged": damaged}
        return conclude(run.model_copy(update=update))

    def is_being_written(self) -> bool:
        if not (self.folder / WRITER_LOCK).exists():
            return False
        try:
            with FileLock(self.folder / WRITER_LOCK, timeout=0.05):
                return False
        except Timeout:
            return True
        except OSError:
            return False

    def task_folder(self, task: str) -> Path:
        return self.folder / "tasks" / _folder_name(task)

    def trial_folder(self, trial: Trial) -> Path:
        return self.place_for(trial.task, trial.agent, trial.repeat)

    def place_for(self, task: str, agent: str, repeat: int) -> Path:
        return self.folder / "trials" / _folder_name(task) / _folder_name(agent) / str(repeat)

    def pack_text(self, task: str) -> str:
        try:
            return (self.task_folder(task) / "pack.txt").read_bytes().decode()
        except (OSError, UnicodeError) as error:
            raise ArenaError(f"The run's copy of the pack {task} is unreadable: {error}") from None

    def patch(self, trial: Trial) -> str:
        """The trial's patch for reading, cut after 8 MiB. Empty if there is none."""
        try:
            with (self.trial_folder(trial) / PATCH_FILE).open("rb") as file:
                shown = file.read(_SHOWN_PATCH_LIMIT).decode(errors="replace")
                return shown + (f"\n[cut here: see {PATCH_FILE}]\n" if file.read(1) else "")
        except FileNotFoundError:
            return ""

    def trace(self, trial: Trial) -> list[TraceEvent]:
        try:
            lines = (self.trial_folder(trial) / TRACE_FILE).read_bytes().splitlines()
        except FileNotFoundError:
            return []
        return [_trace_event(line) for line in lines]

    def file(
        self, trial: Trial, path: str, side: Literal["after", "agent", "before"] = "after"
    ) -> Path | None:
        """A changed or cited file as a real file in the cache. None if it did not exist then.

        `after` differs from `agent` only for a protected file that evidence cites: it is as judged.
        """
        try:
            with zipfile.ZipFile(self.trial_folder(trial) / FILES_ARCHIVE) as archive:
                content = archive.read(f"{side}/{path}")
        except (OSError, KeyError, zipfile.BadZipFile):
            return None
        place = self.trial_folder(trial).relative_to(self.folder / "trials")
        folder = opened_files_folder() / self.folder.name / place / side
        copy = folder / path
        if not copy.resolve().is_relative_to(folder.resolve()):
            return None
        if not copy.is_file() or copy.read_bytes() != content:
            write_atomically(copy, content)
        return copy

    def _read_record(self) -> tuple[Run, list[str]]:
        damaged: list[str] = []
        for name in (RUN_FILE, PLAN_FILE):
            try:
                content = (self.folder / name).read_bytes()
                return Run.model_validate_json(content), damaged
            except OSError as error:
                damaged.append(f"{name}: {_cause(error)}")
            except ValidationError as error:
                _refuse_later_format(self.folder, content)
                damaged.append(f"{name}: {_cause(error)}")
        raise ArenaError(f"The run {self.folder} cannot be read ({'; '.join(damaged)}).")


def runs_folder(home: Path, output: Path | None = None) -> Path:
    return output.resolve() if output else home / ".arena" / "runs"


def stored_text(file: Path) -> str:
    """Empty if the file is gone, as after `arena clean`."""
    try:
        return file.read_bytes().decode(errors="replace")
    except OSError:
        return ""


def opened_files_folder() -> Path:
    return cache_folder() / "files"


def list_runs(runs: Path) -> list[Path]:
    """Newest first: a run's id starts with its time."""
    if not runs.is_dir():
        return []
    return sorted((folder for folder in runs.iterdir() if _is_run(folder)), reverse=True)


def find_run(name: str | Path, runs: Path) -> StoredRun:
    """The run that a user means by a folder, an id or `latest`."""
    for folder in (Path(name), runs / name):
        if _is_run(folder):
            return StoredRun(folder.resolve())
    known = list_runs(runs)
    if known and str(name) == "latest":
        return StoredRun(known[0])
    hint = f"The latest is {known[0].name}." if known else "It holds no runs."
    raise ArenaError(f"There is no run {name} in {runs}. {hint} Give a run's folder or its id.")


def _is_run(folder: Path) -> bool:
    return (folder / RUN_FILE).is_file() or (folder / PLAN_FILE).is_file()


def _folder_name(name: str) -> str:
    """Safe on every system, and distinct for distinct names even where case is ignored."""
    plain = re.sub(r"[^a-z0-9_-]", "-", name.lower())[:64]
    if plain == name:
        return name
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _trace_event(line: bytes) -> TraceEvent:
    try:
        return TraceEvent.model_validate_json(line)
    except ValidationError:
        return TraceEvent(kind="error", text="This line of the stored trace is damaged.")


def _cause(error: OSError | ValidationError) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    first = error.errors()[0]
    return " ".join([*map(str, first["loc"]), first["msg"]])


def _refuse_later_format(folder: Path, content: bytes) -> None:
    try:
        version = json.loads(content)["schemaVersion"]
    except (ValueError, KeyError, TypeError):
        return
    if version != Run.model_fields["schema_version"].default:
        raise ArenaError(f"The run {folder} has the format {version}. Upgrade arena-ls to read it.")
