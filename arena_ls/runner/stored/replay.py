"""Going back to a stored run, to finish, extend or repeat it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.location import Places
from arena_ls.repository.snapshots.exclusions import own_files
from arena_ls.repository.task import SnapshotGoneError
from arena_ls.results.design import afresh, is_settled, require_known_design
from arena_ls.results.records.images import ImageRecord, image_change
from arena_ls.results.records.run import Run, RunSettings, TaskRecord
from arena_ls.results.records.variants import VariantRecord, changed_names, lock_changes, own_hashes
from arena_ls.results.store.runs import StoredRun, list_runs
from arena_ls.results.store.writer import make_runs_folder, save_plan, save_run, writing
from arena_ls.results.wording import second_look
from arena_ls.runner.comparison.compare import agents_for, by_name
from arena_ls.runner.comparison.planning import (
    GuardedTask,
    executor_for,
    frozen_tasks,
    local_side,
    plan_run,
    stored_new_run,
)
from arena_ls.runner.comparison.question import refuse_undecidable
from arena_ls.runner.comparison.rounds import run_missing_trials
from arena_ls.runner.events import Notice, Observer
from arena_ls.runner.request import Extension, Options
from arena_ls.runner.stored.extending import continued
from arena_ls.runner.stored.tasks import borrowed_task, stored_packs
from arena_ls.runner.trial.guards import Guards
from arena_ls.system.scratch import remove_abandoned_scratch


def resume(
    stored: StoredRun,
    packs: Sequence[PackFile],
    changes: Mapping[str, object],
    options: Options,
    observer: Observer,
    *,
    redo_unscored: bool = False,
    extension: Extension | None = None,
) -> StoredRun:
    """Runs the trials that are missing or were cancelled, on the stored packs and snapshots.

    `packs` say where the packs are now, for a run whose snapshots have been cleaned away.
    """
    with writing(stored):
        before = stored.load()
        run = continued(stored, before, changes, extension)
        if extension and is_settled(before):
            observer.tell(Notice("The run has reached its decision, so there is nothing to add."))
            return stored
        options = options_for(run, options)
        agents = agents_for(
            [variant.agent for variant in run.variants], home_of(run, options), options
        )
        with (
            _tasks_to_resume(stored, run, packs, options, observer) as tasks,
            executor_for(tasks, run.settings.cluster, options, observer) as executor,
        ):
            images = {task.task: executor.image(task.task) for task in run.tasks}
            advice = "Bring that image back, or start a new run."
            _refuse_changes(_image_changes(run, images), advice, Remedy("rerun"))
            variants = executor.preflight(run.tasks[0].task, agents)
            _refuse_other_equipment(run.variants, variants)
            differences = [
                *_variant_changes(run.variants, variants),
                *_guard_changes(run, executor.describe(run.settings)),
            ]
            _refuse_changes(differences, "Undo the change, or start a new run.", Remedy("rerun"))
            variants = [
                now.model_copy(update={"caveats": before.caveats})
                for before, now in zip(run.variants, variants, strict=True)
            ]
            run = run.model_copy(update={"state": "running", "variants": variants})
            refuse_undecidable(run)
            if run.design.earlier_looks > before.design.earlier_looks:
                observer.tell(Notice(second_look(run.design)))
            # A damaged record is rebuilt from the plan, which must not bring back the old rules.
            is_new_plan = extension is not None or run.design != before.design
            (save_plan if is_new_plan else save_run)(stored, run)
            run_missing_trials(
                stored, run, by_name(agents), executor, observer, redo_unscored=redo_unscored
            )
    return stored


def rerun(stored: StoredRun, runs: Path, options: Options, observer: Observer) -> StoredRun:
    """A new run of the stored packs and snapshots, by the variants as they are now."""
    earlier = stored.load()
    require_known_design(earlier)
    options = options_for(earlier, options)
    home = home_of(earlier, options)
    agents = agents_for([variant.agent for variant in earlier.variants], home, options)
    make_runs_folder(runs)
    with (
        _stored_tasks(stored, earlier, runs, options) as tasks,
        executor_for(tasks, earlier.settings.cluster, options, observer) as executor,
    ):
        run = plan_run(tasks, agents, earlier.settings, executor, observer)
        differences = [
            *_variant_changes(earlier.variants, run.variants),
            *_guard_changes(earlier, run.settings),
            *_image_changes(earlier, {task.task: task.image for task in run.tasks}),
        ]
        if run.arena_version != earlier.arena_version:
            differences.append(f"arena-ls was {earlier.arena_version}, now {run.arena_version}")
        for difference in differences:
            observer.tell(Notice(f"Differs from the lock: {difference}."))
        if not differences:
            observer.tell(Notice(f"Nothing differs from the lock of {earlier.run_id}."))
        origin = {"rerun_of": earlier.run_id, "lock_differences": differences}
        run = run.model_copy(update={"design": afresh(earlier.design), **origin})
        refuse_undecidable(run)
        with stored_new_run(runs, run, tasks) as repeated:
            run_missing_trials(repeated, run, by_name(agents), executor, observer)
    return repeated


def home_of(run: Run, options: Options) -> Path:
    return (options.repo or Path(run.repository)).resolve()


def options_for(run: Run, options: Options) -> Options:
    """Takes the repository and the seal from the run. Policy relaxations must be given again."""
    options = options.with_network(run.settings.network, run.settings.allowed_hosts)
    if options.repo is None and Path(run.repository).is_dir():
        return replace(options, repo=Path(run.repository))
    return options


def packs_now(run: Run) -> list[PackFile]:
    for task in run.tasks:
        if not Path(task.pack_path).is_file():
            raise ArenaError(f"The pack {task.pack_path} is gone.", remedy=Remedy("locate-pack"))
    return [load_pack(Path(task.pack_path)) for task in run.tasks]


@contextmanager
def _stored_tasks(
    stored: StoredRun, run: Run, runs: Path, options: Options, moved: Sequence[PackFile] = ()
) -> Iterator[list[GuardedTask]]:
    with ExitStack() as cleanup:
        borrowed = [cleanup.enter_context(borrowed_task(stored, each.task)) for each in run.tasks]
        remove_abandoned_scratch()
        home = home_of(run, options)
        guards = Guards.from_options(local_side(options, run.settings.cluster))
        # `--output .` names the repository itself, of which only the runs are private.
        private = list_runs(runs) if home.is_relative_to(runs) else [runs]
        private += [stored.folder, *(path for pack in moved for path in own_files(pack))]
        tasks = []
        for task in borrowed:
            guards.check(task.pack_file)
            source = home if task.pack.repo_source == "user" else stored.task_folder(task.pack.id)
            around = guards.around(task.pack_file, Places(source, home), *private)
            tasks.append(GuardedTask(task, around, home))
        yield tasks


@contextmanager
def _tasks_to_resume(
    stored: StoredRun, run: Run, packs: Sequence[PackFile], options: Options, observer: Observer
) -> Iterator[list[GuardedTask]]:
    names = [record.task for record in run.tasks]
    if packs and {pack_file.pack.id for pack_file in packs} != set(names):
        _refuse_changes(
            [f"its packs were {', '.join(names)}"], "Name those, or name none.", Remedy("run")
        )
    runs = stored.folder.parent
    with ExitStack() as cleanup:
        try:
            tasks = cleanup.enter_context(_stored_tasks(stored, run, runs, options, packs))
            observer.tell(
                Notice("The run goes on from its stored packs and snapshots, without later edits.")
            )
            advice = "Its stored copy has been altered."
        except SnapshotGoneError:
            # A pinned or untouched repository gives the same snapshot again.
            here = local_side(options, run.settings.cluster)
            again = frozen_tasks(packs or stored_packs(stored, run), here, observer, runs=runs)
            tasks = cleanup.enter_context(again)
            advice = "Its snapshots were cleaned away, so it can go on only if that is undone."
        _refuse_changes(list(_task_changes(run.tasks, tasks)), advice, Remedy("run"))
        yield tasks


def _refuse_changes(changes: Sequence[str], advice: str, remedy: Remedy) -> None:
    if changes:
        problem = "The run cannot be resumed, because its trials would not be comparable:"
        lines = [problem, *(f"  {change}" for change in changes), advice]
        raise ArenaError("\n".join(lines), remedy=remedy)


def _refuse_other_equipment(before: Sequence[VariantRecord], now: Sequence[VariantRecord]) -> None:
    """What a variant brings is the question that the run asked, so a change is a new question."""
    for old, new in zip(before, now, strict=True):
        if changed := changed_names(own_hashes(old.lock), own_hashes(new.lock)):
            raise ArenaError(
                f"What the variant {old.agent} brings has changed since the run: "
                f"{', '.join(changed)}. Undo the change to go on with this run.",
                remedy=Remedy("run"),
            )


def _task_changes(before: Sequence[TaskRecord], now: Sequence[GuardedTask]) -> Iterator[str]:
    tasks = {each.task.pack.id: each.task for each in now}
    for record in before:
        task = tasks[record.task]
        if task.manifest.snapshot != record.snapshot_hash:
            yield f"the snapshot of {record.task} has changed"
        elif task.identity != record.identity:
            yield f"the pack {record.task}, its reference or its hidden files have changed"


def _variant_changes(
    before: Sequence[VariantRecord], now: Sequence[VariantRecord]
) -> Iterator[str]:
    for old, new in zip(before, now, strict=True):
        yield from lock_changes(old, new)


def _image_changes(run: Run, now: Mapping[str, ImageRecord | None]) -> list[str]:
    on_cluster = run.settings.cluster is not None
    changes = (
        image_change(task.task, task.image, now[task.task], across_machines=on_cluster)
        for task in run.tasks
    )
    return list(filter(None, changes))


def _guard_changes(run: Run, now: RunSettings) -> Iterator[str]:
    before = run.settings
    if before.sandboxed != now.sandboxed:
        yield f"it ran {'with' if before.sandboxed else 'without'} the sandbox"
    if before.policy_relaxations != now.policy_relaxations:
        policy = "another" if before.policy_relaxations else "the default"
        yield f"it ran with {policy} command policy"
