"""Stopping a job from another thread."""

import threading

from arena_ls.errors import CancelledError


class Cancellation(threading.Event):
    """Set from any thread to stop a job."""

    interrupted = False
    """Whether the job was stopped by something other than its user, such as a closing editor."""

    def interrupt(self) -> None:
        """Stops the job. One that the user has already cancelled stays cancelled."""
        if not self.is_set():
            self.interrupted = True
            self.set()

    def check(self) -> None:
        if self.is_set():
            raise CancelledError
