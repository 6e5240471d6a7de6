"""A run as Markdown that fits in a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence

from arena_ls.reports.view import overview
from arena_ls.reports.view.digest import (
    JudgeFailure,
    group_failures,
    merge_caveats,
    unjudged_edits,
    who,
)
from arena_ls.repository.patches.diffs import without_binary_content
from arena_ls.results import wording
from arena_ls.results.records.conclusions import SuiteStatistics
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import Run, TaskRecord, Trial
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
    verdict = overview.verdict_of(run)
    opening = [
        f"## {_text(overview.title_of(run))}",
        f"**{_text(verdict.headline)}.** {_text(verdict.sentence)}",
        *([_suite(run.statistics)] if run.statistics else map(_standings, run.tasks)),
        *_caveats(run, verdict.sentence),
    ]
    footer = f"<sub>Run {_text(run.run_id)} · arena-ls {_text(run.arena_version)}</sub>"
    judges = [block for task in run.tasks for block in _judges(run, task)]
    diffs = [block for task in run.tasks for block in _diffs(stored, run, task)]
    scores = [_scores(run, task) for task in run.tasks if task.statistics]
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


def _standings(task: TaskRecord) -> str:
    rows = [
        [
            _text(standing.agent),
            wording.standing_result(standing),
            wording.interval(standing.interval) if standing.interval else "",
        ]
        for standing in (task.statistics.standings if task.statistics else ())
    ]
    return _table(["Variant", "Result", "95% interval of the success rate"], rows)


def _suite(statistics: SuiteStatistics) -> str:
    rows = [
        [_text(s.agent), f"{s.solved} of {s.tasks}", wording.percent(s.success_rate)]
        for s in statistics.standings
    ]
    return _table(["Variant", "Tasks solved at least once", "Mean success rate"], rows)


def _caveats(run: Run, sentence: str) -> Iterator[str]:
    def items(caveats: Sequence[Caveat]) -> str:
        return "\n".join(f"- {_code(c.code)} {_text(c.message, 2000)}" for c in caveats)

    caveats = [
        caveat.model_copy(update={"message": "The evidence supports no winner."})
        if caveat.message == sentence
        else caveat
        for caveat in merge_caveats(run.caveats, len(run.tasks))
    ]
    yield "### Caveats"
    yield items([caveat for caveat in caveats if not caveat.routine or caveat.code == "run-local"])
    if routine := [caveat for caveat in caveats if caveat.routine and caveat.code != "run-local"]:
        yield _folded(counted(len(routine), "routine caveat"), items(routine))


def _judges(run: Run, task: TaskRecord) -> Iterator[str]:
    trials = overview.trials_of(run, task)
    rows = [
        [
            _text(row.judge.label) + ("" if row.judge.critical else " (not critical)"),
            *(_MARKS.get(cell.mark, "") + cell.words for cell in (row.baseline, *row.cells)),
        ]
        for row in overview.judge_grid(task, trials)
    ]
    yield _named(run, task) + _table(["Judge", "Untouched", *map(_text, task.ranking)], rows)
    for some in overview.unfinished(trials):
        first = some[0]
        counts = "is not scored" if first.outcome == "unscored" else "counts as a failure"
        how = wording.ENDING_LABELS[first.ending]
        ending = f"**{_text(who(some, trials))}** {how}, which {counts}."
        yield f"{ending}\n\n{_fenced(first.message, 800)}".rstrip()
    for failure in group_failures(trials):
        yield _failure(task, failure, trials)


def _failure(task: TaskRecord, failure: JudgeFailure, trials: Sequence[Trial]) -> str:
    judge = failure.judge
    verdict = "could not run" if judge.verdict == "error" else "failed"
    place = _code(overview.judge_place(task, judge.id))
    lines = [judge.message]
    for evidence in judge.evidence[:_MOST_EVIDENCE]:
        lines += ["", f"- {evidence.message}  {overview.evidence_place(evidence)}".rstrip()]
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


def _diffs(stored: StoredRun, run: Run, task: TaskRecord) -> Iterator[str]:
    trials = overview.trials_of(run, task)
    first: dict[tuple[str, str], Trial] = {}
    for trial in trials:
        first.setdefault((trial.agent, trial.outcome), trial)
    for trial in first.values():
        if patch := stored.patch(trial):
            patch = without_binary_content(patch)
            place = f" on {_text(task.task)}" if len(run.tasks) > 1 else ""
            name = f"**{_text(who([trial], trials))}**{place}: {wording.trial_result(trial)}"
            if unjudged := unjudged_edits(trial):
                name += f". {_text(unjudged)}"
            files = counted(len(trial.changed_files), "changed file")
            yield f"{name}\n\n{_folded(files, _fenced(patch, 6000, 'diff'))}"


def _scores(run: Run, task: TaskRecord) -> str:
    rows = []
    for standing in task.statistics.standings if task.statistics else ():
        score, time, cost = standing.score, standing.duration_ms, standing.cost_usd
        rows.append(
            [
                _text(standing.agent),
                wording.standing_result(standing),
                wording.score(score.mean if score else None),
                _text(wording.duration(time.median)) if time else "",
                _text(wording.dollars(cost.median, standing.cost_quality)) if cost else "",
            ]
        )
    titles = ["Variant", "Result", f"Mean {run.settings.score_mode} score", "Median time"]
    return _named(run, task) + _table([*titles, "Median cost, where known"], rows)


def _named(run: Run, task: TaskRecord) -> str:
    return f"#### {_text(task.task)}\n\n" if len(run.tasks) > 1 else ""


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (titles, ["---"] * len(titles), *rows)
    )


def _folded(summary: str, body: str) -> str:
    """The summary is HTML, so it takes only our own words."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _text(text: str, most: int = 1000) -> str:
    """Words that stay words anywhere but at the start of a line."""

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
