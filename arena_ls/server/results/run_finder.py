"""Finds a pack's last run on disk. It blocks, and is cheap while nothing changes."""

import json
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

from arena_ls.authoring.run_feedback.results import Citation, CitedResult, LastRun, UnreadableRun
from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import Pack
from arena_ls.results.records.run import Run, TaskRecord, Trial
from arena_ls.results.store.runs import PLAN_FILE, RUN_FILE, TRIAL_FILE, StoredRun, runs_folder
from arena_ls.server.results.citations import cite, cite_suspicions
from arena_ls.server.signals import contained


@dataclass(frozen=True)
class _UsedPack:
    """A pack that a run used."""

    task: str
    path: Path
    repository: Path

    def path_from(self, home: Path) -> Path:
        inside = self.path.is_relative_to(self.repository)
        return home / self.path.relative_to(self.repository) if inside else self.path


# Every pack's finder reads the same runs, and the packs of a run never change.
_contents: dict[Path, list[_UsedPack]] = {}


def packs_that_ran(home: Path) -> list[Path]:
    """The packs of the runs that are stored there. Some may be gone."""
    used = dict.fromkeys(each for run in _folders(runs_folder(home)) for each in _packs_of(run))
    return list(dict.fromkeys(each.path_from(home) for each in used))


class RunFinder:
    """For one pack file. One thread at a time may use it."""

    def __init__(self, pack: Path) -> None:
        self._pack = pack.resolve()
        self.is_running = False
        """Whether the last search met a run of the pack that is under way."""
        self._loaded: dict[Path, tuple[object, LastRun | UnreadableRun | None, bool]] = {}

    def find(
        self, task: str, homes: Sequence[Path], cleared_at: int
    ) -> LastRun | UnreadableRun | None:
        """The newest run with a verdict or a cause to show. The pack's own home comes first."""
        self.is_running = False
        folders = [(folder, home) for home in homes for folder in _folders(runs_folder(home))]
        for folder, home in sorted(folders, key=lambda pair: pair[0].name, reverse=True):
            if packs := _packs_of(folder):
                wanted = any(self._is_this_pack(used, task, home, homes[0]) for used in packs)
            else:
                wanted = home == homes[0] and _may_be_about(StoredRun(folder), task)
            if wanted:
                last = self._load(folder, task, cleared_at)
                self.is_running |= self._loaded[folder][2]
                if last is not None:
                    self._loaded = {
                        f: was for f, was in self._loaded.items() if f.name >= folder.name
                    }
                    return last
        return None

    def _is_this_pack(self, used: _UsedPack, task: str, home: Path, own_home: Path) -> bool:
        if used.task != task:
            return False
        if used.path == self._pack:
            return True
        # The pack was renamed, or the repository was moved or copied with its runs.
        now = used.path_from(home)
        return home == own_home and (now == self._pack or not now.exists())

    def _load(self, folder: Path, task: str, cleared_at: int) -> LastRun | UnreadableRun | None:
        stored = StoredRun(folder)
        known, last, running = self._loaded.get(folder, (None, None, False))
        stamp = (task, cleared_at, _stamp(stored, running=running))
        if stamp != known:
            last, running = None, False
            if not 0 < _recorded_at(stored) <= cleared_at or stored.is_being_written():
                last, running = _read(stored, task)
            self._loaded[folder] = (stamp, last, running)
        return last


def _packs_of(folder: Path) -> list[_UsedPack]:
    for name in () if folder in _contents else (PLAN_FILE, RUN_FILE):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            record = json.loads((folder / name).read_bytes())
            repository = Path(record["repository"])
            _contents[folder] = [
                _UsedPack(task["task"], (repository / task["packPath"]).resolve(), repository)
                for task in record["tasks"]
            ]
            break
    return _contents.get(folder, [])


def _may_be_about(stored: StoredRun, task: str) -> bool:
    """For a run whose record is unreadable, goes by the copies of its packs, if it has any."""
    own = stored.task_folder(task)
    return bool(_recorded_at(stored)) and (own.is_dir() or not own.parent.is_dir())


def _read(stored: StoredRun, task: str) -> tuple[LastRun | UnreadableRun | None, bool]:
    """What there is to show, and whether the run is still going."""
    cause = "the server's log has the cause"
    with contained(f"Reading {stored.folder}"):
        try:
            run = _run_at(stored, _stamp(stored, running=True))
            last = last_run(stored, run, task)
        except ArenaError as error:
            return UnreadableRun(stored.folder, _with_short_path(stored, str(error))), False
        except OSError as error:
            cause = str(error)
        else:
            running = run.state == "running"
            if last or running or not run.damaged:
                return last, running
            cause = run.damaged[0]
    message = f"The run {stored.folder} cannot be read ({cause})."
    return UnreadableRun(stored.folder, _with_short_path(stored, message)), False


@lru_cache(maxsize=2)
def _run_at(stored: StoredRun, stamp: Hashable) -> Run:
    """A run of many packs is read once for them all."""
    return stored.load()


def _with_short_path(stored: StoredRun, message: str) -> str:
    return message.replace(str(stored.folder), f".arena/runs/{stored.folder.name}")


def last_run(stored: StoredRun, run: Run, task: str) -> LastRun | None:
    """None until a trial has ended, so that a cancelled run does not hide the one before it."""
    trials = [t for t in run.trials if t.task == task and t.outcome != "cancelled"]
    if not trials:
        return None
    [record] = (each for each in run.tasks if each.task == task)
    verdicts: dict[str, list[CitedResult]] = {}
    for trial in trials:
        for verdict in verdicts_of(stored, run, trial):
            verdicts.setdefault(verdict.result.id, []).append(verdict)
    suspicions: dict[str, list[Citation]] = {}
    for trial in trials:
        as_left = partial(stored.file, trial, side="agent")
        cited = cite_suspicions(_who(run, trial), trial.suspicious_lines, as_left)
        suspicions.setdefault(trial.agent, []).extend(cited)
    pack = _pack_as_it_ran(stored, record)
    return LastRun(stored.folder, run, record, pack, verdicts, suspicions)


def verdicts_of(stored: StoredRun, run: Run, trial: Trial) -> Iterator[CitedResult]:
    find_file = cache(partial(stored.file, trial))
    for result in trial.judges:
        yield CitedResult(result, cite(_who(run, trial), result, find_file), trial)


def _who(run: Run, trial: Trial) -> str:
    return f"{trial.agent}, trial {trial.repeat}" if run.settings.repeat > 1 else trial.agent


def _pack_as_it_ran(stored: StoredRun, record: TaskRecord) -> Pack | None:
    try:
        return load_pack(Path(record.pack_path), stored.pack_text(record.task)).pack
    except ArenaError:
        return None


def _stamp(stored: StoredRun, *, running: bool) -> Hashable:
    """Changes whenever the run does. Only a run under way can change without its record."""
    written = _recorded_at(stored)
    if not running:
        return written
    trials = stored.folder.glob(f"trials/*/*/*/{TRIAL_FILE}")
    return written, stored.is_being_written(), frozenset((f, _changed_at(f)) for f in trials)


def _recorded_at(stored: StoredRun) -> int:
    return _changed_at(stored.folder / RUN_FILE) or _changed_at(stored.folder / PLAN_FILE)


def _folders(runs: Path) -> list[Path]:
    try:
        return list(runs.iterdir())
    except OSError:
        return []


def _changed_at(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0
