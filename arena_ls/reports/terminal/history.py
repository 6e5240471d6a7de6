"""History in the terminal: one table for each version of each task."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rich.console import Console

from arena_ls.reports.terminal.findings import print_caveats
from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header
from arena_ls.results import wording
from arena_ls.results.history.records import Change, History, HistoryRow
from arena_ls.results.records.variants import changed_names
from arena_ls.text.phrases import counted, listed

WHAT_A_WIN_IS = (
    "A win is a run in which the variant alone was ranked first, with a success. "
    "That takes no more than being quicker, so it is weaker than a run's winner."
)
_MOST_VERSIONS = 3
_LONGEST_VALUE = 40
_FIELDS = {
    "pack": "the pack",
    "snapshot": "the snapshot",
    "identity": "the task's hidden files",
    "command": "the command",
    "unpinned": "what is known of the agent",
    "adapter": "agent",
    "version": "agent version",
    "baseUrl": "provider address",
    "reportedModel": "reported model",
    "scoreMode": "score mode",
    "agentTimeoutMs": "agent timeout (ms)",
    "tokenBudget": "token budget",
}


def print_history(console: Console, history: History, *, everything: bool = False) -> None:
    screen = Screen(console)
    for task, rows in groupby(history.rows, key=lambda row: row.task):
        versions = [list(same) for _, same in groupby(rows, lambda r: (r.identity, r.score_mode))]
        shown = versions if everything else versions[:_MOST_VERSIONS]
        for version in shown:
            _print_version(screen, version)
        if left_out := len(versions) - len(shown):
            earlier = counted(left_out, "earlier version")
            screen.gap()
            screen.say((f"{earlier} of {task}: arena history --all", QUIET), indent=0)
    if history.rows:
        screen.gap()
        screen.say(
            (f"Scores are means; time and cost are medians. {WHAT_A_WIN_IS}", QUIET), indent=0
        )
    print_caveats(screen, history.caveats)


def describe_change(change: Change) -> str:
    """`model (a to b)`, or only the name where the values would tell a reader nothing."""
    name = _FIELDS.get(change.field, change.field)
    if change.field in ("instructions", "code"):
        files = changed_names(change.before or {}, change.after or {})
        return f"{name} ({listed(files, 3)})"
    if change.field in ("pack", "snapshot", "identity", "command", "unpinned"):
        return name
    return f"{name} ({_value(change.before)} to {_value(change.after)})"


def _print_version(screen: Screen, rows: Sequence[HistoryRow]) -> None:
    first = rows[0]
    latest = max(row.last_seen_at for row in rows).astimezone()
    aside = f"version {first.identity[:7]}, {first.score_mode} score, last run {latest:%Y-%m-%d}"
    screen.heading(first.task, aside)
    names = row_names(rows)
    titles = header("variant", "success", "95%", "1st pass", "score", "wins", "time", "cost")
    screen.table([titles, *map(_cells, names, rows)], "<>>>>>>>")
    notes: dict[str, list[str]] = {}
    for name, row in zip(names, rows, strict=True):
        if row.changed:
            changes = listed([describe_change(change) for change in row.changed])
            notes.setdefault(f"a new row, for a change in {changes}", []).append(name)
        if 0 < row.cost_sample_size < row.sample_size:
            covered = f"the cost is that of {row.cost_sample_size} of {row.sample_size} trials"
            notes.setdefault(covered, []).append(name)
        if row.unscored:
            unscored = counted(row.unscored, "unscored trial")
            notes.setdefault(f"{unscored}, counted apart", []).append(name)
    if first.passes_untouched:
        screen.say("This version passes untouched.", mark="caveat")
    for note, named in notes.items():
        screen.say((f"{listed(named)}: {note}.", QUIET), mark="note")


def row_names(rows: Sequence[HistoryRow]) -> list[str]:
    """A variant with several rows has them numbered from its oldest."""
    names = []
    for row in rows:
        starts = sorted(other.first_seen_at for other in rows if other.agent == row.agent)
        number = starts.index(row.first_seen_at) + 1
        names.append(f"{row.agent} #{number}" if len(starts) > 1 else row.agent)
    return names


def _cells(name: str, row: HistoryRow) -> list[Piece]:
    if not row.sample_size:
        return header(name, "none", *["-"] * 6)
    cost = wording.dollars(row.median_cost_usd, row.cost_quality)
    return [
        name,
        f"{row.successes}/{row.sample_size}",
        (wording.interval(row.interval), QUIET),
        wording.percent(row.first_pass_rate),
        wording.score(row.average_score),
        "-" if row.win_rate is None else f"{round(row.win_rate * row.contests)}/{row.contests}",
        wording.duration(row.median_duration_ms),
        (cost, QUIET if row.median_cost_usd is None else ""),
    ]


def _value(value: Any) -> str:
    text = "unset" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."
