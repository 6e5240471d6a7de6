"""A prepared workspace for one task, on which agents work and patches are judged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena_ls.execution.launcher import Launcher
from arena_ls.repository.checkout import Workspace
from arena_ls.repository.objects import Edits, ObjectStore
from arena_ls.repository.patches.edits import PatchError, read_patch, write_patch
from arena_ls.repository.task import Task
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.protection.rules import Protection
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.redaction import pack_secrets
from arena_ls.runner.trial.steps import SetupError, run_setup
from arena_ls.system.platform import remove_tree
from arena_ls.system.scratch import scratch_folder


class Testbed:
    """Between uses, its workspace is in the prepared state."""

    def __init__(
        self, task: Task, guards: Guards, observer: Observer, exposed: Path, private: Path
    ) -> None:
        self.task = task
        self.guards = guards
        self.exposed = exposed
        """Holds the workspace and the temporary folder."""
        self.private = private
        """A folder that no agent or judge is shown."""
        name = task.pack.id
        observer.tell(Stage(f"Preparing a workspace for {name}"))
        store = ObjectStore(private / "store", [task.objects], task.manifest.outer_ignores)
        self.workspace = Workspace(exposed / "workspace", private, store, task.manifest.snapshot)
        self.launcher = Launcher(
            self.workspace.root,
            exposed / "tmp",
            backend=guards.backend,
            hidden=guards.hidden,
            user_checkout=guards.user_checkout,
            pass_env=task.pack.env_allow_list,
            own_python=task.manifest.own_python,
            cancellation=observer.cancellation,
        )
        self.empty_temp()
        self.redactor = pack_secrets(task.pack, self.launcher)
        if steps := task.pack.setup_commands:
            failure = run_setup(
                steps, self.launcher, lambda step: observer.tell(Stage(f"Setup: {step.label}"))
            )
            if failure:
                raise SetupError(name, failure.redacted(self.redactor.text))
            self.workspace.include_setup()
            self.empty_temp()
        self.protection = Protection(task.pack, self.workspace, task.manifest.hidden)

    def edits_of(self, patch: Path) -> Edits:
        return read_patch(self.workspace.store, self.workspace.files, patch)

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
        return edits

    def restore(self) -> None:
        self.workspace.restore()
        self.empty_temp()

    def empty_temp(self) -> None:
        remove_tree(self.launcher.temp)
        self.launcher.temp.mkdir(parents=True)


@contextmanager
def prepare_testbed(task: Task, guards: Guards, observer: Observer) -> Iterator[Testbed]:
    # Two folders, so that no hidden file or solution is next to the workspace.
    with scratch_folder() as exposed, scratch_folder() as private:
        yield Testbed(task, guards, observer, exposed, private)
