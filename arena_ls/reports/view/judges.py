"""What the judges found, with whatever happened several times said once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena_ls.results.records.evidence import Evidence, JudgeResult, Verdict
from arena_ls.results.records.run import TaskRecord, Trial

VERDICT_LABELS: dict[Verdict, str] = {
    "passed": "passed",
    "failed": "failed",
    "error": "could not run",
    "skipped": "skipped",
}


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


@dataclass(frozen=True)
class JudgeFailure:
    """One judge failing in one way, and the trials in which it did."""

    judge: JudgeResult
    trials: list[Trial]


def group_failures(trials: Sequence[Trial]) -> list[JudgeFailure]:
    """The failed and broken judges of one task's trials: critical ones first, in pack order."""
    groups: dict[object, JudgeFailure] = {}
    places: dict[str, int] = {}
    for trial in trials:
        for place, judge in enumerate(trial.judges):
            if judge.verdict in ("failed", "error"):
                places[judge.id] = place
                groups.setdefault(_likeness(judge), JudgeFailure(judge, [])).trials.append(trial)
    return sorted(groups.values(), key=lambda f: (not f.judge.critical, places[f.judge.id]))


def judge_grid(task: TaskRecord, trials: Sequence[Trial], agents: Sequence[str]) -> list[GridRow]:
    """Judges by variants, in the order of the pack."""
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
            [_cell(results.get((judge.id, agent), [])) for agent in agents],
        )
        for judge in judges.values()
    ]


def importance(judge: JudgeResult) -> str:
    return "critical" if judge.critical else "not critical"


def last_name(path: str) -> str:
    """Reports get forwarded, so they leave out the folders of this machine."""
    return PurePosixPath(path.replace("\\", "/")).name or path


def judge_place(task: TaskRecord, judge_id: str) -> str:
    line = task.judge_lines.get(judge_id)
    return last_name(task.pack_path) + (f":{line}" if line else "")


def evidence_place(evidence: Evidence) -> str:
    """Empty if there is no place, or the message already names it."""
    if not evidence.path or (not evidence.line and evidence.path in evidence.message):
        return ""
    parts = (evidence.path, evidence.line, evidence.line and evidence.column)
    return ":".join(str(part) for part in parts if part)


def _cell(results: Sequence[JudgeResult]) -> Cell:
    counts = Counter(result.verdict for result in results)
    if not counts:
        return Cell("none", "not judged")
    if len(results) == 1:
        return Cell(results[0].verdict, VERDICT_LABELS[results[0].verdict])
    parts = [f"{counts[each]} {label}" for each, label in VERDICT_LABELS.items() if counts[each]]
    return Cell(results[0].verdict if len(counts) == 1 else "mixed", ", ".join(parts))


def _likeness(judge: JudgeResult) -> object:
    """Timings, addresses and temporary names differ between two runs of the same failure."""
    texts = [judge.message]
    for evidence in judge.evidence:
        texts += [evidence.message, evidence.path or ""]
        # A test's detail is its traceback, whose lines move with every patch.
        texts.append("" if evidence.kind == "test" else evidence.detail)
    noise = r"<temp>\S*|0x[0-9a-f]+|\b\d+(\.\d+)? ?m?s\b"
    return judge.id, judge.verdict, re.sub(noise, "", "\0".join(texts))
