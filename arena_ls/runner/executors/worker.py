"""A worker's side of a run: the same local executor, on tasks that were sent to it."""

import asyncio
import io
import threading
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from arena_ls.agents.protocol import Agent
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.repository.task import Task
from arena_ls.results.records.images import ImageRecord, image_change
from arena_ls.results.records.run import RunSettings, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.events import Event, Notice, Observer
from arena_ls.runner.executors.local import LocalExecutor
from arena_ls.runner.trial.attempts import TrialSpec
from arena_ls.runner.trial.guards import Guards
from arena_ls.settings.user import SandboxMode
from arena_ls.system.scratch import remove_abandoned_scratch, scratch_folder, scratch_root


@dataclass(frozen=True)
class TaskArchive:
    """A zipped task. The client's guards go with it, as a worker may be on the same machine."""

    content: bytes
    guards: Guards


class JobPlugin(WorkerPlugin):
    """The scheduler hands a plugin to each worker once, also to one that joins later."""

    def __init__(self, archives: Mapping[str, TaskArchive], sandbox: SandboxMode) -> None:
        self._archives = archives
        self._sandbox = sandbox

    def setup(self, worker: Any) -> None:
        self.state = _JobState(self._archives, self._sandbox)

    async def teardown(self, worker: Any) -> None:
        await asyncio.to_thread(self.state.close)


class CleanupPlugin(SchedulerPlugin):
    """Stops the agents and frees the workspaces when the client goes, however it goes."""

    def __init__(self, job: str, client: str) -> None:
        self._job = job
        self._client = client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._job)
            if self._job in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._job)


class _JobState:
    """Unpacks on first use, in a task's thread, so that the worker's event loop never waits."""

    def __init__(self, archives: Mapping[str, TaskArchive], sandbox: SandboxMode) -> None:
        self.observer = Observer(self._note)
        self.notices: list[Notice] = []
        self.lock = threading.Lock()
        """A worker does one thing at a time, so that its trials do not slow each other."""
        self.checked: dict[str, VariantRecord] = {}
        self._archives = archives
        self._sandbox = sandbox
        self._cleanup = ExitStack()
        self._executor: LocalExecutor | None = None

    @property
    def executor(self) -> LocalExecutor:
        self.observer.cancellation.check()
        if self._executor is None:
            remove_abandoned_scratch()
            backend = choose_backend(self._sandbox)
            tasks = {}
            for name, archive in self._archives.items():
                folder = self._cleanup.enter_context(scratch_folder())
                unzip(archive.content, folder)
                hidden = (*archive.guards.hidden, scratch_root())
                tasks[name] = (
                    Task.open(folder),
                    replace(archive.guards, backend=backend, hidden=hidden),
                )
            executor = LocalExecutor(tasks, self.observer)
            self._executor = self._cleanup.enter_context(closing(executor))
        return self._executor

    def close(self) -> None:
        self.observer.cancellation.set()
        with self.lock:
            self._cleanup.close()

    def _note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.notices.append(event)


def describe(job: str, settings: RunSettings) -> RunSettings:
    state = _state(job)
    with state.lock:
        return state.executor.describe(settings)


def image(job: str, task: str) -> ImageRecord | None:
    state = _state(job)
    with state.lock:
        return state.executor.image(task)


def baseline(job: str, task: str) -> tuple[Baseline, list[Notice]]:
    state = _state(job)
    with state.lock:
        state.notices.clear()
        return state.executor.baseline(task), list(state.notices)


def preflight(job: str, task: str, agents: Sequence[Agent]) -> list[VariantRecord]:
    state = _state(job)
    with state.lock:
        return _preflight(state, task, agents)


def run_trial(job: str, spec: TrialSpec, first_task: str, sandboxed: bool) -> tuple[Trial, bytes]:
    state = _state(job)
    with state.lock, scratch_folder() as folder:
        # A worker that joined after the run began has not been checked yet.
        if spec.agent.name not in state.checked:
            _preflight(state, first_task, [spec.agent])
        unguarded = sandboxed and not state.executor.describe(RunSettings()).sandboxed
        own_image = state.executor.image(spec.task)
        in_other_image = image_change(spec.task, spec.image, own_image, across_machines=True)
        if unguarded or in_other_image or state.checked[spec.agent.name].lock != spec.variant.lock:
            problem = f"The worker {get_worker().address} differs from the run's lock."
            return spec.unstarted("preflight", problem), zip_folder(folder)
        return state.executor.run_trial(spec, folder), zip_folder(folder)


def zip_folder(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return content.getvalue()


def unzip(content: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)


def _preflight(state: _JobState, task: str, agents: Sequence[Agent]) -> list[VariantRecord]:
    variants = state.executor.preflight(task, agents)
    state.checked |= {variant.agent: variant for variant in variants}
    return variants


def _state(job: str) -> _JobState:
    plugin = get_worker().plugins[job]
    assert isinstance(plugin, JobPlugin)
    return plugin.state
