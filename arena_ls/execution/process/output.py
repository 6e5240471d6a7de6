"""A command's output, kept in bounded memory however much of it there is."""

from collections.abc import Callable

DEFAULT_LIMIT = 256 * 1024
LINE_LIMIT = 16 * 1024 * 1024


class Excerpt:
    """The start and the end of a stream."""

    def __init__(self, limit: int = DEFAULT_LIMIT) -> None:
        self._start, self._end = bytearray(), bytearray()
        self._start_limit = limit // 2
        self._end_limit = limit - self._start_limit
        self._left_out = 0

    @property
    def is_cut(self) -> bool:
        return self._left_out > 0

    def add(self, chunk: bytes) -> None:
        room = self._start_limit - len(self._start)
        self._start += chunk[:room]
        self._end += chunk[room:]
        if (excess := len(self._end) - self._end_limit) > 0:
            del self._end[:excess]
            self._left_out += excess

    def text(self) -> str:
        gap = f"\n[... {self._left_out:,} bytes left out ...]\n" if self.is_cut else ""
        return (self._start + gap.encode() + self._end).decode(errors="replace")


class LineSplitter:
    """Passes each line to a listener, without its ending. An overlong line is truncated."""

    def __init__(self, listener: Callable[[str], None]) -> None:
        self._listener = listener
        self._line = bytearray()

    def add(self, chunk: bytes) -> None:
        *ended, rest = chunk.split(b"\n")
        for part in ended:
            self._extend(part)
            self._emit()
        self._extend(rest)

    def close(self) -> None:
        if self._line:
            self._emit()

    def _extend(self, part: bytes) -> None:
        self._line += part[: LINE_LIMIT - len(self._line)]

    def _emit(self) -> None:
        line, self._line = self._line, bytearray()
        self._listener(line.decode(errors="replace").removesuffix("\r"))
