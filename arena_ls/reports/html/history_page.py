"""History as one HTML page: each experiment's figures and trend, and the runs behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from arena_ls.reports.html.pages import render
from arena_ls.reports.view.caveats import merge_caveats
from arena_ls.reports.view.history import WHAT_A_WIN_IS, describe_change, row_names, task_versions
from arena_ls.results.history.records import HistoryRow, TrendPoint
from arena_ls.results.history.summary import load_history
from arena_ls.results.store.runs import list_runs

_MOST_POINTS = 30
_MOST_VERSIONS = 20
_MOST_RUNS = 200


@dataclass(frozen=True)
class TaskVersion:
    """The rows that share a pack, a snapshot and a score mode, and so can be compared."""

    rows: list[tuple[str, HistoryRow]]
    runs: list[str]
    """The folders of its latest runs, oldest first: the axis that its trends share."""
    last_seen_at: datetime


@dataclass
class ListedRun:
    folder: str
    created_at: datetime | None = None
    tasks: dict[str, None] = field(default_factory=dict)
    points: dict[str, list[TrendPoint]] = field(default_factory=dict)
    """By variant, on the tasks that do not pass untouched."""
    left_out: dict[str, None] = field(default_factory=dict)


def history_page(
    runs_folder: Path, *, nonce: str | None = None, editor_theme: bool = False, served: bool = False
) -> str:
    history = load_history(runs_folder, trends=True)
    tasks = {task: list(map(_version, each)) for task, each in task_versions(history).items()}
    folders = [folder.name for folder in list_runs(runs_folder)]
    facts = {
        "history": history,
        "caveats": merge_caveats(history.caveats),
        "tasks": tasks,
        "most_versions": _MOST_VERSIONS,
        "runs": _listed(folders[:_MOST_RUNS], history.rows),
        "run_count": len(folders),
        "what_a_win_is": WHAT_A_WIN_IS,
        "describe_change": describe_change,
        "utc": lambda moment: f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
    }
    return render("history.html", facts, nonce=nonce, editor_theme=editor_theme, served=served)


def _version(rows: list[HistoryRow]) -> TaskVersion:
    runs = sorted({(point.created_at, point.folder) for row in rows for point in row.trend or ()})
    return TaskVersion(
        list(zip(row_names(rows), rows, strict=True)),
        [folder for _, folder in runs[-_MOST_POINTS:]],
        max(row.last_seen_at for row in rows),
    )


def _listed(folders: Sequence[str], rows: Sequence[HistoryRow]) -> list[ListedRun]:
    runs = {folder: ListedRun(folder) for folder in folders}
    for row in rows:
        for point in row.trend or ():
            if run := runs.get(point.folder):
                run.created_at = point.created_at
                run.tasks[row.task] = None
                if row.passes_untouched:
                    run.left_out[row.task] = None
                else:
                    run.points.setdefault(row.agent, []).append(point)
    return list(runs.values())
