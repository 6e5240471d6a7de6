"""What an agent spent and did. An unknown amount is None, never 0."""

from typing import Any, Literal

from arena_ls.results.records.evidence import Record

Quality = Literal["known", "estimated", "unavailable"]


class Tokens(Record):
    """Buckets that never overlap: `input` is fresh input, and `output` includes reasoning."""

    input: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    quality: Quality = "unavailable"

    @property
    def total(self) -> int | None:
        if self.quality == "unavailable":
            return None
        buckets = (self.input, self.cache_read, self.cache_write, self.output)
        return sum(bucket or 0 for bucket in buckets)

    def __add__(self, other: "Tokens") -> "Tokens":
        quality = _weaker(self.quality, other.quality)
        if quality == "unavailable":
            return Tokens()
        return Tokens(
            input=_plus(self.input, other.input),
            cache_read=_plus(self.cache_read, other.cache_read),
            cache_write=_plus(self.cache_write, other.cache_write),
            output=_plus(self.output, other.output),
            quality=quality,
        )


class Cost(Record):
    usd: float | None = None
    quality: Quality = "unavailable"

    def __add__(self, other: "Cost") -> "Cost":
        if self.usd is None or other.usd is None:
            return Cost()
        return Cost(usd=self.usd + other.usd, quality=_weaker(self.quality, other.quality))


class TraceEvent(Record):
    """One line of a trial's `trace.jsonl`, the same for every agent."""

    kind: Literal["message", "reasoning", "tool-call", "tool-result", "usage", "error"]
    at_ms: int = 0
    """Since the agent started."""
    text: str = ""
    tool: str | None = None
    call_id: str | None = None
    arguments: dict[str, Any] | None = None
    tokens: Tokens | None = None


def _weaker(first: Quality, second: Quality) -> Quality:
    return max(first, second, key=("known", "estimated", "unavailable").index)


def _plus(first: int | None, second: int | None) -> int | None:
    return None if first is None and second is None else (first or 0) + (second or 0)
