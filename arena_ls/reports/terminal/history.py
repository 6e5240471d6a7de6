"""History in the terminal: one table for each version of each task."""

from collections.abc import Sequence

from rich.console import Console

from arena_ls.reports.terminal.findings import print_caveats
from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header
from arena_ls.reports.view.history import WHAT_A_WIN_IS, describe_change, row_names, task_versions
from arena_ls.results import wording
from arena_ls.results.history.records import History, HistoryRow
from arena_ls.text.phrases import counted, listed

_MOST_VERSIONS = 3


def print_history(console: Console, history: History, *, everything: bool = False) -> None:
    screen = Screen(console)
    for task, versions in task_versions(history).items():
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
