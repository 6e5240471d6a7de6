"""Which tasks of two runs had the same judges, so that their results can be compared."""

from typing import Literal

from arena_ls.errors import ArenaError
from arena_ls.pack.identity import judging_fingerprint
from arena_ls.repository.task import Task
from arena_ls.results.records.images import image_change
from arena_ls.results.records.run import TaskRecord
from arena_ls.results.scoring.outcomes import passes_untouched
from arena_ls.results.store.runs import StoredRun

Exclusion = Literal[
    "only-before", "only-after", "other-judges", "other-code", "passes-untouched", "not-scored"
]
TaskEdit = Literal["prompt", "snapshot"]


def task_edits(
    before: StoredRun, old: TaskRecord, after: StoredRun, new: TaskRecord
) -> list[TaskEdit] | Exclusion:
    """What differs in a task that can be compared, or why it cannot."""
    if passes_untouched(old.baseline) or passes_untouched(new.baseline):
        return "passes-untouched"
    # An image holds the tools that judge.
    if image_change(old.task, old.image, new.image) and _verdicts(old) != _verdicts(new):
        return "other-judges"
    if old.identity == new.identity:
        return []
    try:
        was, now = Task.read(before.task_folder(old.task)), Task.read(after.task_folder(new.task))
    except ArenaError:
        return "other-judges"
    if _judges(was) != _judges(now):
        return "other-judges"
    # A snapshot holds the visible tests, which are judges too.
    is_moved = old.snapshot_hash != new.snapshot_hash
    if is_moved and _verdicts(old) != _verdicts(new):
        return "other-code"
    edits: dict[TaskEdit, bool] = {
        "prompt": was.pack.prompt != now.pack.prompt,
        "snapshot": is_moved,
    }
    return [edit for edit, is_made in edits.items() if is_made]


def _judges(task: Task) -> object:
    return judging_fingerprint(task.pack), task.manifest.hidden


def _verdicts(task: TaskRecord) -> object:
    return [(judge.id, judge.verdict, judge.tests) for judge in task.baseline]
