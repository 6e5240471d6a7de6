"""What an agent did, in the terminal: its diff and its trace."""

import json
from collections.abc import Sequence

from arena_ls.reports.terminal.text import QUIET, Screen, styled
from arena_ls.reports.view.split_diff import file_notes, hunk_heading
from arena_ls.reports.view.timeline import describe_event
from arena_ls.repository.patches.diffs import read_diff, readable_path
from arena_ls.results import wording
from arena_ls.results.usage import TraceEvent
from arena_ls.text.phrases import counted

_MOST_DIFF_LINES = 80
_MOST_EVENTS = 24
_SIGNS = {"+": "green", "-": "red"}


def print_diff(screen: Screen, patch: str, *, uncut: bool) -> None:
    lines = _diff_lines(patch)
    shown = lines if uncut or len(lines) <= _MOST_DIFF_LINES + 5 else lines[:_MOST_DIFF_LINES]
    for line, style in shown:
        too_long = not uncut and len(line) > 4 * screen.width
        screen.unbroken((line[: 4 * screen.width] + "..." if too_long else line, style), indent=4)
    if not lines:
        screen.say(("No changes.", QUIET), indent=4)
    if left_out := len(lines) - len(shown):
        screen.say((f"... {counted(left_out, 'more line')}", QUIET), indent=4)


def print_trace(screen: Screen, trace: Sequence[TraceEvent], *, uncut: bool) -> None:
    events = [event for event in trace if event.kind != "usage"]
    if not events:
        screen.say(("No trace.", QUIET), indent=4)
    left_out = 0 if uncut else max(0, len(events) - _MOST_EVENTS)
    half = _MOST_EVENTS // 2
    for number, event in enumerate(events):
        if left_out and number == half:
            screen.say((f"... {counted(left_out, 'more event')}", QUIET), indent=4)
        if not half <= number < half + left_out:
            _print_event(screen, event, uncut=uncut)


def _print_event(screen: Screen, event: TraceEvent, *, uncut: bool) -> None:
    word, gist = describe_event(event)
    style = {"error": "red", "tool-call": "cyan"}.get(event.kind, QUIET)
    lead = [(f"{wording.duration(event.at_ms):>7}  ", QUIET), (f"{word:<7} ", style)]
    room = max(20, screen.width - 4 - styled(*lead).cell_len)
    line = screen.cut(styled(gist), room).plain
    whole = json.dumps(event.arguments, indent=2) if event.arguments else event.text
    if uncut and whole.strip() != line:
        screen.unbroken(*lead, indent=4)
        screen.quote(whole, indent=13, most=None)
    else:
        screen.unbroken(*lead, (line, QUIET if event.kind == "tool-result" else ""), indent=4)


def _diff_lines(patch: str) -> list[tuple[str, str]]:
    """Each line with its style, less git's bookkeeping and the bytes of binary files."""
    lines = []
    for file in read_diff(patch):
        lines.append((readable_path(file.path), "bold"))
        lines += [(note, QUIET) for note in file_notes(file)]
        for hunk in file.hunks:
            lines.append((hunk_heading(hunk), "cyan"))
            lines += [
                (str(line).removesuffix("\n"), _SIGNS.get(line.line_type, "")) for line in hunk
            ]
    return lines
