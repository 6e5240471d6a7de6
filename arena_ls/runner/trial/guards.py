"""The command policy and the backend under which a task's commands run."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container.images.finding import Image, Images
from arena_ls.execution.backends.protocol import Backend
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.execution.network.hosts import Allowlist
from arena_ls.execution.toolchains.selection import Selection, select
from arena_ls.pack.bundled import TASKPACKS, is_bundled
from arena_ls.pack.dialects.commands import CommandError, split_command
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.judges import command_line
from arena_ls.pack.model import Pack, PackFile
from arena_ls.repository.history import history_folders
from arena_ls.repository.location import Places, locate, top_level
from arena_ls.repository.snapshots.exclusions import own_files
from arena_ls.repository.task import Task
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.run import RunSettings
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.request import Options
from arena_ls.runner.services.programs import with_servers
from arena_ls.settings.user import command_policy
from arena_ls.system.scratch import scratch_root

_IN_CONTAINER = "Commands run in a container."


@dataclass(frozen=True)
class Guards:
    policy: CommandPolicy
    backend: Backend
    """For a pack that has no container."""
    hidden: tuple[Path, ...] = ()
    user_checkout: Path | None = None
    uses_toolchain: bool = True
    """False where an image decides the versions, and not the pack."""
    starts_services: bool = True
    """False where another harness provides them."""
    seal: Allowlist | None = None
    """The hosts that the user allows, if the network is sealed."""
    has_container: bool = False
    images: Images = field(default_factory=Images)

    @classmethod
    def from_options(cls, options: Options) -> "Guards":
        return cls(
            command_policy(allow_eval=options.allow_eval, allow=options.allow),
            choose_backend(options.sandbox),
            hidden=(scratch_root(),),
            seal=options.seal,
        )

    def around(self, pack_file: PackFile, places: Places, *more: Path) -> "Guards":
        """These guards, also hiding the pack's answers and the repository that it came from."""
        checkout = _checkout_of(places.source)
        hidden = (*own_files(pack_file), places.home / ".arena", TASKPACKS, *more)
        hidden += tuple(history_folders(checkout))
        return replace(
            self,
            hidden=self.hidden + hidden,
            user_checkout=checkout,
            has_container=pack_file.pack.container is not None,
        )

    def image_for(self, task: Task, observer: Observer) -> Image | None:
        """Finds or builds the task's image, once for a run. Raises rather than use the host."""
        if task.manifest.container is None:
            return None
        return self.images.of(
            task, lambda message: observer.tell(Stage(message)), observer.cancellation
        )

    def image_record(self, task: Task, observer: Observer) -> ImageRecord | None:
        image = self.image_for(task, observer)
        if image is None:
            return None
        return ImageRecord(
            name=image.name,
            id=image.id,
            digest=image.digest,
            recipe=image.recipe,
            engine=image.engine.kind,
            memory_bytes=image.limits.get("memory"),
            processes=image.limits.get("processes"),
            disk_bytes=image.limits.get("disk"),
        )

    def toolchain_for(self, pack: Pack, observer: Observer) -> Selection:
        """Finds or fetches the versions that the pack asks for."""
        selection = select(
            pack.toolchain if self.uses_toolchain else {},
            self.user_checkout,
            lambda message: observer.tell(Stage(message)),
            observer.cancellation,
        )
        return with_servers(selection) if pack.services and self.uses_toolchain else selection

    def recorded_in(self, settings: RunSettings) -> RunSettings:
        return settings.model_copy(
            update={
                "sandboxed": self.has_container or self.backend.isolates,
                "sandbox_note": _IN_CONTAINER if self.has_container else self.backend.note,
                "network": "sealed" if self.seal else "open",
                "allowed_hosts": self.seal.hosts if self.seal else [],
                "policy_relaxations": self.policy.relaxations,
            }
        )

    def check(self, pack_file: PackFile) -> None:
        """Refuses a pack that could not run, before anything is prepared."""
        if not pack_file.pack.judges:
            raise ArenaError(f"{pack_file.path} has no judge, so it cannot run. Add one.")
        refusals = [
            (label, refusal)
            for label, line in _labelled_commands(pack_file.pack)
            if (refusal := self._refusal(line))
        ]
        refusals += [
            (f"service {service.id}", refusal)
            for service in pack_file.pack.services
            for line in service.commands
            if isinstance(refusal := self._refusal(line), CommandError)
        ]
        if refusals:
            lines = [f"  {label}: {refusal.problem}" for label, refusal in refusals]
            remedy = next((refusal.remedy for _, refusal in refusals if refusal.remedy), None)
            raise ArenaError("\n".join([f"{pack_file.path} cannot run:", *lines]), remedy=remedy)

    def _refusal(self, line: str) -> ArenaError | None:
        try:
            refusal = self.policy.refusal(split_command(line))
        except CommandError as error:
            return error
        return ArenaError(refusal.message, remedy=refusal.remedy) if refusal else None


def least_isolated(guards: Iterable[Guards]) -> Guards:
    """A run is only as sandboxed as that of its packs."""
    return min(guards, key=lambda each: each.has_container)


def places_of(pack_file: PackFile, options: Options) -> Places:
    return locate(pack_file.path, pack_file.pack.repo_source, repo=options.repo, cwd=options.cwd)


def _labelled_commands(pack: Pack) -> list[tuple[str, str]]:
    """Every command that the policy covers, in the order in which they run."""
    return [
        *((f"setup “{step.label}”", step.command) for step in pack.setup_commands),
        *((f"judge {judge.id}", line) for judge in pack.judges if (line := command_line(judge))),
        *((f"teardown “{step.label}”", step.command) for step in pack.teardown_commands),
    ]


def _checkout_of(source: Path) -> Path:
    top = top_level(source)
    # A home folder under version control is not the project.
    return source if top is None or top == Path.home() or is_bundled(source) else top
