"""Prepared testbeds, kept so that setup is paid once per installation, not per pack or trial."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import NamedTuple

from arena_ls.repository.git import GitError
from arena_ls.repository.task import Task
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.testbed import Testbed, prepare_testbed
from arena_ls.system.disk_space import room_at
from arena_ls.system.scratch import scratch_root

_FEWEST_KEPT = 5
_MOST_KEPT = 50
"""Each holds two files open, and macOS allows a process 256."""
_SHARE_OF_FREE_SPACE = 0.25
_MOST_BYTES = 8 << 30


class _Kept(NamedTuple):
    testbed: Testbed
    cleanup: ExitStack


class TestbedPool:
    """Several threads may borrow from it at once."""

    def __init__(self) -> None:
        self._idle: list[_Kept] = []
        self._lock = threading.Lock()
        self._free_at_first = room_at(scratch_root())

    @contextmanager
    def lend(self, task: Task, guards: Guards, observer: Observer) -> Iterator[Testbed]:
        """Leave it in its prepared state. One on which something went wrong is not used again."""
        # A build takes long, so it must not happen under the lock.
        guards.image_for(task, observer)
        testbed, cleanup = self._reused(task, guards, observer) or _new(task, guards, observer)
        with cleanup:
            yield testbed
            kept = _Kept(testbed, cleanup.pop_all())
        with self._lock:
            self._idle.append(kept)
        while unwanted := self._surplus():
            unwanted.cleanup.close()

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for kept in idle:
            kept.cleanup.close()

    def _reused(self, task: Task, guards: Guards, observer: Observer) -> _Kept | None:
        files = cache(partial(Task.snapshot_files, task))
        with self._lock:
            nearest_first = sorted(
                self._idle,
                key=lambda kept: (
                    kept.testbed.task is not task,
                    kept.testbed.task.manifest.snapshot != task.manifest.snapshot,
                ),
            )
            found = next((k for k in nearest_first if k.testbed.suits(task, guards, files)), None)
            if found is None:
                return None
            self._idle.remove(found)
        # If it cannot be turned into the other task's, a new one does as well.
        with suppress(GitError), found.cleanup:
            found.testbed.switch_to(task, guards, observer)
            return _Kept(found.testbed, found.cleanup.pop_all())
        return None

    def _surplus(self) -> _Kept | None:
        """The one that has been idle longest, while they are too many or take too much room."""
        now = room_at(scratch_root())
        is_crowded = self._free_at_first.size - now.size > _MOST_BYTES or any(
            first - left > first * _SHARE_OF_FREE_SPACE
            for first, left in zip(self._free_at_first, now, strict=True)
        )
        with self._lock:
            most = _FEWEST_KEPT if is_crowded else _MOST_KEPT
            return self._idle.pop(0) if len(self._idle) > most else None


def _new(task: Task, guards: Guards, observer: Observer) -> _Kept:
    with ExitStack() as cleanup:
        testbed = cleanup.enter_context(prepare_testbed(task, guards, observer))
        return _Kept(testbed, cleanup.pop_all())
