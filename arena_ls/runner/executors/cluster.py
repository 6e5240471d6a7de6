"""The client's side of a run on Dask. Only the client stores trials, so none counts twice."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError as FutureCancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker, Security
from distributed.comm.core import connect

from arena_ls import __version__
from arena_ls.agents.protocol import Agent
from arena_ls.errors import ArenaError
from arena_ls.repository.task import Task
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.run import RunSettings, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.executors import worker
from arena_ls.runner.executors.local import ExecutorLostError
from arena_ls.runner.request import Options
from arena_ls.runner.trial.attempts import TrialSpec
from arena_ls.runner.trial.guards import Guards
from arena_ls.settings.user import sandbox_mode

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 30

Answer = TypeVar("Answer")


class ClusterExecutor:
    def __init__(
        self,
        address: str,
        tasks: Mapping[str, tuple[Task, Guards]],
        options: Options,
        observer: Observer,
    ) -> None:
        self._address = address
        self._observer = observer
        self._job = f"arena-{secrets.token_hex(8)}"
        self._first_task = next(iter(tasks))
        self._in_containers = {name for name, (task, _) in tasks.items() if task.manifest.container}
        self._sandboxed = False
        observer.tell(Stage(f"Sending the snapshots to the workers of {address}"))
        try:
            asyncio.run(_check_connection(address))
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ArenaError(
                f"No Dask scheduler answers at {address} ({error}). "
                "Start one with `dask scheduler`, and its workers with `dask worker ADDRESS`."
            ) from None
        try:
            self._send_tasks(tasks, options)
        except BaseException:
            self.close()
            raise

    @property
    def capacity(self) -> int:
        return max(1, len(self._workers()))

    def describe(self, settings: RunSettings) -> RunSettings:
        """The settings of the least isolated worker."""
        described = self._on_every_worker(worker.describe, settings).values()
        weakest = min(described, key=lambda each: each.sandboxed)
        self._sandboxed = weakest.sandboxed
        return weakest

    def image(self, task: str) -> ImageRecord | None:
        if task not in self._in_containers:
            return None
        self._observer.tell(Stage(f"Finding or building the image of {task} on each worker"))
        images = self._on_every_worker(worker.image, task)
        if len({image.key for image in images.values() if image}) > 1:
            lines = [f"  {address}: {each.id}" for address, each in images.items() if each]
            problem = f"The workers have different images for {task}. Give them the same one."
            raise ArenaError("\n".join([problem, *lines]))
        return next(iter(images.values()))

    def baseline(self, task: str) -> Baseline:
        self._observer.tell(Stage(f"Judging the baseline of {task} on a worker"))
        baseline, notices = self._anywhere(worker.baseline, task)
        for notice in notices:
            self._observer.tell(notice)
        return baseline

    def preflight(self, task: str, agents: Sequence[Agent]) -> list[VariantRecord]:
        (first, variants), *others = self._on_every_worker(worker.preflight, task, agents).items()
        for address, theirs in others:
            for one, other in zip(variants, theirs, strict=True):
                if one.lock != other.lock or one.preflight.state != other.preflight.state:
                    raise ArenaError(
                        f"The workers differ in {one.agent}, so its trials would not be "
                        f"comparable. Set them up alike.\n  {first}: {_summary(one)}\n"
                        f"  {address}: {_summary(other)}"
                    )
        return variants

    def run_trial(self, spec: TrialSpec, folder: Path) -> Trial:
        trial, files = self._anywhere(worker.run_trial, spec, self._first_task, self._sandboxed)
        worker.unzip(files, folder)
        return trial

    def close(self) -> None:
        # If the scheduler cannot be reached, its cleanup plugin does this when we disconnect.
        with suppress(Exception):
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._job)
        self._client.close()

    def _send_tasks(self, tasks: Mapping[str, tuple[Task, Guards]], options: Options) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise ArenaError(
                f"The scheduler at {self._address} has no worker. "
                f"Start one with `dask worker {self._address}`."
            ) from None
        versions = self._client.get_versions(packages=["arena_ls"])
        for name, facts in {"the scheduler": versions["scheduler"], **versions["workers"]}.items():
            if facts["packages"].get("arena_ls") != __version__:
                raise ArenaError(f"Install arena-ls {__version__} on {name}, as it is here.")
        archives = {
            name: worker.TaskArchive(worker.zip_folder(task.folder), guards)
            for name, (task, guards) in tasks.items()
        }
        plugin = worker.JobPlugin(archives, options.sandbox or sandbox_mode())
        self._client.register_plugin(
            worker.CleanupPlugin(self._job, self._client.id), name=self._job
        )
        self._client.register_plugin(plugin, name=self._job)

    def _workers(self) -> list[str]:
        return sorted(self._client.nthreads())

    def _anywhere(self, function: Callable[..., Answer], *arguments: object) -> Answer:
        """If its worker dies, Dask starts the call again on another."""
        answer: Answer = self._await(self._submit(function, arguments))
        return answer

    def _on_every_worker(
        self, function: Callable[..., Answer], *arguments: object
    ) -> dict[str, Answer]:
        calls = {address: self._submit(function, arguments, address) for address in self._workers()}
        if not calls:
            raise ExecutorLostError(f"The scheduler at {self._address} has no worker left.")
        return {address: self._await(call, address) for address, call in calls.items()}

    def _submit(
        self, function: Callable[..., Any], arguments: Sequence[object], address: str | None = None
    ) -> Any:
        # One opaque callable, so that Dask does not take our dataclasses apart.
        call = partial(function, self._job, *arguments)
        key = f"{function.__name__}-{secrets.token_hex(8)}"
        return self._client.submit(call, key=key, workers=address and [address])

    def _await(self, call: Any, address: str | None = None) -> Any:
        last_seen = time.monotonic()
        try:
            while not call.done():
                self._observer.cancellation.check()
                with suppress(TimeoutError):
                    call.exception(timeout=0.5)
                if any(address in (None, alive) for alive in self._workers()):
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > _SECONDS_WITHOUT_WORKERS:
                    raise ExecutorLostError(f"{self._address} has no worker left for the run.")
            failure = call.exception()
            if failure is None:
                return call.result()
        except (OSError, FutureCancelledError) as error:
            raise ExecutorLostError(f"The scheduler at {self._address} was lost: {error}") from None
        if isinstance(failure, KilledWorker):
            raise ArenaError("Every worker that took this on died.")
        raise failure


async def _check_connection(address: str) -> None:
    """A Client that failed to connect hangs when it is collected, so the address is tried first."""
    arguments = Security().get_connection_args("client")
    connection = await connect(address, timeout=_CONNECT_SECONDS, **arguments)
    await connection.close()


def _summary(variant: VariantRecord) -> str:
    return f"{variant.preflight.message} {variant.lock.model_dump(exclude_defaults=True)}"
