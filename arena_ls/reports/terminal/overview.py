"""What a run's report opens with, in the terminal: the decision, variants, plot and grid."""

from collections.abc import Sequence

from rich.cells import cell_len

from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header
from arena_ls.reports.view.overview.grid import TaskGrid, TaskRow, TrialsCell
from arena_ls.reports.view.overview.plot import Plot
from arena_ls.reports.view.run import RunView
from arena_ls.text.phrases import counted, distinct_short_names, listed

_MOST_TASKS = 5
_BAR_WIDTH = 31
_TASK_WIDTH = 32


def print_overview(screen: Screen, view: RunView, *, every_task: bool) -> None:
    screen.gap()
    screen.say((view.conclusion.sentence, "bold"), indent=0)
    if view.conclusion.remarks:
        screen.say(view.conclusion.remarks, indent=0)
    if view.is_suite:
        screen.heading(view.title)
    elif view.tasks:
        screen.heading(view.tasks[0].record.task, view.tasks[0].record.title)
    _print_variants(screen, view)
    if view.plot:
        _print_plot(screen, view.plot)
    if view.is_suite:
        _print_grid(screen, view.grid, every_task=every_task)


def _print_variants(screen: Screen, view: RunView) -> None:
    rows = [header("", "variant", "successes", "", "95% interval", "cost/success", "time")]
    rows += [
        [
            screen.mark(row.mark),
            (row.agent, "bold" if row.is_choice else ""),
            *(row.successes, row.rate, row.interval, row.cost_per_success, row.time),
        ]
        for row in view.rows
    ]
    asides = [
        "; ".join(filter(None, [*row.equipment, *row.notes, row.failures])) for row in view.rows
    ]
    screen.table(rows, "<<>>>>>", asides=["", *asides])
    if view.table_note:
        screen.say((view.table_note, QUIET))


def _print_plot(screen: Screen, plot: Plot) -> None:
    symbols = ".-o" if screen.console.options.ascii_only else "·─●"
    screen.heading(plot.title, plot.note)
    rows = [header(plot.axis, "0%".ljust(_BAR_WIDTH - 4) + "100%", "")]
    rows += [[point.amount, point.bar(_BAR_WIDTH, symbols), point.agent] for point in plot.points]
    screen.table(rows, "><<")


def _print_grid(screen: Screen, grid: TaskGrid, *, every_task: bool) -> None:
    shown = grid.rows if every_task else grid.rows[:_MOST_TASKS]
    more = len(grid.rows) - len(shown)
    screen.heading("Tasks", f"the {len(shown)} widest gaps" if more else "")
    _print_rows(screen, grid.agents, shown, is_cut=not every_task)
    if more:
        screen.say((f"and {counted(more, 'more task')} with mixed results", QUIET))
    for group in grid.groups:
        names = f": {listed([row.name for row in group.rows])}" if every_task else ""
        screen.say((f"{group.label}{names}.", QUIET))


def _print_rows(
    screen: Screen, agents: Sequence[str], rows: Sequence[TaskRow], *, is_cut: bool
) -> None:
    """Where the variants' names do not fit as titles, the columns are numbered."""
    if not rows:
        return
    names = [row.name for row in rows]
    names = distinct_short_names(names, _TASK_WIDTH) if is_cut else names
    cells = [[_cell(screen, cell) for cell in row.cells] for row in rows]
    room = screen.console.width - 2 - min(_TASK_WIDTH, max(map(cell_len, names)))
    widest = max(len(text) for line in cells for text, _ in line)
    titles = agents
    if sum(max(cell_len(agent), widest) + 2 for agent in agents) > room:
        titles = [f"#{number}" for number in range(1, len(agents) + 1)]
        screen.say((", ".join(map(" ".join, zip(titles, agents, strict=True))), QUIET))
    lines: list[list[Piece]] = [[name, *line] for name, line in zip(names, cells, strict=True)]
    screen.table([header("", *titles), *lines], "<" * (len(agents) + 1))


def _cell(screen: Screen, cell: TrialsCell) -> tuple[str, str]:
    symbol, style = screen.mark(cell.mark)
    return f"{symbol} {cell.count}" if len(cell.trials) > 1 else symbol, style
