"""Events for features to listen to. One listener's failure does not reach the others."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")

_log = logging.getLogger(__name__)


@contextmanager
def contained(what: object) -> Iterator[None]:
    """Logs a bug to stderr, which editors keep as the server's log, and carries on."""
    try:
        yield
    except Exception:
        _log.exception("%s failed", what)


class Signal(Generic[T]):
    """Listeners run on the event loop, in the order in which they were connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[T], object]] = []

    def connect(self, listener: Callable[[T], object]) -> Callable[[T], object]:
        self._listeners.append(listener)
        return listener

    def send(self, value: T) -> None:
        for listener in self._listeners:
            with contained(listener):
                listener(value)
