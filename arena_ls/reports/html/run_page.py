"""A run as one HTML page: verdict and caveats, failed judges, diffs, traces, and then scores."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.reports.html.pages import render
from arena_ls.reports.view import overview
from arena_ls.reports.view.digest import JudgeFailure, group_failures, merge_caveats, who
from arena_ls.reports.view.split_diff import FileDiff, split_diff
from arena_ls.reports.view.timeline import Timeline, timeline
from arena_ls.results.records.run import SUCCESSES, Run, TaskRecord, Trial
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.wording import trial_result

_MOST_TRIALS_IN_FULL = 120
_ROOM = 3_000_000
"""Characters for each of evidence, diffs and traces, so that the page can still be mailed."""
_MOST_ROOM_EACH = 300_000
_SHORTEST_AXIS_MS = 1000


@dataclass(frozen=True)
class Work:
    """One patch, and the trials of one variant that made it."""

    trials: list[Trial]
    files: list[FileDiff]


@dataclass(frozen=True)
class TaskView:
    record: TaskRecord
    prompt: str
    trials: list[Trial]
    shown: list[Trial]
    """The trials whose diff, trace and score the page opens."""
    grid: list[overview.GridRow]
    failures: list[JudgeFailure]
    works: list[Work]
    traces: list[tuple[Trial, Timeline]]
    span_ms: int


def run_page(
    stored: StoredRun, *, nonce: str | None = None, editor_theme: bool = False, served: bool = False
) -> str:
    run = stored.load()
    shown = _shown(run.trials)
    room = min(_MOST_ROOM_EACH, _ROOM // max(1, len(shown)))
    tasks = [_task_view(stored, run, task, shown, room) for task in run.tasks]
    anchors = {id(trial): number for number, trial in enumerate(shown, 1)}
    facts = {
        "run": run,
        "title": overview.title_of(run),
        "verdict": overview.verdict_of(run),
        "started": overview.started_at(run),
        "caveats": merge_caveats(run.caveats, len(run.tasks)),
        "tasks": tasks,
        "first_to_read": max(tasks, key=lambda task: bool(task.failures), default=None),
        "retried": _retried(run),
        "is_suite": len(tasks) > 1,
        "is_sample": len(shown) < len(run.trials),
        "evidence_room": _ROOM // max(1, sum(len(task.failures) for task in tasks)),
        "anchor": lambda trial: anchors.get(id(trial)),
        "folder_of": lambda trial: stored.trial_folder(trial).relative_to(stored.folder).as_posix(),
        "overview": overview,
        "who": who,
    }
    return render("run.html", facts, nonce=nonce, editor_theme=editor_theme, served=served)


def _retried(run: Run) -> Counter[str]:
    """Each variant's successes on a retry, over the tasks that a suite counts."""
    left_out = run.statistics.left_out if run.statistics else []
    return Counter(
        trial.agent
        for trial in run.trials
        if trial.retries and trial.outcome in SUCCESSES and trial.task not in left_out
    )


def _shown(trials: list[Trial]) -> list[Trial]:
    """In a large run, each variant's first trial with each outcome."""
    if len(trials) <= _MOST_TRIALS_IN_FULL:
        return trials
    first: dict[tuple[str, str, str], Trial] = {}
    for trial in trials:
        first.setdefault((trial.task, trial.agent, trial.outcome), trial)
    return list(first.values())


def _task_view(
    stored: StoredRun, run: Run, task: TaskRecord, shown: Sequence[Trial], room: int
) -> TaskView:
    trials = overview.trials_of(run, task)
    chosen = {id(trial) for trial in shown}
    opened = [trial for trial in trials if id(trial) in chosen]
    started = [trial for trial in opened if trial.duration_ms is not None]
    traces = [(trial, timeline(stored.trace(trial), room)) for trial in started]
    ends = [trial.duration_ms or 0 for trial in started]
    ends += [tick.end_ms for _, trace in traces for tick in trace.ticks]
    return TaskView(
        task,
        overview.stored_text(stored.task_folder(task.task) / "prompt.txt"),
        trials,
        opened,
        overview.judge_grid(task, trials),
        group_failures(trials),
        _works(stored, started, room),
        traces,
        max([_SHORTEST_AXIS_MS, *ends]),
    )


def _works(stored: StoredRun, trials: Sequence[Trial], room: int) -> list[Work]:
    works: dict[object, Work] = {}
    for trial in trials:
        patch = stored.patch(trial)
        digest = hashlib.sha256(patch.encode()).digest()
        likeness = (trial.agent, trial_result(trial), digest, *trial.changed_files)
        if likeness not in works:
            works[likeness] = Work([], split_diff(patch, room))
        works[likeness].trials.append(trial)
    return list(works.values())
