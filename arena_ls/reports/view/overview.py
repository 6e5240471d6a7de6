"""What the page and the exports all say about a run at a glance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from arena_ls.results.caveats.catalogue import by_weight
from arena_ls.results.records.conclusions import StatisticalFinding
from arena_ls.results.records.evidence import Caveat, Evidence, JudgeResult
from arena_ls.results.records.run import Run, TaskRecord, Trial
from arena_ls.text.phrases import counted

_HEADLINES: dict[StatisticalFinding, str] = {
    "winner": "{} wins",
    "inconclusive": "No winner: the evidence is inconclusive",
    "no-rival": "No winner: only one variant was scored",
    "no-evidence": "No result: nothing was scored",
    "passes-untouched": "No winner: the judges pass with no work done",
    "unknown-design": "No winner: this version does not know the run's design",
}
_VERDICT_WORDS = {"passed": "passed", "failed": "failed", "error": "could not run"}


@dataclass(frozen=True)
class Conclusion:
    finding: StatisticalFinding
    headline: str
    sentence: str


@dataclass(frozen=True)
class Cell:
    """One judge's verdicts over one variant's trials."""

    mark: str
    words: str


@dataclass(frozen=True)
class GridRow:
    judge: JudgeResult
    baseline: Cell
    cells: list[Cell]


def title_of(run: Run) -> str:
    if len(run.tasks) == 1:
        return run.tasks[0].title or run.tasks[0].task
    return f"{counted(len(run.variants), 'variant')} on {counted(len(run.tasks), 'task')}"


def verdict_of(run: Run) -> Conclusion:
    """The suite's, or the one task's."""
    if run.statistics:
        finding, winner = run.statistics.finding, run.statistics.winner
        return Conclusion(finding, _HEADLINES[finding].format(winner), run.statistics.sentence)
    if run.tasks and (statistics := run.tasks[0].statistics):
        headline = _HEADLINES[statistics.finding].format(run.tasks[0].winner)
        return Conclusion(statistics.finding, headline, statistics.sentence)
    return Conclusion("no-evidence", _HEADLINES["no-evidence"], "The run has no task.")


def started_at(run: Run) -> datetime:
    """In UTC, since the reader may be anywhere."""
    return run.created_at.astimezone(UTC)


def caveats_about(run: Run, task: str, agent: str) -> list[Caveat]:
    return [c for c in run.caveats if c.task in (None, task) and c.agent in (None, agent)]


def caveats_on(run: Run, trial: Trial) -> list[Caveat]:
    """Its own and the run's, less what only its variant's other trials did."""
    about = caveats_about(run, trial.task, trial.agent)
    shared = (caveat for caveat in about if caveat.agent is None or caveat.code == "flaky")
    return by_weight([*shared, *trial.caveats])


def trials_of(run: Run, task: TaskRecord) -> list[Trial]:
    """In the order of the ranking."""
    trials = [trial for trial in run.trials if trial.task == task.task]
    return sorted(trials, key=lambda trial: (task.ranking.index(trial.agent), trial.repeat))


def judge_grid(task: TaskRecord, trials: Sequence[Trial]) -> list[GridRow]:
    """Judges by variants, in the order of the pack and of the ranking."""
    judges = {judge.id: judge for judge in task.baseline}
    judges |= {judge.id: judge for trial in trials for judge in trial.judges}
    results: dict[tuple[str, str], list[JudgeResult]] = {}
    for trial in trials:
        for judge in trial.judges:
            results.setdefault((judge.id, trial.agent), []).append(judge)
    return [
        GridRow(
            judge,
            _cell([result for result in task.baseline if result.id == judge.id]),
            [_cell(results.get((judge.id, agent), [])) for agent in task.ranking],
        )
        for judge in judges.values()
    ]


def unfinished(trials: Sequence[Trial]) -> list[list[Trial]]:
    """The trials whose agent did not finish, those that ended alike together."""
    groups: dict[tuple[str, str, str], list[Trial]] = {}
    for trial in trials:
        if trial.ending not in ("finished", "cancelled"):
            groups.setdefault((trial.agent, trial.ending, trial.message), []).append(trial)
    return list(groups.values())


def stored_text(file: Path) -> str:
    """Empty where `arena clean` or an accident has taken the file."""
    try:
        return file.read_bytes().decode(errors="replace")
    except OSError:
        return ""


def last_name(path: str) -> str:
    """A report is made to be forwarded, so it keeps quiet about the folders of its machine."""
    return PurePosixPath(path.replace("\\", "/")).name or path


def judge_place(task: TaskRecord, judge_id: str) -> str:
    line = task.judge_lines.get(judge_id)
    return last_name(task.pack_path) + (f":{line}" if line else "")


def evidence_place(evidence: Evidence) -> str:
    """Empty where the message has said it all."""
    if not evidence.path or (not evidence.line and evidence.path in evidence.message):
        return ""
    parts = (evidence.path, evidence.line, evidence.line and evidence.column)
    return ":".join(str(part) for part in parts if part)


def _cell(results: Sequence[JudgeResult]) -> Cell:
    counts: Counter[str] = Counter(result.verdict for result in results)
    if not counts:
        return Cell("none", "not judged")
    if len(results) == 1:
        return Cell(results[0].verdict, _VERDICT_WORDS.get(results[0].verdict, "skipped"))
    parts = [
        f"{counts[verdict]} {_VERDICT_WORDS.get(verdict, verdict)}"
        for verdict in ("passed", "failed", "error", "skipped")
        if counts[verdict]
    ]
    return Cell(results[0].verdict if len(counts) == 1 else "mixed", ", ".join(parts))
