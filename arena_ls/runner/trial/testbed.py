"""A prepared workspace for one task at a time, on which agents work and patches are judged."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from arena_ls.execution.backends.container.backend import ContainerBackend, open_backend
from arena_ls.execution.backends.container.launcher import ContainerLauncher
from arena_ls.execution.backends.container.paths import inside
from arena_ls.execution.backends.protocol import Backend
from arena_ls.execution.caches import keep_only_build_caches
from arena_ls.execution.home import BackendWithHome, furnish_home, home_beside
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.network.gateway import Gateway
from arena_ls.execution.package_caches import PackageCache, package_cache
from arena_ls.pack.model import Step
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.objects import Edits, Files, ObjectStore
from arena_ls.repository.patches.edits import (
    PatchError,
    among,
    edits_between,
    read_patch,
    write_patch,
)
from arena_ls.repository.reads import ReadWatch, Unread
from arena_ls.repository.saved_folder import SavedFolder
from arena_ls.repository.task import Task
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.protection.rules import Protection
from arena_ls.runner.sealing.refusal import check_sealable
from arena_ls.runner.sealing.seal import Seal
from arena_ls.runner.services.site import ServiceSite
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.installation import WarmUp, cache_scope, installation_key, warm_ups
from arena_ls.runner.trial.redaction import pack_secrets
from arena_ls.runner.trial.staleness import SetupOutputs
from arena_ls.runner.trial.steps import SetupError, run_setup
from arena_ls.system.platform import WINDOWS
from arena_ls.system.scratch import scratch_folder, short_folder


class Testbed:
    """Between uses, its workspace is in the prepared state."""

    def __init__(
        self,
        task: Task,
        guards: Guards,
        observer: Observer,
        exposed: Path,
        private: Path,
        container: ContainerBackend | None = None,
    ) -> None:
        self.container = container
        self.exposed = exposed
        """Holds the workspace and the home folder."""
        self.temp = short_folder(exposed)
        self.private = private
        """A folder that no agent or judge is shown."""
        observer.tell(Stage(f"Preparing a workspace for {task.pack.id}"))
        store = ObjectStore(private / "store", [task.objects], task.manifest.outer_ignores)
        self.workspace = Workspace(
            exposed / "workspace", private, store, task.manifest.snapshot, task.manifest.tags
        )
        self._key = installation_key(task, guards)
        self._set_up_on = self._snapshot_files = self.workspace.files
        self._unread = Unread()
        self._unread_by_setup: frozenset[str] = frozenset()
        self._warmed: set[WarmUp] = set()
        self._bare_temp = SavedFolder(self.temp, private / "bare")
        self._home = home_beside(self.workspace.root)
        if container:
            self._home.mkdir(mode=0o700)
        else:
            furnish_home(self._home, guards.hidden, sandboxed=guards.backend.isolates)
        self._prepared_home = SavedFolder(self._home, private / "home")
        self._warm_temp: SavedFolder | None = None
        self.service_site = ServiceSite(self.workspace.root, private)
        self._assign(task, guards, observer)
        self.empty_temp()
        if self.seal:
            check_sealable(self.launcher)
        if self.setup_steps:
            self._set_up(observer)
        self._warm_up(observer)
        self.protection = Protection(task.pack, self.workspace, task.manifest.hidden)
        self.setup_outputs = self._setup_outputs()

    @property
    def has_private_home(self) -> bool:
        # Windows refuses most users the links that a private home is made of.
        return not WINDOWS and "HOME" not in self.task.pack.env_allow_list

    @property
    def installed_outside(self) -> Collection[str]:
        """The paths that setup wrote in a container, beyond those that are mounted."""
        written = self.container.layers.after_setup.written if self.container else ()
        mounted = [inside(folder) + "/" for folder in (self.exposed, self.temp)]
        # The engine makes each folder on the way to a mount.
        return [
            p for p in written if not any(m.startswith(f"{p}/") or p.startswith(m) for m in mounted)
        ]

    def suits(self, task: Task, guards: Guards, snapshot_files: Callable[[], Files]) -> bool:
        """Whether setting that task up would give what is installed here."""
        if task is self.task and guards is self.guards:
            return True
        if installation_key(task, guards) != self._key:
            return False
        ours, theirs = self.task.manifest, task.manifest
        if (ours.snapshot, ours.tags) == (theirs.snapshot, theirs.tags):
            return True
        return bool(self._unread.files) and self._unread.covers(self._set_up_on, snapshot_files())

    def switch_to(self, task: Task, guards: Guards, observer: Observer) -> None:
        """Keeps the installation for another task, which it must suit."""
        cancellation = self.launcher.cancellation
        if task is self.task and guards is self.guards and observer.cancellation is cancellation:
            return
        self.workspace.store.borrow([task.objects])
        self.workspace.admit({})
        changes: Edits = {}
        if task.manifest.snapshot != self.task.manifest.snapshot:
            files = self.workspace.store.files(task.manifest.snapshot)
            changes, self._snapshot_files = edits_between(self._snapshot_files, files), files
            # What was compiled from a later snapshot can hold this task's answer.
            self._warmed, self._warm_temp = set(), None
            if self.container:
                self.container.layers.drop_warm_up()
            self.empty_temp()
        self.workspace.change_snapshot(changes, task.manifest.tags)
        self._assign(task, guards, observer)
        self._warm_up(observer)
        self.protection = Protection(task.pack, self.workspace, task.manifest.hidden)
        self.setup_outputs = self._setup_outputs()

    def edits_of(self, patch: Path) -> Edits:
        store, files = self.workspace.store, self.workspace.files
        try:
            return read_patch(store, files, patch)
        except PatchError:
            # A commit may add a file that setup makes for its parent, such as a lock file.
            edits = read_patch(store, among(files, self._snapshot_files), patch)
            return {path: blob for path, blob in edits.items() if blob != files.get(path)}

    def write_patch(self, edits: Edits, patch: Path) -> None:
        write_patch(self.workspace.store, self.workspace.files, edits, patch)

    def solution(self, patch: Path, name: str) -> Edits:
        try:
            return self.edits_of(patch)
        except PatchError as error:
            raise PatchError(
                f"The solution {name} of {self.task.pack.id} does not apply to the snapshot:\n"
                f"{error}\nMake the patch again, or pin the repository with baseCommit."
            ) from None

    def read_reference(self) -> Edits | None:
        """The reference's edits, which override the default protections and ignore rules."""
        task = self.task
        if task.reference is None or task.manifest.reference is None:
            return None
        edits = self.solution(task.reference, task.manifest.reference.name)
        self.protection.give_way_to(edits)
        self.workspace.admit(edits)
        self.has_read_reference = True
        return edits

    def restore(self) -> None:
        self.workspace.restore()
        self.empty_temp()

    def undo_setup(self) -> Collection[str]:
        """Goes back to the bare snapshot and image, and returns the files that setup had edited."""
        self.restore()
        if self.container:
            self.container.layers.undo_setup()
        return self.workspace.undo_setup()

    def empty_temp(self) -> None:
        """Leaves only the build caches, as warming up left them, and the home as setup left it."""
        self._prepared_home.restore()
        if self.container:
            self.container.layers.restore()
        if self._warm_temp:
            self._warm_temp.restore()
        else:
            self._bare_temp.restore()

    def _assign(self, task: Task, guards: Guards, observer: Observer) -> None:
        self.task = task
        self.guards = guards
        self.has_read_reference = False
        self.has_passed_control = False
        self.service_site.forget()
        self.launcher: Launcher = self._launcher(observer)
        self.agent_launcher = self._launcher_on(guards.backend, observer)
        """It leaves the user's home in place, since an agent's login is there."""
        self.setup_steps: list[Step] = [*self._lifecycle(), *task.pack.setup_commands]
        allowed = guards.seal
        self.seal: Seal | None = Seal(Gateway(allowed), self.launcher) if allowed else None
        if self.seal:
            self.launcher = self.launcher.behind(self.seal.gateway)
            self.agent_launcher = self.agent_launcher.behind(self.seal.gateway)
        self.redactor = pack_secrets(task.pack, self.launcher)

    def _setup_outputs(self) -> SetupOutputs:
        pack, unread = self.task.pack, self._unread_by_setup
        return SetupOutputs(pack, self.workspace, unread, self.installed_outside)

    def _lifecycle(self) -> list[Step]:
        launcher = self.launcher
        return launcher.lifecycle() if isinstance(launcher, ContainerLauncher) else []

    def _launcher(self, observer: Observer, cache: PackageCache | None = None) -> Launcher:
        backend = cache.shown_by(self.guards.backend) if cache else self.guards.backend
        if self.has_private_home:
            backend = BackendWithHome(backend, self._home)
        return self._launcher_on(backend, observer)

    def _launcher_on(self, backend: Backend, observer: Observer) -> Launcher:
        task, guards = self.task, self.guards
        if self.container:
            # The image has a home of its own, and decides the versions.
            return ContainerLauncher(
                self.workspace.root,
                self.temp,
                self.container,
                hidden=guards.hidden,
                user_checkout=guards.user_checkout,
                pass_env=task.pack.env_allow_list,
                cancellation=observer.cancellation,
            )
        return Launcher(
            self.workspace.root,
            self.temp,
            backend=backend,
            hidden=guards.hidden,
            user_checkout=guards.user_checkout,
            pass_env=task.pack.env_allow_list,
            own_python=task.manifest.own_python,
            toolchain=guards.toolchain_for(task.pack, observer),
            cancellation=observer.cancellation,
        )

    def _set_up(self, observer: Observer) -> None:
        with self._package_cache() as cache:
            if cache:
                cache.lend_downloads()
            reads = ReadWatch(self.workspace.root, self.workspace.files, self.private / "probe")
            failure = run_setup(
                self.setup_steps,
                self._launcher(observer, cache),
                lambda step: observer.tell(Stage(f"Setup: {step.label}")),
            )
            self._unread = reads.end()
            self._unread_by_setup = self._unread.files
            if cache:
                cache.may_be_damaged = failure is not None and failure.ending == "timed-out"
                cache.keep_downloads()
        if failure:
            raise SetupError(self.task.pack.id, failure.redacted(self.redactor.text))
        self.workspace.include_setup()
        if self.container:
            self.container.layers.include_setup()
        self._prepared_home = SavedFolder(self._home, self.private / "home")
        self._save_build_caches()

    def _warm_up(self, observer: Observer) -> None:
        """It sees neither a hidden file nor a solution, so an agent may see what it compiles."""
        pending = [
            each for each in warm_ups(self.task.pack, self.launcher) if each not in self._warmed
        ]
        if not pending:
            return
        observer.tell(Stage(f"Compiling the untouched snapshot of {self.task.pack.id}"))
        with self._package_cache() as cache:
            launcher = self._launcher(observer, cache)
            for each in pending:
                launcher.run(each.command())
        self._warmed.update(pending)
        if self.container:
            self.container.layers.include_warm_up()
        if self.workspace.include_ignored():
            self._unread = Unread()
        self._save_build_caches()

    def _package_cache(self) -> AbstractContextManager[PackageCache | None]:
        """Commands have the image's caches in a container, and the user's without a sandbox."""
        if self.container or not self.launcher.sandboxed:
            return nullcontext()
        scope = cache_scope(self.task, self.guards)
        return package_cache(scope, self.workspace.root, self.launcher.temp)

    def _save_build_caches(self) -> None:
        temp = self.launcher.temp
        is_warm = self.launcher.sandboxed and keep_only_build_caches(temp)
        self._warm_temp = SavedFolder(temp, self.private / "warm") if is_warm else None
        self.empty_temp()


@contextmanager
def prepare_testbed(task: Task, guards: Guards, observer: Observer) -> Iterator[Testbed]:
    image, spec = guards.image_for(task, observer), task.manifest.container
    # Two folders, so that no hidden file or solution is next to the workspace.
    with (
        scratch_folder() as exposed,
        scratch_folder() as private,
        open_backend(image, spec) if image and spec else nullcontext() as container,
    ):
        yield Testbed(task, guards, observer, exposed, private, container)
