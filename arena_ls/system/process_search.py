"""Finding a command's processes where orphans go to the system, as they do on macOS.

A mark in the environment is not enough: macOS hides the environment of its own programs, such as
/bin/sh. So the processes are also followed, through their parents and sessions, while they run.
"""

import _thread
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

assert sys.platform != "win32"

_SECONDS_BETWEEN_LOOKS = 0.5


class _Process(NamedTuple):
    pid: int
    started: float
    parent: int
    group: int
    session: int
    is_marked: bool


class ProcessSearch:
    def __init__(self, group: int, variable: str, mark: str) -> None:
        self._group, self._variable, self._mark = group, variable, mark
        self._known: set[tuple[int, float]] = set()
        """With their starting times, since a pid is used again."""
        self._sessions = {os.getpid()}
        """Those that the keeper or a member leads. Only descendants can be in them."""
        # A signal's handler searches too, perhaps in the middle of a search.
        self._lock = _thread.RLock()

    def follow(self) -> None:
        """Never returns."""
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            self.members(read_marks=False)

    def members(self, *, read_marks: bool = True) -> list[int]:
        """Targets for `os.kill`. If processes cannot be listed, that is the command's group."""
        with self._lock:
            try:
                listed = [each for each in self._list(read_marks) if each.pid != os.getpid()]
            except Exception:
                return self._whole_group()
            found: dict[int, _Process] = {}
            while new := [e for e in listed if e.pid not in found and self._belongs(e, found)]:
                found |= {each.pid: each for each in new}
                self._sessions |= {each.pid for each in new if each.session == each.pid}
            self._known = {(each.pid, each.started) for each in found.values()}
            # The number of a session that has emptied can go to a stranger.
            self._sessions &= {os.getpid(), *(each.session for each in listed)}
            return list(found)

    def _belongs(self, process: _Process, found: dict[int, _Process]) -> bool:
        return (
            process.is_marked
            or process.group == self._group
            or process.parent in found
            or process.session in self._sessions
            or (process.pid, process.started) in self._known
        )

    def _list(self, read_marks: bool) -> Iterator[_Process]:
        import psutil

        for pid in filter(None, psutil.pids()):
            started, parent, is_marked = 0.0, 0, False
            try:
                group, session = os.getpgid(pid), os.getsid(pid)
            except OSError:
                continue
            # On macOS psutil also raises errors that are not its own, such as SystemError.
            with suppress(Exception):
                process = psutil.Process(pid)
                if process.status() == psutil.STATUS_ZOMBIE:
                    continue
                started, parent = process.create_time(), process.ppid()
                is_marked = read_marks and process.environ().get(self._variable) == self._mark
            yield _Process(pid, started, parent, group, session, is_marked)

    def _whole_group(self) -> list[int]:
        try:
            os.kill(-self._group, 0)
        except OSError:
            return []
        return [-self._group]
