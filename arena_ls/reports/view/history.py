"""The wording that history has both in the terminal and on its page."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from arena_ls.results.history.records import Change, History, HistoryRow
from arena_ls.results.records.variants import changed_names
from arena_ls.text.phrases import listed

WHAT_A_WIN_IS = (
    "A win is a run in which the variant alone had the best outcomes, with a success. "
    "A lead of one trial is enough, so it is weaker than a run's winner."
)
_LONGEST_VALUE = 40
_FIELDS = {
    "pack": "the pack",
    "snapshot": "the snapshot",
    "identity": "the task's hidden files",
    "image": "the image",
    "images": "the image of",
    "command": "the command",
    "unpinned": "what is known of the agent",
    "adapter": "agent",
    "version": "agent version",
    "baseUrl": "provider address",
    "reportedModel": "reported model",
    "scoreMode": "score mode",
    "agentTimeoutMs": "agent timeout (ms)",
    "maxConcurrency": "trials at once",
    "allowedHosts": "allowed hosts",
    "policyRelaxations": "relaxations of the policy",
    "tokenBudget": "token budget",
}


def task_versions(history: History) -> dict[str, list[list[HistoryRow]]]:
    """Each task's rows, grouped so that those in a group can be compared. Latest first."""
    return {
        task: [list(same) for _, same in groupby(rows, lambda row: (row.identity, row.score_mode))]
        for task, rows in groupby(history.rows, lambda row: row.task)
    }


def describe_change(change: Change) -> str:
    """`model (a to b)`, or only the name where the values would tell a reader nothing."""
    name = _FIELDS.get(change.field, change.field)
    if isinstance(change.before, dict) or isinstance(change.after, dict):
        files = changed_names(change.before or {}, change.after or {})
        names = listed(files, 3)
        return f"{name} {names}" if change.field == "images" else f"{name} ({names})"
    if change.field in ("pack", "snapshot", "identity", "image", "command", "unpinned"):
        return name
    return f"{name} ({_value(change.before)} to {_value(change.after)})"


def row_names(rows: Sequence[HistoryRow]) -> list[str]:
    """A variant with several rows has them numbered from its oldest."""
    names = []
    for row in rows:
        starts = sorted(other.first_seen_at for other in rows if other.agent == row.agent)
        number = starts.index(row.first_seen_at) + 1
        names.append(f"{row.agent} #{number}" if len(starts) > 1 else row.agent)
    return names


def _value(value: Any) -> str:
    text = "unset" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."
