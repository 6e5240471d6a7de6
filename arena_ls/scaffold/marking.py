"""A person says that a trial's answer is right or wrong, and the pack learns from it."""

import os
from pathlib import Path
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.results.caveats.audit import disagrees
from arena_ls.results.records.audit import Mark
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.results.store.marks import MARKS_FILE, save_marks
from arena_ls.results.store.runs import RUN_FILE, StoredRun, runs_folder
from arena_ls.runner.stored.patch import intact_patch
from arena_ls.runner.trial.artifacts import REDACTED_PATCH
from arena_ls.scaffold.additions import SolutionKind, add_solution, without_solution

_KINDS: dict[Mark, SolutionKind] = {"right": "alternative", "wrong": "wrong"}


class Marked(NamedTuple):
    pack: Path
    solution: Path
    agrees: bool | None
    """With the judges' stored verdict. None if they gave none."""
    message: str


def mark_trial(
    stored: StoredRun, run: Run, trial: Trial, mark: Mark, pack_path: Path | None = None
) -> Marked:
    """Trials with the very same patch get the mark too. No verdict or score changes."""
    patch = _patch_of(stored, trial)
    if damage := [each for each in run.damaged if each.startswith(MARKS_FILE)]:
        raise ArenaError(f"The run's marks cannot be read ({damage[0]}). Mend or delete that file.")
    pack_file = _pack_now(stored, run, trial, pack_path)
    opposite = _KINDS["wrong" if mark == "right" else "right"]
    with without_solution(pack_file, patch, opposite):
        solution = add_solution(pack_file.path, patch, _KINDS[mark], trial.agent)
    same = [t for t in run.trials if t.task == trial.task and _is_same(stored, t, trial)]
    save_marks(stored.folder, same, mark)
    # Readers keep an ended run for as long as its record's time stays the same.
    if (stored.folder / RUN_FILE).exists():
        os.utime(stored.folder / RUN_FILE)
    marked = trial.model_copy(update={"mark": mark})
    agrees = not disagrees(marked) if trial.outcome in SCORED else None
    judges = {
        True: "The judges said the same.",
        False: f"The judges {'failed' if mark == 'right' else 'passed'} it; that verdict stays.",
        None: "The judges gave it no verdict.",
    }[agrees]
    message = (
        f"Marked {trial.agent}'s answer as {mark}. {judges} "
        f"Its patch is in {pack_file.path.name} as the {_KINDS[mark]} solution {solution.name}."
    )
    return Marked(pack_file.path, solution, agrees, message)


def _patch_of(stored: StoredRun, trial: Trial) -> bytes:
    if not trial.changed_files:
        raise ArenaError(f"{trial.agent} left no patch in that trial, so there is nothing to mark.")
    if (stored.trial_folder(trial) / REDACTED_PATCH).exists():
        raise ArenaError("A secret was removed from the stored patch, so it is no solution.")
    return intact_patch(stored, trial).read_bytes()


def _is_same(stored: StoredRun, other: Trial, trial: Trial) -> bool:
    return other.changed_files == trial.changed_files and stored.patch(other) == stored.patch(trial)


def _pack_now(stored: StoredRun, run: Run, trial: Trial, given: Path | None) -> PackFile:
    [task] = (each for each in run.tasks if each.task == trial.task)
    path = Path(run.repository, task.pack_path)
    holder = stored.folder.parent.parent.parent
    if runs_folder(holder) == stored.folder.parent and path.is_relative_to(run.repository):
        # A repository that was moved or copied with its runs has the pack in its new place.
        moved = holder / path.relative_to(run.repository)
        path = moved if moved.is_file() else path
    path = given or path
    if not given and not path.is_file():
        raise ArenaError(f"The pack of {task.task} is no longer at {path}. Put it back there.")
    pack_file = load_pack(path)
    if pack_file.pack.id != task.task:
        raise ArenaError(
            f"{path} is the pack {pack_file.pack.id}, and the trial is of {task.task}."
        )
    return pack_file
