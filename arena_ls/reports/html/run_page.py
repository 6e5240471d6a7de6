"""A run as one HTML page: the overview and caveats, failed judges, diffs, traces and scores."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.reports.html.pages import render
from arena_ls.reports.html.scatter import labels
from arena_ls.reports.view import judges
from arena_ls.reports.view.caveats import titles
from arena_ls.reports.view.overview.grid import trials_cell
from arena_ls.reports.view.redaction import REDACTION_NOTE, RedactedRun
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.split_diff import FileDiff, split_diff
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.timeline import Timeline, timeline
from arena_ls.reports.view.trials import (
    component_row,
    marked_result,
    missing_patch,
    one_of_each_outcome,
    suspicions,
    who,
)
from arena_ls.results.caveats.audit import disagrees
from arena_ls.results.records.run import Trial
from arena_ls.results.store.runs import StoredRun, stored_text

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
class TaskSection:
    """A task's view, and as much of its stored work as the page has room for."""

    view: TaskView
    prompt: str
    shown: list[Trial]
    """The trials whose trace and score the page opens. Every trial has its diff."""
    works: list[Work]
    traces: list[tuple[Trial, Timeline]]
    span_ms: int


def run_page(
    stored: StoredRun, *, nonce: str | None = None, editor_theme: bool = False, served: bool = False
) -> str:
    run = stored.load()
    view = RunView(run)
    is_large = len(run.trials) > _MOST_TRIALS_IN_FULL
    shown = one_of_each_outcome(run.trials) if is_large else run.trials
    tasks = [_section(stored, task, shown) for task in view.tasks]
    anchors = {id(trial): number for number, trial in enumerate(run.trials, 1)}
    facts = {
        "run": run,
        "view": view,
        "title": view.title,
        "tasks": tasks,
        "is_redacted": isinstance(stored, RedactedRun),
        "redaction_note": REDACTION_NOTE,
        "labels": labels,
        "titles": titles,
        "trials_cell": trials_cell,
        "is_sample": len(shown) < len(run.trials),
        "evidence_room": _ROOM // max(1, sum(len(task.view.failures) for task in tasks)),
        "anchor": lambda trial: anchors[id(trial)],
        "folder_of": lambda trial: stored.trial_folder(trial).relative_to(stored.folder).as_posix(),
        "judges": judges,
        "component_row": component_row,
        "missing_patch": missing_patch,
        "marked_result": marked_result,
        "suspicions": suspicions,
        "disagrees": disagrees,
        "who": who,
    }
    return render("run.html", facts, nonce=nonce, editor_theme=editor_theme, served=served)


def _room_for_each(count: int) -> int:
    return min(_MOST_ROOM_EACH, _ROOM // max(1, count))


def _section(stored: StoredRun, task: TaskView, shown: Sequence[Trial]) -> TaskSection:
    room = _room_for_each(len(shown))
    chosen = {id(trial) for trial in shown}
    opened = [trial for trial in task.trials if id(trial) in chosen]
    started = [trial for trial in opened if trial.duration_ms is not None]
    traces = [(trial, timeline(stored.trace(trial), room)) for trial in started]
    ends = [trial.duration_ms or 0 for trial in started]
    ends += [tick.end_ms for _, trace in traces for tick in trace.ticks]
    return TaskSection(
        task,
        stored_text(stored.task_folder(task.record.task) / "prompt.txt"),
        opened,
        _works(stored, task),
        traces,
        max([_SHORTEST_AXIS_MS, *ends]),
    )


def _works(stored: StoredRun, task: TaskView) -> list[Work]:
    room = _room_for_each(len(task.run.trials))
    works: dict[object, Work] = {}
    for trial in task.trials:
        patch = stored.patch(trial)
        digest = hashlib.sha256(patch.encode()).digest()
        failures = tuple(number for number, _ in task.failures_of(trial))
        likeness = (trial.agent, marked_result(trial), failures, digest, *trial.changed_files)
        if likeness not in works:
            works[likeness] = Work([], split_diff(patch, room))
        works[likeness].trials.append(trial)
    return list(works.values())
