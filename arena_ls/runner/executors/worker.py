"""A worker's side of a run: the same local executor, on tasks that were sent to it."""

import asyncio
import io
import threading
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from arena_ls.agents.protocol import Agent
from arena_ls.execution.backends.bubblewrap import choose_sandbox
from arena_ls.repository.task import Task
from arena_ls.results.records.run import RunSettings, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.events import Event, Notice, Observer
from arena_ls.runner.executors.local import LocalExecutor
from arena_ls.runner.trial.attempts import TrialSpec
from arena_ls.runner.trial.guards import Guards
from arena_ls.system.scratch import remove_abandoned_scratch, scratch_folder, scratch_root


@dataclass(frozen=True)
class Parcel:
    """A frozen task on its way, with the client's guards: a worker may be on the same machine."""

    archive: bytes
    guards: Guards


class Delivery(WorkerPlugin):
    """The scheduler hands a plugin to each worker once, also to one that joins later."""

    def __init__(
        self, parcels: Mapping[str, Parcel], sandbox: Literal["auto", "require", "off"]
    ) -> None:
        self._parcels = parcels
        self._sandbox = sandbox

    def setup(self, worker: Any) -> None:
        self.post = _Post(self._parcels, self._sandbox)

    async def teardown(self, worker: Any) -> None:
        await asyncio.to_thread(self.post.close)


class Recall(SchedulerPlugin):
    """Stops the agents and frees the workspaces when the client goes, however it goes."""

    def __init__(self, job: str, client: str) -> None:
        self._job = job
        self._client = client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._job)
            if self._job in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._job)


class _Post:
    """Unpacks on first use, in a task's thread, so that the worker's event loop never waits."""

    def __init__(
        self, parcels: Mapping[str, Parcel], sandbox: Literal["auto", "require", "off"]
    ) -> None:
        self.observer = Observer(self._note)
        self.notices: list[Notice] = []
        self.turn = threading.Lock()
        """A worker does one thing at a time, so that its trials do not slow each other."""
        self.checked: dict[str, VariantRecord] = {}
        self._parcels = parcels
        self._sandbox = sandbox
        self._cleanup = ExitStack()
        self._executor: LocalExecutor | None = None

    @property
    def executor(self) -> LocalExecutor:
        self.observer.cancellation.check()
        if self._executor is None:
            remove_abandoned_scratch()
            sandbox = choose_sandbox(self._sandbox)
            tasks = {}
            for name, parcel in self._parcels.items():
                folder = self._cleanup.enter_context(scratch_folder())
                unpack(parcel.archive, folder)
                hidden = (*parcel.guards.hidden, scratch_root())
                tasks[name] = (
                    Task.open(folder),
                    replace(parcel.guards, sandbox=sandbox, hidden=hidden),
                )
            executor = LocalExecutor(tasks, self.observer)
            self._executor = self._cleanup.enter_context(closing(executor))
        return self._executor

    def close(self) -> None:
        self.observer.cancellation.set()
        with self.turn:
            self._cleanup.close()

    def _note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.notices.append(event)


def describe(job: str, settings: RunSettings) -> RunSettings:
    post = _post(job)
    with post.turn:
        return post.executor.describe(settings)


def baseline(job: str, task: str) -> tuple[Baseline, list[Notice]]:
    post = _post(job)
    with post.turn:
        post.notices.clear()
        return post.executor.baseline(task), list(post.notices)


def preflight(job: str, task: str, agents: Sequence[Agent]) -> list[VariantRecord]:
    post = _post(job)
    with post.turn:
        return _preflight(post, task, agents)


def run_trial(job: str, spec: TrialSpec, first_task: str, sandboxed: bool) -> tuple[Trial, bytes]:
    post = _post(job)
    with post.turn, scratch_folder() as folder:
        # A worker that joined after the run began has not been checked yet.
        if spec.agent.name not in post.checked:
            _preflight(post, first_task, [spec.agent])
        unguarded = sandboxed and not post.executor.describe(RunSettings()).sandboxed
        if unguarded or post.checked[spec.agent.name].lock != spec.variant.lock:
            problem = f"The worker {get_worker().address} differs from the run's lock."
            return spec.unstarted("preflight", problem), pack(folder)
        return post.executor.run_trial(spec, folder), pack(folder)


def pack(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return content.getvalue()


def unpack(content: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)


def _preflight(post: _Post, task: str, agents: Sequence[Agent]) -> list[VariantRecord]:
    variants = post.executor.preflight(task, agents)
    post.checked |= {variant.agent: variant for variant in variants}
    return variants


def _post(job: str) -> _Post:
    delivery = get_worker().plugins[job]
    assert isinstance(delivery, Delivery)
    return delivery.post
