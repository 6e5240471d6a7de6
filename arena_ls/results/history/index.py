"""A cache of what history needs from each run folder. It can be deleted at any time."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from arena_ls import __version__
from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.results.history.digest import RunDigest, digest_run, unreadable_run
from arena_ls.results.store.runs import PLAN_FILE, RUN_FILE, TRIAL_FILE, StoredRun
from arena_ls.system.folders import cache_folder

_LAYOUT = 4
_WAIT_SECONDS = 5
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS runs (
        folder TEXT PRIMARY KEY,
        stamp TEXT NOT NULL,
        trials_stamp TEXT,
        digest BLOB NOT NULL,
        checksum INTEGER NOT NULL
    )
"""

_IndexRow = tuple[str, str, str | None, bytes, int]


def read_digests(runs: Path) -> list[RunDigest]:
    """Every run in the folder as it is now. Only those that changed are read again."""
    stamps = _stamp_runs(runs)
    index = index_path(runs)
    known = _read(index)
    digests, fresh = [], []
    for name, stamp in stamps.items():
        row = known.get(name)
        if row is None or not _is_current(row, stamp, runs):
            row = _index_run(runs / name, stamp)
            fresh.append(row)
        digests.append(RunDigest.from_json(json.loads(row[3])))
    if fresh or known.keys() - stamps.keys():
        _write(index, fresh, known.keys() - stamps.keys())
    return digests


def index_path(runs: Path) -> Path:
    # Another release may conclude differently from the same facts, so it keeps its own index.
    key = os.fsencode(f"{_LAYOUT} {__version__} {runs.resolve()}")
    return cache_folder() / "history" / f"{hashlib.sha256(key).hexdigest()[:24]}.sqlite"


def _stamp_runs(runs: Path) -> dict[str, str]:
    """One `stat` for each run, on plain strings, since this is the cost that grows."""
    stamps = {}
    try:
        entries = list(os.scandir(runs))
    except FileNotFoundError:
        return {}
    except OSError as error:
        message = f"The runs in {runs} cannot be listed: {error.strerror}."
        raise ArenaError(message, remedy=Remedy("choose-output")) from None
    for entry in entries:
        folder = entry.path + os.sep
        if stamp := _stamp(folder + RUN_FILE) or _stamp(folder + PLAN_FILE):
            stamps[entry.name] = stamp
    return stamps


def _stamp(file: str) -> str | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return f"unreadable {error.errno}"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _stamp_trials(folder: Path) -> str:
    files = [folder / PLAN_FILE, *sorted(folder.glob(f"trials/*/*/*/{TRIAL_FILE}"))]
    return hashlib.sha256(repr([_stamp(str(file)) for file in files]).encode()).hexdigest()


def _is_current(row: _IndexRow, stamp: str, runs: Path) -> bool:
    name, known_stamp, trials_stamp, digest, checksum = row
    return (
        known_stamp == stamp
        and isinstance(digest, bytes)
        and zlib.crc32(digest) == checksum
        and (trials_stamp is None or trials_stamp == _stamp_trials(runs / name))
    )


def _index_run(folder: Path, stamp: str) -> _IndexRow:
    # Stamped before it is read, so that a change in between is seen the next time.
    trials_stamp = _stamp_trials(folder)
    closed = _is_closed(folder)
    try:
        digest = digest_run(folder.name, StoredRun(folder).load())
    except (ArenaError, OSError) as error:
        digest = unreadable_run(folder.name, str(error))
    content = json.dumps(digest, separators=(",", ":")).encode()
    settled = closed and not digest.problems
    return folder.name, stamp, None if settled else trials_stamp, content, zlib.crc32(content)


def _is_closed(folder: Path) -> bool:
    """Whether `run.json` holds every trial, so that the trials' own files need no watching."""
    try:
        return bool(json.loads((folder / RUN_FILE).read_bytes())["state"] != "running")
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _read(index: Path) -> dict[str, _IndexRow]:
    if not index.is_file():
        return {}
    try:
        with closing(sqlite3.connect(index, timeout=_WAIT_SECONDS)) as database:
            database.execute(_SCHEMA)
            rows = database.execute(
                "SELECT folder, stamp, trials_stamp, digest, checksum FROM runs"
            )
            return {row[0]: row for row in rows}
    except sqlite3.Error as error:
        _discard_unless_busy(index, error)
        return {}


def _write(index: Path, fresh: Sequence[_IndexRow], gone: Iterable[str]) -> None:
    """The answer never depends on this, so a full, locked or read-only cache only costs time."""
    try:
        index.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(index, timeout=_WAIT_SECONDS)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_SCHEMA)
            database.executemany("DELETE FROM runs WHERE folder = ?", [(name,) for name in gone])
            database.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", fresh)
    except sqlite3.Error as error:
        _discard_unless_busy(index, error)
    except (OSError, UnicodeError):
        return


def _discard_unless_busy(index: Path, error: sqlite3.Error) -> None:
    if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
        with suppress(OSError):
            index.unlink()
