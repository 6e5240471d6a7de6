"""Runs trials within a run's limits, and records each as it ends."""

import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arena_ls.agents.protocol import Agent
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.remedies import Remedy
from arena_ls.results.decision.deciding import decide
from arena_ls.results.design import PlannedTrial
from arena_ls.results.records.run import Run, RunState, Trial, spent_usd
from arena_ls.results.stops import VARIANT_STOPPED, is_worth_running_without, stop_reason
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.store.writer import save_trial
from arena_ls.runner.events import Notice, Observer, TrialEnded
from arena_ls.runner.executors.local import Executor, ExecutorLostError
from arena_ls.runner.trial.attempts import TrialSpec
from arena_ls.system.disk_space import is_storage_fault
from arena_ls.system.files import remove_tree

_SECONDS_BETWEEN_SAVES = 0.2


def has_ended(trial: Trial) -> bool:
    """False for a trial that any resume runs again."""
    never_started = trial.ending == "agent-changed" and not trial.duration_ms
    return trial.ending != "cancelled" and not never_started


class Schedule:
    def __init__(
        self,
        stored: StoredRun,
        run: Run,
        agents: Mapping[str, Agent],
        executor: Executor,
        observer: Observer,
    ) -> None:
        self.stopped_for: RunState | None = None
        self.stopped_variants: set[str] = set()
        """Those that met a lasting error. A resumed run gives each a new chance."""
        self.ended = 0
        self._stored = stored
        self._run = run
        self._agents = agents
        self._executor = executor
        self._observer = observer
        self._trials = {PlannedTrial(t.task, t.agent, t.repeat): t for t in run.trials}
        self._limit = run.settings.max_cost_usd
        self._spent = spent_usd(run.trials)
        self._unpriced: set[str] = set()
        self._working: set[Path] = set()
        self._lock = threading.Lock()

    @property
    def run(self) -> Run:
        """With the trials that have ended so far."""
        return self._run.model_copy(update={"trials": list(self._trials.values())})

    def run_all(self, trials: Sequence[PlannedTrial]) -> None:
        """Returns once each has ended, or the run has stopped."""
        try:
            with ThreadPoolExecutor(self._run.settings.max_concurrency) as pool:
                for future in [pool.submit(self._take, trial) for trial in trials]:
                    future.result()
        except (OSError, ArenaError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.problem
            raise ArenaError(
                f"The run had to stop: {cause}\nIts finished trials are kept.",
                remedy=Remedy("resume", str(self._stored.folder)),
            ) from None

    def _spec(self, planned: PlannedTrial) -> TrialSpec:
        run = self._run
        task = next(task for task in run.tasks if task.task == planned.task)
        return TrialSpec(
            planned.task,
            self._agents[planned.agent],
            next(variant for variant in run.variants if variant.agent == planned.agent),
            planned.repeat,
            run.settings.retries,
            run.settings.agent_timeout_ms,
            task.baseline,
            task.upstream,
            task.image,
        )

    def _take(self, planned: PlannedTrial) -> None:
        if self._observer.cancellation.is_set():
            self._stop_as_asked()
        elif planned.agent in self.stopped_variants:
            return
        elif self._limit is not None and self._spent >= self._limit:
            self.stopped_for = self.stopped_for or "cost-limit"
        if self.stopped_for:
            return
        spec = self._spec(planned)
        self._observer.tell(spec.name)
        try:
            trial = self._try(spec)
            if trial.ending == "cancelled":
                self._stop_as_asked()
                # Nobody cancelled it, so it is just missing, unless it has spending to record.
                if self._observer.cancellation.interrupted and trial.cost.usd is None:
                    return
            if replaced := self._trials.get(planned):
                trial = trial.model_copy(update={"replaced_usd": spent_usd([replaced])})
            self._save(trial)
        except BaseException:
            self.stopped_for = "interrupted"
            raise
        with self._lock:
            self._trials[planned] = trial
            self.ended += 1
        self._count_cost(spec, trial)
        self._observer.tell(TrialEnded(trial))
        if trial.lasting_error:
            self._stop_variant(trial)

    def _stop_variant(self, trial: Trial) -> None:
        """Its trials that are under way go on, since they may be nearly paid for."""
        with self._lock:
            if trial.agent in self.stopped_variants:
                return
            self.stopped_variants.add(trial.agent)
            run = self.run.model_copy(update={"decision": decide(self.run)})
            goes_on = is_worth_running_without(run, self.stopped_variants)
            if not goes_on:
                self.stopped_for = self.stopped_for or "interrupted"
        others = "" if goes_on else " Nothing can be decided without it, so the others stop too."
        message = f"{trial.agent} runs no more trials. {stop_reason(trial)}{others}"
        self._observer.tell(Notice(message, code=VARIANT_STOPPED))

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
