"""From frozen tasks and agents to the record with which a run begins."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from arena_ls import __version__
from arena_ls.agents.protocol import Agent
from arena_ls.errors import ArenaError
from arena_ls.pack.checks.health import is_tagged_basic, only_health_checks
from arena_ls.pack.identity import digest, judging_fingerprint
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.snapshots.freezing import TakenSnapshots, frozen
from arena_ls.repository.task import Task
from arena_ls.results.design import default_design
from arena_ls.results.records.proofs import load_proof
from arena_ls.results.records.run import Run, RunSettings, TaskRecord
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.store.runs import StoredRun, list_runs
from arena_ls.results.store.writer import new_run_id, save_plan, writing
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.comparison.feasibility import check_passable
from arena_ls.runner.comparison.prompt_audit import audit_prompts
from arena_ls.runner.equipment.caveats import with_caveats
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.executors.local import Executor, LocalExecutor
from arena_ls.runner.request import Options
from arena_ls.runner.sealing.upstream import upstream_of
from arena_ls.runner.trial.guards import Guards, places_of
from arena_ls.runner.trial.prompt import first_prompt
from arena_ls.system.files import remove_tree
from arena_ls.system.scratch import remove_abandoned_scratch

_RUNS_TO_SHARE_WITH = 20


@dataclass(frozen=True)
class GuardedTask:
    task: Task
    guards: Guards
    home: Path


@contextmanager
def frozen_tasks(
    packs: Sequence[PackFile],
    options: Options,
    observer: Observer,
    *,
    runs: Path | None = None,
    working_tree: bool = False,
) -> Iterator[list[GuardedTask]]:
    guards = Guards.from_options(options)
    for pack_file in packs:
        guards.check(pack_file)
    remove_abandoned_scratch()
    with ExitStack() as cleanup:
        tasks = []
        taken: TakenSnapshots = {}
        for pack_file in packs:
            places = places_of(pack_file, options)
            observer.tell(Stage(f"Taking a snapshot for {pack_file.pack.id}"))
            stores = _run_stores(runs, places.source)
            leave_out = [*stores, *options.private_files(places.home)]
            task = frozen(
                pack_file,
                places,
                observer.cancellation,
                leave_out=leave_out,
                working_tree=working_tree,
                taken=taken,
            )
            around = guards.around(pack_file, places, *stores)
            tasks.append(GuardedTask(cleanup.enter_context(task), around, places.home))
        yield tasks


def local_side(options: Options, cluster: str | None) -> Options:
    """With a cluster, only the workers need the sandbox that the user may require."""
    return replace(options, sandbox="off") if cluster else options


def _run_stores(runs: Path | None, source: Path) -> list[Path]:
    if runs is None:
        return []
    # `--output .` names the repository itself, of which only the runs are private.
    return list_runs(runs) if source.is_relative_to(runs) else [runs]


@contextmanager
def executor_for(
    tasks: Sequence[GuardedTask], cluster: str | None, options: Options, observer: Observer
) -> Iterator[Executor]:
    by_id = {each.task.pack.id: (each.task, each.guards) for each in tasks}
    executor: Executor
    if cluster is None:
        executor = LocalExecutor(by_id, observer)
    elif find_spec("distributed") is None:
        raise ArenaError("A cluster needs Dask: install arena-ls with its extra, `[cluster]`.")
    else:
        from arena_ls.runner.executors.cluster import ClusterExecutor

        executor = ClusterExecutor(cluster, by_id, options, observer)
    with closing(executor):
        yield executor


def plan_run(
    tasks: Sequence[GuardedTask],
    agents: Sequence[Agent],
    settings: RunSettings,
    executor: Executor,
    observer: Observer,
) -> Run:
    """Every baseline comes first, so that a pack that cannot work stops the run at no cost."""
    for each in tasks:
        executor.image(each.task.pack.id)
    # In reverse, so that the testbeds that stay cached are those of the first trials.
    baselines = [executor.baseline(each.task.pack.id) for each in reversed(tasks)][::-1]
    records = [task_record(each, baseline) for each, baseline in zip(tasks, baselines, strict=True)]
    records = audit_prompts(records, [each.task for each in tasks], observer)
    observer.tell(Stage("Checking the agents"))
    variants = executor.preflight(tasks[0].task.pack.id, agents)
    variants = with_caveats(
        variants, agents, [each.task for each in tasks], tasks[0].home, observer
    )
    would_spend = any(variant.tier != "scripted" for variant in variants)
    for each, baseline in zip(tasks, baselines, strict=True):
        check_passable(
            each.task.pack_file,
            baseline.reference,
            observer,
            would_spend=would_spend,
            is_sealed=each.guards.seal is not None,
        )
    return new_run(tasks[0].home, executor.describe(settings), records, variants)


def new_run(
    home: Path, settings: RunSettings, tasks: list[TaskRecord], variants: list[VariantRecord]
) -> Run:
    now = datetime.now(UTC)
    return Run(
        run_id=new_run_id(now),
        created_at=now,
        arena_version=__version__,
        repository=str(home),
        settings=settings,
        design=default_design(),
        variants=variants,
        tasks=tasks,
    )


def task_record(guarded: GuardedTask, baseline: Baseline) -> TaskRecord:
    task, pack = guarded.task, guarded.task.pack
    # Where someone wrote a pack around a failing test, the plain suite is the task itself.
    has_red_test = any("failed" in (result.tests or {}).values() for result in baseline.judges)
    record = TaskRecord(
        task=pack.id,
        title=pack.title,
        pack_path=task.manifest.pack_path,
        judge_lines=task.pack_file.judge_lines,
        identity=task.identity,
        pack_hash=digest([judging_fingerprint(pack), pack.title, pack.prompt]),
        snapshot_hash=task.manifest.snapshot,
        base_commit=task.manifest.base_commit,
        own_repository=pack.repo_source != "user",
        upstream=upstream_of(pack, guarded.guards.user_checkout),
        scoped=bool(pack.scope),
        basic_checks=is_tagged_basic(pack) or (only_health_checks(pack) and not has_red_test),
        token_budget=pack.metadata.token_budget if pack.metadata else None,
        image=baseline.image,
        baseline=baseline.judges,
        red_on_reference=baseline.red_on_reference,
    )
    proof = load_proof(guarded.home, pack.id)
    if proof is None:
        return record
    if proof.image != (baseline.image and baseline.image.key):
        return record.model_copy(update={"proof": "stale"})
    if proof.strength and proof.strength.key == task.judging_key:
        places = [each.place for each in proof.strength.in_view_of(pack).survivors]
        record = record.model_copy(update={"surviving_mutants": places})
    if proof.key != task.proof_key:
        return record.model_copy(update={"proof": "stale"})
    flaky = [judge.id for judge in proof.judges if judge.worth == "flaky"]
    state = "proven" if proof.proven else "disproven"
    return record.model_copy(update={"proof": state, "flaky_in_proof": flaky})


def _holders_of_packs(runs: Sequence[Path]) -> dict[str, Path]:
    """For the name of each git pack in these runs, a task's folder that has it."""
    holders: dict[str, Path] = {}
    for run in runs:
        # Cleaning may be removing them.
        with suppress(OSError):
            holders |= {pack.name: pack.parents[2] for pack in run.glob("tasks/*/objects/pack/*")}
    return holders


@contextmanager
def stored_new_run(runs: Path, run: Run, tasks: Sequence[GuardedTask]) -> Iterator[StoredRun]:
    """Makes the run's folder, and holds its lock."""
    holders = _holders_of_packs(list_runs(runs)[:_RUNS_TO_SHARE_WITH])
    stored = StoredRun(runs / run.run_id)
    with ExitStack() as lock:
        try:
            lock.enter_context(writing(stored))
            for task in (each.task for each in tasks):
                folder = stored.task_folder(task.pack.id)
                packs = [pack.name for pack in (task.objects / "pack").iterdir()]
                task.copy_to(folder, [holders[name] for name in packs if name in holders])
                holders |= dict.fromkeys(packs, folder)
                (folder / "prompt.txt").write_bytes(first_prompt(task.pack).encode())
            save_plan(stored, run)
        except OSError as error:
            lock.close()
            remove_tree(stored.folder)
            raise ArenaError(
                f"The run cannot be stored in {runs}: {error.strerror or error}. "
                "No agent was started.",
                remedy=Remedy("choose-output"),
            ) from None
        yield stored
