"""Judging a run's stored patches with the pack as it is now. No agent is called."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import Pack, PackFile
from arena_ls.repository.patches.edits import PatchError
from arena_ls.repository.task import Task
from arena_ls.results.records.images import image_change
from arena_ls.results.records.run import JUDGED_ENDINGS, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import outcome_of
from arena_ls.results.store.runs import TRIAL_FILE, StoredRun
from arena_ls.results.store.writer import finish_run, make_runs_folder, save_trial
from arena_ls.runner.comparison.baseline import Baseline, establish_baseline
from arena_ls.runner.comparison.planning import (
    GuardedTask,
    frozen_tasks,
    new_run,
    stored_new_run,
    task_record,
)
from arena_ls.runner.comparison.prompt_audit import with_prompt_audit
from arena_ls.runner.control import judge_answer
from arena_ls.runner.events import Notice, Observer, RunStarted, TrialEnded, TrialStarted
from arena_ls.runner.protection.cheating import suspicious_lines
from arena_ls.runner.request import Options
from arena_ls.runner.sealing.refused import refused_facts
from arena_ls.runner.stored.patch import (
    DamagedPatchError,
    check_applied,
    intact_patch,
    patch_digest,
)
from arena_ls.runner.stored.replay import home_of, options_for, packs_now
from arena_ls.runner.stored.tasks import borrowed_task
from arena_ls.runner.trial.artifacts import REDACTED_PATCH, Artifacts
from arena_ls.runner.trial.guards import least_isolated
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.runner.trial.testbed import Testbed


def rejudge(
    stored: StoredRun, packs: Sequence[PackFile], runs: Path, options: Options, observer: Observer
) -> StoredRun:
    earlier = stored.load()
    if earlier.state == "running":
        raise ArenaError(f"The run {earlier.run_id} is still going on.")
    options = options_for(earlier, options)
    known = {record.task: record for record in earlier.tasks}
    packs = packs or packs_now(earlier)
    for pack_file in packs:
        if pack_file.pack.id not in known:
            raise ArenaError(f"The run has no task {pack_file.pack.id}, only {', '.join(known)}.")
    make_runs_folder(runs)
    with ExitStack() as cleanup:
        kept: dict[str, Task] = {}
        for name in (pack_file.pack.id for pack_file in packs):
            # It is needed only if the repository has changed.
            with suppress(ArenaError):
                kept[name] = cleanup.enter_context(borrowed_task(stored, name))
        current = cleanup.enter_context(frozen_tasks(packs, options, observer, runs=runs))
        tasks = [
            _on_stored_snapshot(
                each, stored, known[each.task.pack.id].snapshot_hash, kept, observer
            )
            for each in current
        ]
        pool = cleanup.enter_context(closing(TestbedPool()))
        baselines = []
        for each in tasks:
            with pool.lend(each.task, each.guards, observer) as testbed:
                baselines.append(establish_baseline(testbed, observer))
        records = [task_record(*pair) for pair in zip(tasks, baselines, strict=True)]
        records = [
            with_prompt_audit(record, each.task, _pack_then(stored, known[record.task], each.task))
            for record, each in zip(records, tasks, strict=True)
        ]
        # The record must say how the agents were sandboxed, not how the judges are now.
        settings = least_isolated(each.guards for each in tasks).recorded_in(earlier.settings)
        if not earlier.settings.sandboxed:
            absent = {"sandboxed": False, "sandbox_note": earlier.settings.sandbox_note}
            settings = settings.model_copy(update=absent)
        run = new_run(home_of(earlier, options), settings, records, earlier.variants)
        changes = [image_change(now.task, known[now.task].image, now.image) for now in records]
        differences = list(filter(None, changes))
        for difference in differences:
            observer.tell(Notice(f"Differs from the lock: {difference}.", code="lock-differs"))
        origin = {"rejudge_of": earlier.run_id, "lock_differences": differences}
        run = run.model_copy(update={"design": earlier.design, **origin})
        rejudged = cleanup.enter_context(stored_new_run(runs, run, tasks))
        chosen = [trial for trial in earlier.trials if trial.task in {r.task for r in records}]
        observer.tell(RunStarted(rejudged, len(chosen)))
        for each, baseline in zip(tasks, baselines, strict=True):
            with pool.lend(each.task, each.guards, observer) as testbed:
                testbed.read_reference()
                for trial in (trial for trial in chosen if trial.task == each.task.pack.id):
                    observer.cancellation.check()
                    observer.tell(TrialStarted(trial.task, trial.agent, trial.repeat))
                    trial = _rejudge_trial(testbed, baseline, trial, stored, rejudged)
                    save_trial(rejudged, trial)
                    observer.tell(TrialEnded(trial))
        finish_run(rejudged, earlier.state)
    return rejudged


def _on_stored_snapshot(
    current: GuardedTask,
    stored: StoredRun,
    snapshot: str,
    kept: Mapping[str, Task],
    observer: Observer,
) -> GuardedTask:
    """Today's judges, hidden files and solutions, on the snapshot that the agents worked on."""
    task = current.task
    name = task.pack.id
    if task.manifest.snapshot == snapshot:
        return current
    earlier = kept.get(name) or Task.open(stored.task_folder(name))
    observer.tell(
        Notice(
            f"The repository has changed since the run, so {name} is judged on the stored "
            "snapshot. A file that a new judge needs must be among the pack's hiddenFiles."
        )
    )
    for pack in (earlier.objects / "pack").iterdir():
        if not (task.objects / "pack" / pack.name).exists():
            shutil.copyfile(pack, task.objects / "pack" / pack.name)
    pinned: dict[str, object] = {"snapshot": snapshot, "base_commit": earlier.manifest.base_commit}
    # Today's Dockerfile may be one that an agent's patch has edited since.
    if task.pack.container == earlier.pack.container:
        pinned["container"] = earlier.manifest.container
    task = replace(task, manifest=task.manifest.model_copy(update=pinned))
    task.save()
    return replace(current, task=task)


def _pack_then(stored: StoredRun, record: TaskRecord, task: Task) -> Pack:
    """The agents worked from its prompt, whatever has been added to that since."""
    try:
        return load_pack(Path(record.pack_path), stored.pack_text(record.task)).pack
    except ArenaError:
        return task.pack


def _rejudge_trial(
    testbed: Testbed, baseline: Baseline, trial: Trial, source: StoredRun, target: StoredRun
) -> Trial:
    before, after = source.trial_folder(trial), target.trial_folder(trial)
    artifacts = Artifacts(after, testbed.redactor.values)
    for file in before.glob("*"):
        # `arena clean` may take a log at this moment.
        with suppress(FileNotFoundError):
            if file.name != TRIAL_FILE and file.is_file():
                shutil.copyfile(file, after / file.name)
    if trial.ending not in JUDGED_ENDINGS or not trial.judges:
        return trial
    if (before / REDACTED_PATCH).exists():
        return _lost(trial, "A secret was removed from the stored patch, so it cannot be judged.")
    try:
        patch = intact_patch(target, trial)
        edits = testbed.edits_of(patch)
        check_applied(trial, patch, testbed.workspace.files, edits)
    except DamagedPatchError as error:
        return _lost(trial, str(error))
    except PatchError as error:
        return _lost(trial, f"The stored patch cannot be applied: {error}")
    judgement = judge_answer(
        testbed,
        edits,
        baseline=baseline.judges,
        tokens=trial.tokens,
        before_teardown=lambda results: artifacts.keep_files(testbed, edits, results),
    )
    judgement = judgement.model_copy(update={"suspicious_lines": suspicious_lines(testbed, edits)})
    outcome = outcome_of(trial.ending, judgement.judges, baseline.judges)
    refused = refused_facts([*trial.blocked_endpoints, *judgement.blocked_endpoints], [])
    facts = {"outcome": outcome, "patch_digest": patch_digest(patch)}
    return trial.model_copy(update=dict(judgement) | refused | facts)


def _lost(trial: Trial, message: str) -> Trial:
    lost = {"ending": "machine", "message": message, "judges": [], "outcome": "unscored"}
    return trial.model_copy(update=lost)
