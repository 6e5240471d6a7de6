"""A run as Markdown that fits in a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence

from arena_ls.reports.view.judges import VERDICT_LABELS, JudgeFailure, evidence_place, judge_place
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.trials import one_of_each_outcome, unjudged_edits, who
from arena_ls.repository.patches.diffs import without_binary_content
from arena_ls.results import wording
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.store.runs import StoredRun
from arena_ls.text.legible import abridged, legible, one_line
from arena_ls.text.phrases import counted

_ROOM = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_MOST_EVIDENCE = 3
_MARKS = {"passed": "✅ ", "failed": "❌ ", "mixed": "⚠️ ", "error": "❔ "}
_WORD = re.compile(r"(?<!\S)`([^`]+)`(?=[.,;:)]*(?:\s|$))|\S+")
# GitHub finds mentions, references, addresses and emoji even behind a backslash, but not in code.
_LIVE = re.compile(r"@|#\d|\bgh-\d|://|www\.|:[\w+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>&~$#]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])")


def markdown(stored: StoredRun) -> str:
    run = stored.load()
    view = RunView(run)
    opening = [
        f"## {_text(view.title)}",
        f"**{_text(view.conclusion.headline)}.** {_text(view.conclusion.sentence)}",
        *([_suite(view)] if view.is_suite else map(_results, view.tasks)),
        *_caveats(view.caveats),
    ]
    footer = f"<sub>Run {_text(run.run_id)} · arena-ls {_text(run.arena_version)}</sub>"
    judges = [block for task in view.tasks for block in _judges(task)]
    diffs = [block for task in view.tasks for block in _diffs(stored, task)]
    scores = [_scores(task) for task in view.tasks]
    # The verdict and the caveats are never cut. Diffs are the first to go.
    room = _ROOM - sum(map(len, opening))
    shown_scores = _fitting(scores, room // 3)
    room -= sum(map(len, shown_scores))
    shown_judges = _fitting(judges, room)
    shown_diffs = _fitting(diffs, room - sum(map(len, shown_judges)))
    blocks = [
        *opening,
        *_section("Judges", shown_judges, judges),
        *_section("Diffs", shown_diffs, diffs),
        *_section("Scores", shown_scores, scores),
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


def _section(title: str, shown: list[str], blocks: Sequence[str]) -> list[str]:
    cut = "_Cut to fit a comment. `arena export --format html` has the rest._"
    return [f"### {title}", *shown, cut if len(shown) < len(blocks) else ""] if blocks else []


def _results(task: TaskView) -> str:
    rows = [[_text(row.agent), row.result, row.interval] for row in task.rows]
    return _table(["Variant", "Result", "95% interval of the success rate"], rows)


def _suite(view: RunView) -> str:
    rows = [[_text(row.agent), row.solved, row.rate] for row in view.suite_rows]
    return _table(["Variant", "Tasks solved at least once", "Mean success rate"], rows)


def _caveats(caveats: Sequence[Caveat]) -> Iterator[str]:
    def items(caveats: Sequence[Caveat]) -> str:
        return "\n".join(f"- {_code(c.code)} {_text(c.message, 2000)}" for c in caveats)

    yield "### Caveats"
    yield items([caveat for caveat in caveats if not caveat.routine or caveat.code == "run-local"])
    if routine := [caveat for caveat in caveats if caveat.routine and caveat.code != "run-local"]:
        yield _folded(counted(len(routine), "routine caveat"), items(routine))


def _judges(task: TaskView) -> Iterator[str]:
    rows = [
        [
            _text(row.judge.label) + ("" if row.judge.critical else " (not critical)"),
            *(_MARKS.get(cell.mark, "") + cell.words for cell in (row.baseline, *row.cells)),
        ]
        for row in task.grid
    ]
    yield _named(task) + _table(["Judge", "Untouched", *map(_text, task.record.ranking)], rows)
    for ending in task.early_endings:
        counts = "is not scored" if ending.first.outcome == "unscored" else "counts as a failure"
        sentence = f"**{_text(ending.who)}** {ending.how}, which {counts}."
        yield f"{sentence}\n\n{_fenced(ending.first.message, 800)}".rstrip()
    for failure in task.failures:
        yield _failure(task, failure)


def _failure(task: TaskView, failure: JudgeFailure) -> str:
    judge, trials = failure.judge, task.trials
    verdict = VERDICT_LABELS[judge.verdict]
    place = _code(judge_place(task.record, judge.id))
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
        f"Judge {_code(judge.id)} {verdict} for {_text(who(failure.trials, trials))} ({place}):"
    )
    return "\n\n".join([heading, _fenced("\n".join(lines), 3000)])


def _diffs(stored: StoredRun, task: TaskView) -> Iterator[str]:
    trials = task.trials
    for trial in one_of_each_outcome(trials):
        if patch := stored.patch(trial):
            patch = without_binary_content(patch)
            place = f" on {_text(trial.task)}" if len(task.run.tasks) > 1 else ""
            name = f"**{_text(who([trial], trials))}**{place}: {wording.trial_result(trial)}"
            if unjudged := unjudged_edits(trial):
                name += f". {_text(unjudged)}"
            files = counted(len(trial.changed_files), "changed file")
            yield f"{name}\n\n{_folded(files, _fenced(patch, 6000, 'diff'))}"


def _scores(task: TaskView) -> str:
    rows = [
        [
            _text(row.agent),
            row.result,
            row.score.middle if row.score else wording.score(None),
            *(_text(figure.middle) if figure else "" for figure in (row.time, row.cost)),
        ]
        for row in task.rows
    ]
    titles = ["Variant", "Result", f"Mean {task.run.settings.score_mode} score", "Median time"]
    return _named(task) + _table([*titles, "Median cost, where known"], rows)


def _named(task: TaskView) -> str:
    return f"#### {_text(task.record.task)}\n\n" if len(task.run.tasks) > 1 else ""


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (titles, ["---"] * len(titles), *rows)
    )


def _folded(summary: str, body: str) -> str:
    """The summary is HTML, so it must not hold text from a pack or an agent."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _text(text: str, most: int = 1000) -> str:
    """Escaped so that it is never markup, provided that it does not start a line."""

    def inert(word: re.Match[str]) -> str:
        if word[1] or _LIVE.search(word[0]):
            return _code(word[1] or word[0])
        return _MARKUP.sub(r"\\\g<0>", word[0])

    return _WORD.sub(inert, one_line(text, most))


def _code(text: str) -> str:
    ticks, line = _ticks_around(text, 1), one_line(text)
    padding = " " if "`" in line or not line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def _fenced(text: str, most: int, language: str = "text") -> str:
    shown = legible(abridged(text, most)).strip("\n")
    ticks = _ticks_around(shown, 3)
    return f"{ticks}{language}\n{shown}\n{ticks}" if shown else ""


def _ticks_around(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", legible(text)))])
