"""The protocol for running trials, and the executor that runs them on this machine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from arena_ls.agents.protocol import Agent
from arena_ls.errors import ArenaError
from arena_ls.repository.task import Task
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.run import RunSettings, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.runner.comparison.baseline import Baseline, establish_baseline
from arena_ls.runner.comparison.environments import also_checked_on, one_of_each_environment
from arena_ls.runner.comparison.suite_instructions import lock_suite
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.attempts import DiskFullError, TrialSpec, run_trial
from arena_ls.runner.trial.disks import Disks, DiskWatch
from arena_ls.runner.trial.guards import Guards, least_isolated
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.system.disk_space import is_storage_fault
from arena_ls.system.scratch import scratch_root


class ExecutorLostError(ArenaError):
    """No further trial can run, so the run stops rather than record them all as unscored."""


class Executor(Protocol):
    """Its methods block, and `run_trial` is called from several threads at once."""

    @property
    def capacity(self) -> int:
        """How many trials run at once unless the user says otherwise."""
        ...

    def describe(self, settings: RunSettings) -> RunSettings:
        """The settings, with the sandbox and policy that trials will really have."""
        ...

    def image(self, task: str) -> ImageRecord | None:
        """The one that the task's trials will have. Raises if it has a container that cannot be."""
        ...

    def baseline(self, task: str) -> Baseline: ...

    def preflight(self, task: str, agents: Sequence[Agent]) -> list[VariantRecord]: ...

    def run_trial(self, spec: TrialSpec, folder: Path) -> Trial: ...

    def close(self) -> None: ...


class LocalExecutor:
    capacity = 1

    def __init__(self, tasks: Mapping[str, tuple[Task, Guards]], observer: Observer) -> None:
        self._tasks = tasks
        self._observer = observer
        self._pool = TestbedPool()
        self._disks = Disks(observer.cancellation)

    def describe(self, settings: RunSettings) -> RunSettings:
        return least_isolated([guards for _, guards in self._tasks.values()]).recorded_in(settings)

    def image(self, task: str) -> ImageRecord | None:
        frozen, guards = self._tasks[task]
        return guards.image_record(frozen, self._observer)

    def baseline(self, task: str) -> Baseline:
        with self._testbed(task) as testbed:
            return establish_baseline(testbed, self._observer)

    def preflight(self, task: str, agents: Sequence[Agent]) -> list[VariantRecord]:
        with self._testbed(task) as testbed:
            variants = _preflights(testbed, agents)
            others = [other for name, (other, _) in self._tasks.items() if name != task]
            variants = lock_suite(variants, agents, (task, testbed.workspace.root), others)
        images = [(each, self.image(name)) for name, (each, _) in self._tasks.items()]
        for other in one_of_each_environment(self._tasks[task][0], images):
            with self._testbed(other.pack.id) as testbed:
                pairs = zip(variants, _preflights(testbed, agents), strict=True)
                variants = [also_checked_on(old, task, new, other.pack.id) for old, new in pairs]
        return variants

    def run_trial(self, spec: TrialSpec, folder: Path) -> Trial:
        """A full disk ends the running trials. It raises only if the disk stays full."""
        places = [scratch_root(), next(each for each in folder.parents if each.is_dir())]
        self._disks.wait_for_room(places)
        watch = DiskWatch(self._disks, places)
        try:
            with self._disks.working(), self._testbed(spec.task) as testbed:
                return run_trial(testbed, spec, folder, self._observer, watch)
        except DiskFullError as full:
            trial, artifacts = full.trial, full.artifacts
        except OSError as error:
            if not is_storage_fault(error) or not self._disks.has_had_company:
                raise
            self._disks.wait_for_room(places)
            return spec.unstarted("machine", "The disk filled up before the agent could start.")
        self.close()
        self._disks.wait_for_room(places)
        with suppress(OSError):
            artifacts.write_held_back()
        return trial

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _testbed(self, task: str) -> Iterator[Testbed]:
        with self._pool.lend(*self._tasks[task], self._observer) as testbed:
            if not testbed.has_read_reference:
                testbed.read_reference()
            yield testbed


def _preflights(testbed: Testbed, agents: Sequence[Agent]) -> list[VariantRecord]:
    seal = testbed.guards.seal
    variants = [
        agent.preflight(
            testbed.agent_launcher,
            sealed=seal is not None,
            allowed_hosts=seal.hosts if seal else (),
        )
        for agent in agents
    ]
    testbed.restore()
    return variants
