"""Notices a disk that fills during a trial, and whether the trial's own files filled it."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_ls.system.cancellation import Cancellation
from arena_ls.system.disk_space import Space, check_writable, room_at, taken_since

_POLL_SECONDS = 0.05
_SURELY_ENOUGH = Space(size=16 << 20, files=100)
_LEAST_TO_BLAME = Space(size=1 << 20, files=200)


class Disks:
    """The disks that the trials of one run share."""

    def __init__(self, cancellation: Cancellation) -> None:
        self._cancellation = cancellation
        self._most_room: dict[int, Space] = {}
        self.has_had_company = False
        """Whether trials have worked side by side, so that one can have taken another's room."""
        self._working = 0
        self._lock = threading.Lock()

    def usual_room(self, place: Path) -> Space:
        """The most that the run has seen, since another trial may be filling the disk now."""
        device, now = place.stat().st_dev, room_at(place)
        with self._lock:
            most = Space(*map(max, self._most_room.get(device, now), now))
            self._most_room[device] = most
        return most

    def wait_for_room(self, places: Sequence[Path]) -> None:
        """Raises the disk's error if it is still full once no trial is left to clean up."""
        while True:
            others_work = self._working > 0
            try:
                for place in places:
                    check_writable(place)
                return
            except OSError:
                if not others_work and not self._working:
                    raise
            self._cancellation.wait(4 * _POLL_SECONDS)
            self._cancellation.check()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Around all that a trial does, up to and including the removal of its files."""
        with self._lock:
            self.has_had_company |= self._working > 0
            self._working += 1
        try:
            yield
        finally:
            with self._lock:
                self._working -= 1


class DiskWatch:
    """Watches one trial. It polls, since a program can fill a disk and free it before it ends."""

    def __init__(self, disks: Disks, places: Sequence[Path]) -> None:
        self.saw_full = False
        self.filled_it = False
        self._usual = {place: disks.usual_room(place) for place in places}
        self._own: Sequence[Path] = ()
        self._since_ns = 0

    @contextmanager
    def over(self, own: Sequence[Path]) -> Iterator[None]:
        """What is written in the `own` folders from now on is counted against the trial."""
        self._own, self._since_ns = own, time.time_ns()
        done = threading.Event()
        poller = threading.Thread(target=self._poll, args=(done,), daemon=True)
        poller.start()
        try:
            yield
        finally:
            done.set()
            poller.join()

    def look(self) -> None:
        """Call it before the trial's files are removed, which frees the disk again."""
        for place in self._full_places():
            self._assign_blame(place)

    def note_fault(self) -> None:
        """A write failed for lack of room, and may have taken its own file away."""
        for place in self._usual:
            self._assign_blame(place)

    def _poll(self, done: threading.Event) -> None:
        seen_full: list[Path] = []
        while not done.wait(_POLL_SECONDS):
            full = self._full_places()
            for place in set(full) - set(seen_full):
                self._assign_blame(place)
            seen_full = full

    def _full_places(self) -> list[Path]:
        full = []
        for place, usual in self._usual.items():
            with suppress(OSError):
                measures = zip(room_at(place), usual, _SURELY_ENOUGH, strict=True)
                if any(now < min(before / 100, enough) for now, before, enough in measures):
                    full.append(place)
        return full

    def _assign_blame(self, place: Path) -> None:
        """Blames a trial that took a third of the room, as we also copy its files."""
        self.saw_full = True
        with suppress(OSError):
            taken = taken_since(self._since_ns, self._own, place.stat().st_dev)
            measures = zip(taken, self._usual[place], _LEAST_TO_BLAME, strict=True)
            if any(room and own >= max(room / 3, least) for own, room, least in measures):
                self.filled_it = True
