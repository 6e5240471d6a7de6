"""Runs a comparison's missing trials in a fair order, and records each as it ends."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arena_ls.agents.protocol import Agent
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.remedies import Remedy
from arena_ls.results.design import planned_trials
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, RunState, Trial
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.store.writer import finish_run, save_trial
from arena_ls.runner.events import Notice, Observer, RunStarted, TrialEnded
from arena_ls.runner.executors.local import Executor, ExecutorLostError
from arena_ls.runner.trial.attempts import TrialSpec
from arena_ls.system.disk_space import is_storage_fault
from arena_ls.system.platform import remove_tree
from arena_ls.text.phrases import counted

_SECONDS_BETWEEN_SAVES = 0.2


def run_missing_trials(
    stored: StoredRun,
    run: Run,
    agents: Mapping[str, Agent],
    executor: Executor,
    observer: Observer,
    *,
    redo_unscored: bool = False,
) -> None:
    """The caller holds the run's lock."""
    done = [trial for trial in run.trials if not _must_run_again(trial)]
    unjudged = [trial for trial in done if trial.ending not in JUDGED_ENDINGS]
    if redo_unscored:
        done = [trial for trial in done if trial.ending in JUDGED_ENDINGS]
    elif unjudged:
        kept = counted(len(unjudged), "unscored trial")
        observer.tell(Notice(f"Resuming keeps {kept}.", Remedy("redo-unscored")))
    specs = list(_missing(run, agents, done))
    observer.tell(RunStarted(stored, len(specs)))
    schedule = _Schedule(stored, run, executor, observer)
    try:
        with ThreadPoolExecutor(run.settings.max_concurrency) as pool:
            for future in [pool.submit(schedule.take, spec) for spec in specs]:
                future.result()
    except (OSError, ArenaError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.problem
        raise ArenaError(
            f"The run had to stop: {cause}\nIts finished trials are kept.",
            remedy=Remedy("resume", str(stored.folder)),
        ) from None
    finish_run(stored, schedule.stopped_for or "complete")


def _must_run_again(trial: Trial) -> bool:
    never_started = trial.ending == "agent-changed" and not trial.duration_ms
    return trial.ending == "cancelled" or never_started


def _missing(run: Run, agents: Mapping[str, Agent], kept: Sequence[Trial]) -> Iterator[TrialSpec]:
    done = {(trial.task, trial.agent, trial.repeat) for trial in kept}
    variants = {variant.agent: variant for variant in run.variants}
    baselines = {task.task: task.baseline for task in run.tasks}
    for task, agent, repeat in planned_trials(run):
        if (task, agent, repeat) not in done:
            yield TrialSpec(
                task,
                agents[agent],
                variants[agent],
                repeat,
                run.settings.retries,
                run.settings.agent_timeout_ms,
                baselines[task],
            )


class _Schedule:
    def __init__(self, stored: StoredRun, run: Run, executor: Executor, observer: Observer) -> None:
        self.stopped_for: RunState | None = None
        self._stored = stored
        self._executor = executor
        self._observer = observer
        self._limit = run.settings.max_cost_usd
        self._spent = sum(trial.cost.usd or 0 for trial in run.trials)
        self._unpriced: set[str] = set()
        self._working: set[Path] = set()
        self._lock = threading.Lock()

    def take(self, spec: TrialSpec) -> None:
        if self._observer.cancellation.is_set():
            self._stop_as_asked()
        elif self._limit is not None and self._spent >= self._limit:
            self.stopped_for = self.stopped_for or "cost-limit"
        if self.stopped_for:
            return
        self._observer.tell(spec.name)
        try:
            trial = self._try(spec)
            if trial.ending == "cancelled":
                self._stop_as_asked()
                # Nobody cancelled it, so it is just missing, unless it has spending to record.
                if self._observer.cancellation.interrupted and trial.cost.usd is None:
                    return
            self._save(trial)
        except BaseException:
            self.stopped_for = "interrupted"
            raise
        self._count_cost(spec, trial)
        self._observer.tell(TrialEnded(trial))

    def _save(self, trial: Trial) -> None:
        """Another trial may have filled the disk, and frees it when it ends."""
        while True:
            others_work = bool(self._working)
            try:
                return save_trial(self._stored, trial)
            except OSError as error:
                if not (is_storage_fault(error) and others_work):
                    raise
            time.sleep(_SECONDS_BETWEEN_SAVES)

    def _stop_as_asked(self) -> None:
        self.stopped_for = "interrupted" if self._observer.cancellation.interrupted else "cancelled"

    def _try(self, spec: TrialSpec) -> Trial:
        preflight = spec.variant.preflight
        if preflight.state in ("missing", "blocked"):
            return spec.unstarted("preflight", f"{preflight.message} {preflight.next_step or ''}")
        folder = self._stored.place_for(spec.task, spec.variant.agent, spec.repeat)
        remove_tree(folder)
        self._working.add(folder)
        try:
            return self._executor.run_trial(spec, folder)
        except CancelledError:
            return spec.unstarted("cancelled", "")
        except (OSError, ArenaError) as error:
            # With no room to keep its work, the next trial would be paid for and lost as well.
            if isinstance(error, ExecutorLostError) or is_storage_fault(error):
                raise
            return spec.unstarted("machine", str(error))
        finally:
            self._working.discard(folder)

    def _count_cost(self, spec: TrialSpec, trial: Trial) -> None:
        with self._lock:
            self._spent += trial.cost.usd or 0
            unpriced = trial.cost.usd is None and trial.judges and spec.variant.tier != "scripted"
            if self._limit is None or not unpriced or trial.agent in self._unpriced:
                return
            self._unpriced.add(trial.agent)
        self._observer.tell(
            Notice(f"The cost of {trial.agent} is unknown, so the cost limit cannot count it.")
        )
