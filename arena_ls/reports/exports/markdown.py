"""A run as Markdown that fits in a comment on a pull request."""

from collections.abc import Iterator, Sequence

from arena_ls.reports.exports.markdown_text import code, escaped, fenced, folded, table
from arena_ls.reports.view.caveats import CaveatGroup
from arena_ls.reports.view.judges import VERDICT_LABELS, JudgeFailure, evidence_place, judge_place
from arena_ls.reports.view.overview.grid import TaskGrid
from arena_ls.reports.view.overview.plot import Plot
from arena_ls.reports.view.redaction import REDACTION_NOTE, RedactedRun
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.trials import (
    marked_result,
    one_of_each_outcome,
    suspicions,
    unjudged_edits,
    who,
)
from arena_ls.repository.patches.diffs import without_binary_content
from arena_ls.results import wording
from arena_ls.results.store.runs import StoredRun
from arena_ls.text.legible import abridged, one_line
from arena_ls.text.phrases import counted, listed

_ROOM = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_CUT = "_Cut to fit a comment. The HTML export has the rest._"
_MOST_EVIDENCE = 3
_MOST_ALIKE = 5
_OPEN_TASKS = 10
_MOST_TASKS = 100
_BAR_WIDTH = 31
_MARKS = {"passed": "✅ ", "failed": "❌ ", "mixed": "⚠️ ", "error": "❔ "}
_MARKS |= {"partial": "✅ ", "critical-failed": "❌ ", "unscored": "❔ "}


def markdown(stored: StoredRun) -> str:
    run = stored.load()
    view = RunView(run)
    opening = [
        f"## {escaped(view.title)}",
        f"**{escaped(view.conclusion.sentence)}**",
        escaped(view.conclusion.remarks),
        *_variants(view),
        *(_plot(view.plot) if view.plot else ()),
        *(_grid(view.grid) if view.is_suite else ()),
        *_caveats(view.caveats),
        f"_{REDACTION_NOTE}_" if isinstance(stored, RedactedRun) else "",
    ]
    footer = f"<sub>Run {escaped(run.run_id)} · arena-ls {escaped(run.arena_version)}</sub>"
    judges = [block for task in view.tasks for block in _judges(task)]
    diffs = [block for task in view.tasks for block in _diffs(stored, task)]
    scores = [_scores(task) for task in view.tasks]
    # The overview and the caveats are never cut. Diffs are the first to go.
    room = _ROOM - sum(map(len, opening))
    shown_scores = _fitting(scores, room // 3)
    room -= sum(map(len, shown_scores))
    shown_judges = _fitting(judges, room)
    shown_diffs = _fitting(diffs, room - sum(map(len, shown_judges)))
    blocks = [
        *opening,
        *_section("Judges", shown_judges, judges, is_suite=view.is_suite),
        *_section("Diffs", shown_diffs, diffs, is_suite=view.is_suite),
        *_section("Scores", shown_scores, scores, is_suite=view.is_suite),
        footer,
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _fitting(blocks: Sequence[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        room -= len(block) + 2
        if room < 0:
            break
        kept.append(block)
    return kept


def _section(title: str, shown: list[str], blocks: Sequence[str], *, is_suite: bool) -> list[str]:
    """A suite's are folded, so that the comment is no longer than its overview."""
    if not blocks:
        return []
    body = [*shown, _CUT] if len(shown) < len(blocks) else shown
    return [f"### {title}", *([folded("Each task", "\n\n".join(body))] if is_suite else body)]


def _variants(view: RunView) -> Iterator[str]:
    rows = [
        [
            escaped("; ".join([row.agent, *row.equipment])),
            "; ".join([row.successes, *row.notes]),
            row.rate and f"{row.rate} ({row.interval})",
            *map(escaped, (row.cost_per_success, row.time, row.failures)),
        ]
        for row in view.rows
    ]
    titles = ["Variant", "Successes", "Rate (95% interval)", "Cost per success", "Median time"]
    yield table([*titles, "Commonest failures"], rows)
    yield escaped(view.table_note)


def _plot(plot: Plot) -> Iterator[str]:
    """As text, since a comment can hold no picture of its own."""
    lines = [(plot.axis, "0%".ljust(_BAR_WIDTH - 4) + "100%", "")]
    lines += [(each.amount, each.bar(_BAR_WIDTH), one_line(each.agent)) for each in plot.points]
    drawn = (f"{amount:>{len(plot.axis)}}  {bar}  {name}".rstrip() for amount, bar, name in lines)
    yield f"### {plot.title}"
    yield fenced("\n".join(drawn), 6000)
    yield escaped(plot.note)


def _grid(grid: TaskGrid) -> Iterator[str]:
    yield "### Tasks"
    rows = [
        [
            escaped(row.name),
            *(_MARKS.get(cell.mark, "") + (cell.count or "-") for cell in row.cells),
        ]
        for row in grid.rows[:_MOST_TASKS]
    ]
    titles = ["Task", *map(escaped, grid.agents)]
    if rows:
        yield table(titles, rows[:_OPEN_TASKS])
    if more := len(grid.rows[_OPEN_TASKS:]):
        cut = _CUT if len(grid.rows) > _MOST_TASKS else ""
        rest = f"{table(titles, rows[_OPEN_TASKS:])}\n\n{cut}".rstrip()
        yield folded(f"{counted(more, 'more task')} with mixed results", rest)
    for group in grid.groups:
        names = listed([row.name for row in group.rows], _OPEN_TASKS)
        yield f"{group.label}: {escaped(names)}."


def _caveats(groups: Sequence[CaveatGroup]) -> Iterator[str]:
    def items(groups: Sequence[CaveatGroup]) -> str:
        lines = []
        for group in groups:
            title = f"- **{escaped(group.title.capitalize())}:**"
            lines += [f"{title} {escaped(each, 2000)}" for each in group.messages[:_MOST_ALIKE]]
            if more := len(group.messages[_MOST_ALIKE:]):
                lines[-1] += f" (and {more} more like it)"
        return "\n".join(lines)

    yield "### Caveats"
    yield items([group for group in groups if not group.routine])
    if routine := [group for group in groups if group.routine]:
        yield folded(counted(len(routine), "routine caveat"), items(routine))


def _judges(task: TaskView) -> Iterator[str]:
    rows = [
        [
            escaped(row.judge.label) + ("" if row.judge.critical else " (not critical)"),
            *(_MARKS.get(cell.mark, "") + cell.words for cell in (row.baseline, *row.cells)),
        ]
        for row in task.grid
    ]
    yield _named(task) + table(["Judge", "Untouched", *map(escaped, task.agents)], rows)
    for ending in task.early_endings:
        counts = "is not scored" if ending.first.outcome == "unscored" else "counts as a failure"
        sentence = f"**{escaped(ending.who)}** {ending.how}, which {counts}."
        yield f"{sentence}\n\n{fenced(ending.first.message, 800)}".rstrip()
    for failure in task.failures:
        yield _failure(task, failure)


def _failure(task: TaskView, failure: JudgeFailure) -> str:
    judge, trials = failure.judge, task.trials
    verdict = VERDICT_LABELS[judge.verdict]
    place = code(judge_place(task.record, judge.id))
    lines = [judge.message]
    for evidence in judge.evidence[:_MOST_EVIDENCE]:
        lines += ["", f"- {evidence.message}  {evidence_place(evidence)}".rstrip()]
        if evidence.detail and not (evidence.kind == "test" and evidence.line):
            lines.append(abridged(evidence.detail.strip("\n"), 600))
    if more := len(judge.evidence[_MOST_EVIDENCE:]):
        lines += ["", f"and {counted(more, 'more finding')}"]
    if judge.remedy:
        lines += ["", f"To fix: {judge.remedy}"]
    heading = (
        f"Judge {code(judge.id)} {verdict} for {escaped(who(failure.trials, trials))} ({place})"
    )
    found = fenced("\n".join(lines), 3000)
    return f"{heading}:\n\n{found}" if found else f"{heading}."


def _diffs(stored: StoredRun, task: TaskView) -> Iterator[str]:
    trials = task.trials
    for trial in one_of_each_outcome(trials):
        if patch := stored.patch(trial):
            patch = without_binary_content(patch)
            place = f" on {escaped(trial.task)}" if len(task.run.tasks) > 1 else ""
            name = f"**{escaped(who([trial], trials))}**{place}: {marked_result(trial)}"
            if notes := " ".join([unjudged_edits(trial), *suspicions(trial)]).strip():
                name += f". {escaped(notes)}"
            files = counted(len(trial.changed_files), "changed file")
            yield f"{name}\n\n{folded(files, fenced(patch, 6000, 'diff'))}"


def _scores(task: TaskView) -> str:
    rows = [
        [
            escaped(row.agent),
            row.result,
            row.score.middle if row.score else wording.score(None),
            *(escaped(figure.middle) if figure else "" for figure in (row.time, row.cost)),
        ]
        for row in task.rows
    ]
    titles = ["Variant", "Result", f"Mean {task.run.settings.score_mode} score", "Median time"]
    return _named(task) + table([*titles, "Median cost, where known"], rows)


def _named(task: TaskView) -> str:
    return f"#### {escaped(task.record.task)}\n\n" if len(task.run.tasks) > 1 else ""
