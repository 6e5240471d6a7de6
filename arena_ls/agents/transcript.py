"""What a CLI has reported so far, in a form that is the same for every CLI."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena_ls.agents.failures import Failure, classify, classify_failed_call
from arena_ls.execution.process.command import Stream
from arena_ls.results.usage import Tokens, TraceEvent

HOME = "home"
"""The private home's name in a transcript's folder."""

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LARGEST_REPORT = 64 * 1024 * 1024


class Json:
    """A value of any shape. A CLI's next version may move a key, which must not stop a run."""

    def __init__(self, value: Any = None) -> None:
        self.value = value

    @classmethod
    def parse(cls, text: str) -> "Json":
        with suppress(ValueError, RecursionError):
            return cls(json.loads(text))
        return cls()

    def __getitem__(self, key: str) -> "Json":
        return Json(self.table.get(key))

    def __iter__(self) -> Iterator["Json"]:
        return map(Json, self.value if isinstance(self.value, list) else self.table.values())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def table(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def amount(self) -> float | None:
        usable = type(self.value) in (int, float) and 0 <= self.value < math.inf
        return self.value if usable else None

    @property
    def count(self) -> int | None:
        return None if self.amount is None else int(self.amount)


class Transcript:
    """A subclass reads one CLI's output, and calls the methods below `close` for what it finds."""

    shows_first_answer = False
    """Whether it prints its model's first answer at once, so that silence means there was none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.events: list[TraceEvent] = []
        """Events that have not been passed on yet."""
        self.answered = False
        """Whether the model has given at least one good response."""
        self.last_words = ""
        """The model's latest message."""
        self.failure: tuple[Failure, str] | None = None
        """The provider's latest failure, unless a good response came after it."""
        self.failures = 0
        self.error = ""
        """Why the CLI gave up, if the provider was not the cause."""
        self.denied: list[str] = []
        """The tool calls that the CLI's own permission rules kept the model from making."""
        self.finished = False
        self.out_of_turns = False
        self.model: str | None = None
        self.key_source: str | None = None
        """Where the CLI says that it took an API key from."""
        self.usd: float | None = None
        self.total: Tokens | None = None
        """The CLI's own total, which is never added to the calls' counts."""
        self.sum_of_calls: Tokens | None = None

    def read(self, stream: Stream, line: str) -> None:
        record = Json.parse(line) if stream == "stdout" and line.startswith("{") else Json()
        if record:
            self.read_record(record)
        elif stream == "stderr":
            self.read_log(without_colour(line))

    def read_record(self, record: Json) -> None:
        """Takes a line of JSON from stdout."""

    def read_log(self, line: str) -> None:
        """Takes a line from stderr."""

    def poll(self) -> None:
        """Looks at the CLI's files while it runs."""

    def close(self, exit_code: int | None) -> None:
        self.poll()

    def logged(self, pattern: str, *types: str) -> Iterator[Json]:
        """The records of these types in the CLI's session logs, which lie in its private home."""
        for path in sorted((self.folder / HOME).glob(pattern)):
            lines = read_report(path).split("\n")
            likely = (line for line in lines if any(f'"{each}"' in line for each in types))
            yield from (each for each in map(Json.parse, likely) if each["type"].text in types)

    def good_response(self) -> None:
        self.answered, self.failure, self.error = True, None, ""

    def said(self, text: str, *, reasoning: bool = False) -> None:
        self.good_response()
        if text.strip():
            self.last_words = self.last_words if reasoning else text.strip()
            self.events.append(TraceEvent(kind="reasoning" if reasoning else "message", text=text))

    def called(self, tool: str, call_id: str, arguments: Any) -> None:
        self.good_response()
        named = arguments if isinstance(arguments, dict | None) else {"input": arguments}
        self.events.append(
            TraceEvent(kind="tool-call", tool=tool, call_id=call_id, arguments=named)
        )

    def returned(self, call_id: str, text: str) -> None:
        self.events.append(TraceEvent(kind="tool-result", call_id=call_id, text=text))

    def billed(self, tokens: Tokens) -> None:
        """Counts one model call."""
        if tokens.total:
            self.sum_of_calls = tokens if self.sum_of_calls is None else self.sum_of_calls + tokens
            self.events.append(TraceEvent(kind="usage", tokens=tokens))

    def totalled(self, tokens: Tokens) -> None:
        # A model that answered used tokens, so a total of 0 means that nobody counted them.
        if tokens.total:
            self.total = tokens

    def retrying(
        self, message: str, status: int | None = None, reported: Failure | None = None
    ) -> None:
        """Notes a model call that failed. CLIs retry what is the provider's fault."""
        if failure := classify_failed_call(message, status, reported):
            self._refused(failure, message)
        else:
            self.gave_up(message)

    def failed(
        self, message: str, status: int | None = None, reported: Failure | None = None
    ) -> None:
        """Notes an error that the CLI may not get over. `reported` is its own name for the kind."""
        if failure := classify(message, status, reported):
            self._refused(failure, message)
        else:
            self.gave_up(message)

    def gave_up(self, message: str) -> None:
        """Notes an error that is not the provider's, whatever its words."""
        self.failure, self.error = None, message or "The CLI reported an error."
        self.events.append(TraceEvent(kind="error", text=self.error))

    def _refused(self, failure: Failure, message: str) -> None:
        self.failures += 1
        if self.failure != (failure, message):
            self.events.append(TraceEvent(kind="error", text=message))
        self.failure = (failure, message)


def count_tokens(
    prompt: int | None,
    output: int | None,
    cache_read: int | None = None,
    cache_write: int | None = None,
    *,
    prompt_includes_cache: bool,
) -> Tokens:
    if prompt is None or output is None:
        return Tokens()
    if prompt_includes_cache:
        prompt = max(0, prompt - (cache_read or 0) - (cache_write or 0))
    # A CLI that counts cache reads and no writes speaks an API that bills none.
    written = 0 if cache_write is None and cache_read is not None else cache_write
    return Tokens(
        input=prompt, cache_read=cache_read, cache_write=written, output=output, quality="known"
    )


def add_up(parts: list[Tokens]) -> Tokens:
    return sum(parts[1:], parts[0]) if parts else Tokens()


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def read_report(path: Path) -> str:
    """A file that the CLI wrote. The agent could have put a link or a pipe in its place."""
    with suppress(OSError):
        is_plain = not path.is_symlink() and not path.parent.is_symlink() and path.is_file()
        if is_plain and path.stat().st_size <= _LARGEST_REPORT:
            return path.read_text(encoding="utf-8", errors="replace")
    return ""
