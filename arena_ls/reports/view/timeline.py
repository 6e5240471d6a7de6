"""A trace as steps in time, each tool call joined to its result."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.results.usage import TraceEvent
from arena_ls.text.legible import abridged, one_line

_KINDS = {"message": "said", "reasoning": "thought", "tool-result": "got", "error": "error"}
_MAIN_ARGUMENTS = ("command", "cmd", "file_path", "filePath", "path", "pattern", "query", "url")
_MOST_TICKS = 120
_LONGEST_TEXT = 3000
_STEP_COST = 400
"""About how many characters of markup and gist a step takes, besides its text."""


@dataclass
class TraceStep:
    event: TraceEvent
    start_ms: int
    end_ms: int
    result: TraceEvent | None = None


@dataclass(frozen=True)
class TimelineEntry:
    """A step in words."""

    kind: str
    at_ms: int
    took_ms: int
    word: str
    gist: str
    text: str
    result: str


@dataclass(frozen=True)
class Timeline:
    ticks: list[TraceStep]
    """Enough of the steps to draw all of them."""
    opening: list[TimelineEntry]
    left_out: int
    ending: list[TimelineEntry]
    steps: int
    tools: list[tuple[str, int]]


def steps_of(trace: Sequence[TraceEvent]) -> list[TraceStep]:
    steps: list[TraceStep] = []
    waiting: dict[str | None, TraceStep] = {}
    latest = 0
    for event in trace:
        # A damaged line has no time of its own.
        latest = max(latest, event.at_ms)
        if event.kind == "tool-result" and (call := waiting.pop(event.call_id, None)):
            call.result, call.end_ms = event, latest
        elif event.kind != "usage":
            steps.append(TraceStep(event, latest, latest))
            if event.kind == "tool-call":
                waiting[event.call_id] = steps[-1]
    return steps


def timeline(trace: Sequence[TraceEvent], room: int) -> Timeline:
    """Describes as many steps from each end as fit in about `room` characters."""
    steps = steps_of(trace)
    half = max(2, room // (4 * _STEP_COST))
    left_out = max(0, len(steps) - 2 * half)
    opening, ending = (steps[:half], steps[-half:]) if left_out else (steps, [])
    longest = min(_LONGEST_TEXT, max(200, room // (2 * len(opening + ending) or 1)))
    tools = Counter(s.event.tool or "tool" for s in steps if s.event.kind == "tool-call")
    return Timeline(
        _ticks(steps),
        [_entry(step, longest) for step in opening],
        left_out,
        [_entry(step, longest) for step in ending],
        len(steps),
        tools.most_common(6),
    )


def describe_event(event: TraceEvent) -> tuple[str, str]:
    """A word for what happened, and its gist on one line."""
    if event.kind != "tool-call":
        return _KINDS.get(event.kind, event.kind), " ".join(event.text[:1000].split())
    arguments = event.arguments or {}
    gist = next((arguments[key] for key in _MAIN_ARGUMENTS if key in arguments), arguments)
    text = gist if isinstance(gist, str) else json.dumps(gist) if gist else event.text
    return event.tool or "tool", " ".join(text[:1000].split())


def _ticks(steps: list[TraceStep]) -> list[TraceStep]:
    """Of the steps of one kind that would be drawn on the same spot, the longest."""
    span = max((step.end_ms for step in steps), default=0) or 1
    by_length = sorted(steps, key=lambda step: step.end_ms - step.start_ms)
    spots = {(s.event.kind, s.start_ms * _MOST_TICKS // span): s for s in by_length}
    return list(reversed(spots.values()))


def _entry(step: TraceStep, longest: int) -> TimelineEntry:
    event = step.event
    word, gist = describe_event(event)
    gist = one_line(gist, 160)
    whole = event.text.strip()
    if event.arguments:
        whole = "\n".join(f"{name}: {_text(value)}" for name, value in event.arguments.items())
    text = "" if whole == gist else abridged(whole, longest)
    result = abridged(step.result.text.strip("\n"), longest) if step.result else ""
    took = step.end_ms - step.start_ms
    return TimelineEntry(event.kind, step.start_ms, took, one_line(word, 40), gist, text, result)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
