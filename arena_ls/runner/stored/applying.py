"""Bringing a trial's patch into the user's working tree: what was judged, whole or not at all."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from arena_ls.errors import ArenaError
from arena_ls.pack.identity import digest
from arena_ls.repository.location import top_level
from arena_ls.repository.objects import ObjectStore
from arena_ls.repository.patches.merging import Conflict, FileMerge, merge
from arena_ls.repository.patches.user_files import read_version, write_versions
from arena_ls.repository.patches.versions import FileEdit, with_line_ending
from arena_ls.results.records.run import Run, TaskRecord, Trial
from arena_ls.results.store.atomic import write_atomically
from arena_ls.results.store.runs import StoredRun, opened_files_folder, runs_folder
from arena_ls.runner.stored.edits import StoredEdits
from arena_ls.system.scratch import scratch_folder

Include = Literal["judged", "new-tests", "all"]
"""Each choice includes the one before it."""
Status = Literal["applied", "merged", "already-applied", "nothing-to-apply", "conflict"]


@dataclass(frozen=True)
class Application:
    """What applying a trial's patch does to the working tree as it is now."""

    trial: Trial
    tree: Path
    status: Status
    steps: list[FileMerge]
    conflicts: dict[str, Conflict]
    unjudged: list[str]
    """Files with edits that no judge saw, and that are left out."""
    new_tests: list[str]
    """Those of them that are new tests."""
    unjudged_included: list[str]

    @property
    def digest(self) -> str:
        """Changes with anything that a preview shows."""
        steps = [
            [step.path, *(side and side.blob for side in (step.current, step.result))]
            for step in self.steps
        ]
        return digest([steps, self.conflicts])


def plan_application(
    stored: StoredRun, run: Run, trial: Trial, include: Include, tree: Path | None = None
) -> Application:
    """Changes nothing."""
    [task] = (each for each in run.tasks if each.task == trial.task)
    if task.own_repository:
        raise ArenaError(
            f"{task.task} ran on the pack's own repository, which is not yours. "
            "Changing it would change the task."
        )
    tree = tree or _tree_of(stored, run, task)
    snapshot = stored.task_folder(trial.task) / "objects"
    with scratch_folder() as scratch:
        store = ObjectStore(scratch / "store", [snapshot] if snapshot.is_dir() else [])
        edits = StoredEdits(stored, trial, store, tree, task.base_commit)
        extra = {"judged": [], "new-tests": edits.new_tests, "all": edits.paths}[include]
        wanted = sorted({*edits.judged, *extra})
        edits.refuse_altered(wanted)
        known = [path for path in wanted if path in edits.whole]
        chosen = {path: _edit(edits, tree, path, whole=path in extra) for path in known}
        steps, conflicts = merge(store, tree, chosen)
    steps = [replace(s, merged=True) if s.path in edits.without_base else s for s in steps]
    for path in wanted:
        if path not in chosen:
            conflicts[path] = "no-base" if read_version(tree, path) else "gone"
    unjudged = {*edits.paths} - {*edits.judged} | edits.partly_judged
    left_out = sorted(p for p in unjudged - {*extra} if not _has(tree, p, edits.whole.get(p)))
    return Application(
        trial,
        tree,
        _status(wanted, steps, conflicts),
        [] if conflicts else steps,
        conflicts,
        unjudged=left_out,
        new_tests=[path for path in left_out if path in edits.new_tests],
        unjudged_included=[step.path for step in steps if step.path in unjudged & {*extra}],
    )


def write_preview(application: Application) -> Path:
    """A folder in our cache with the changed files as they would be. A link is shown as text."""
    folder = opened_files_folder() / "previews" / application.digest[:16]
    for step in application.steps:
        if step.result:
            write_atomically(folder / step.path, step.result.content)
    return folder


def carry_out(application: Application) -> None:
    if not application.steps:
        return
    try:
        write_versions(application.tree, {step.path: step.result for step in application.steps})
    except OSError as error:
        place = Path(error.filename2 or error.filename or application.tree)
        name = next((step.path for step in application.steps if _leads_to(step, place)), "a file")
        raise ArenaError(
            f"Nothing was changed, as {name} cannot be written: {error.strerror}."
        ) from None


def _leads_to(step: FileMerge, place: Path) -> bool:
    return place.as_posix().endswith(f"/{step.path}")


def _tree_of(stored: StoredRun, run: Run, task: TaskRecord) -> Path:
    # A run is stored with its first pack, but each pack is about the repository that it is in.
    own, first = (top_level(Path(each.pack_path).parent) for each in (task, run.tasks[0]))
    if own and own != first and first == Path(run.repository):
        return own
    # The recorded path is out of date if the repository was moved or copied with its runs.
    holder = stored.folder.parent.parent.parent
    tree = holder if runs_folder(holder) == stored.folder.parent else Path(run.repository)
    if not tree.is_dir():
        raise ArenaError(f"The run's repository is no longer at {tree}.")
    return tree


def _edit(edits: StoredEdits, tree: Path, path: str, *, whole: bool) -> FileEdit:
    judged, agents = edits.as_judged(path), edits.whole[path]
    if path not in edits.partly_judged or _has(tree, path, agents):
        return agents
    if whole:
        # The judged part of the file may have been applied before.
        return (
            FileEdit(judged.after, agents.after) if judged and _has(tree, path, judged) else agents
        )
    if judged is None:
        raise ArenaError(
            f"Nothing was changed. Only a part of the edit to {path} was judged, and it cannot "
            "be parted from the rest. Apply the patch together with its unjudged edits."
        )
    return judged


def _has(tree: Path, path: str, edit: FileEdit | None) -> bool:
    """Whether the file is as the edit leaves it, line endings aside."""
    if edit is None:
        return False
    current, result = (
        side and (side.mode, with_line_ending(side.content, b"\n"))
        for side in (read_version(tree, path), edit.after)
    )
    return current == result


def _status(wanted: list[str], steps: list[FileMerge], conflicts: dict[str, Conflict]) -> Status:
    if conflicts:
        return "conflict"
    if not steps:
        return "already-applied" if wanted else "nothing-to-apply"
    return "merged" if any(step.merged for step in steps) else "applied"
