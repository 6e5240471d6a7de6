"""The backend of one testbed: each command gets a new container, and only setup's are kept."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path

from arena_ls.execution.backends.container import paths
from arena_ls.execution.backends.container.entry import InnerCommand, shell_entry
from arena_ls.execution.backends.container.images.finding import Image
from arena_ls.execution.backends.container.images.layers import Layer, Layers
from arena_ls.execution.backends.container.mounts import mount_options
from arena_ls.execution.backends.container.network import (
    ContainerNetwork,
    hold_network,
    why_out_of_reach,
)
from arena_ls.execution.backends.container.ownership import Owner, owning
from arena_ls.execution.backends.container.running import Container, run_container
from arena_ls.execution.backends.container.users import (
    NOBODY,
    ROOT,
    User,
    acting_user,
    foreign_paths,
    ourselves,
    user_options,
)
from arena_ls.execution.backends.protocol import Launch, Mounts, Network
from arena_ls.execution.process.command import Command, Completed
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.system.files import remove_tree
from arena_ls.system.platform import is_superuser

_LIST_PROGRAMS = 'for d; do for p in "$d"/*; do [ -f "$p" ] && [ -x "$p" ] && echo "$p"; done; done'
_LIST_PRESENT = 'for p; do [ -e "$p" ] && echo "$p"; done'
_LISTING_BYTES = 64 << 20
_MOST_NAMED = 500
_NONE = Mounts()


class ContainerBackend:
    isolates = True

    def __init__(self, image: Image, spec: ContainerSpec, owner: Owner) -> None:
        self.image, self.spec, self.owner = image, spec, owner
        self.note = f"Commands run in a container of {image.name}, through {image.engine.title}."
        self.user = acting_user(image.engine, image.user)
        self.layers = Layers(image.engine, image.id)
        self._engine = image.engine

    def run(self, launch: Launch) -> Completed:
        command, mounts = launch.command, launch.mounts
        path_map = paths.PathMap([*mounts.writable, *mounts.readable])
        name = self.owner.new_name()
        blanks = self.owner.folder / name
        user = self.user_of(command)
        closed = self.image.closed if user == self.image.user else ["/root"] if user.uid else []
        options = [
            *self._network_options(launch),
            *user_options(self._engine, user),
            *mount_options(mounts, blanks, self.spec.workspace_mount, closed),
        ]
        container = replace(self._container(name, options), kept=command.installs)
        listener = launch.on_line
        try:
            completed = run_container(
                container,
                self.owner,
                self._entry(launch, path_map),
                command,
                on_line=listener
                and (lambda stream, line: listener(stream, path_map.outward(line))),
                should_stop=launch.should_stop,
            )
            if container.kept and completed.ending == "exited":
                self.layers.add(name)
        finally:
            remove_tree(blanks)
            self._reclaim([mounts.substitutes.get(path, path) for path in mounts.writable])
        stdout, stderr = map(path_map.outward, (completed.stdout, completed.stderr))
        return replace(completed, stdout=stdout, stderr=stderr)

    def open_network(self, *, routed: bool = False) -> AbstractContextManager[Network]:
        """A routed one has a loopback of its own, and the engine's way out to the web."""
        options = [*(() if routed else ["--network=none"]), *user_options(self._engine, ROOT)]
        holder = self._container(self.owner.new_name(), options)
        return hold_network(replace(holder, image=self.layers.base.image))

    @property
    def needs_routed_network(self) -> bool:
        """Whether an agent beside services must do without our gateway, and can."""
        is_shared = self._engine.configured.get("netns") == "host"
        return bool(why_out_of_reach(self._engine)) and not is_shared

    def user_of(self, command: Command) -> User:
        if command.unprivileged and self.user.uid == 0:
            return acting_user(self._engine, NOBODY)
        return self.user

    def programs_in(self, folders: Sequence[str]) -> list[str]:
        """The paths of the programs in these folders of the image, in order."""
        known = self.layers.current.programs
        if new := [folder for folder in folders if folder not in known]:
            found = self._ask(shell_entry(_LIST_PROGRAMS, *new)).stdout.splitlines()
            known |= {each: [p for p in found if p.rpartition("/")[0] == each] for each in new}
        return [program for folder in folders for program in known[folder]]

    def present(self, places: Collection[str]) -> set[str]:
        """Those of these paths that the image has."""
        known = self.layers.current.present
        if new := [place for place in places if place not in known]:
            found = self._ask(shell_entry(_LIST_PRESENT, *new)).stdout.splitlines()
            known |= {place: place in found for place in new}
        return {place for place in places if known[place]}

    def loader_complaint(self, binary: str, mounts: Mounts) -> str | None:
        """Why a program that was linked against glibc cannot start. It is linked, and not run."""
        completed = self._ask(
            InnerCommand([binary], variables={"LD_TRACE_LOADED_OBJECTS": "1"}), mounts
        )
        lines = [line.strip() for line in f"{completed.stderr}\n{completed.stdout}".splitlines()]
        said = next((line for line in lines if "not found" in line), None)
        return said or (lines[0] or "no reason given" if completed.exit_code else None)

    def _container(self, name: str, options: Sequence[str]) -> Container:
        return Container(
            self._engine, name, self.layers.current.image, [*self.image.options, *options]
        )

    def _network_options(self, launch: Launch) -> Sequence[str]:
        if launch.network is not None:
            assert isinstance(launch.network, ContainerNetwork)
            return [launch.network.option]
        return self._engine.open_network if launch.command.network else ["--network=none"]

    def _entry(self, launch: Launch, path_map: paths.PathMap) -> InnerCommand:
        variables = {k: path_map.variable(k, v) for k, v in launch.environment.items()}
        home = Path(launch.environment.get("HOME", ""))
        is_private = any(folder in home.parents for folder in launch.mounts.writable)
        return InnerCommand(
            list(map(path_map.inward, launch.argv)),
            paths.inside(launch.cwd),
            variables,
            unset=[name for name in self.spec.remote_env if name not in variables],
            home_links=self.image.home if is_private and launch.command.keeps_interpreter else None,
        )

    def _reclaim(self, folders: Sequence[Path]) -> None:
        """Root in a container can leave files that only root in a container can give back."""
        if not self._engine.local or is_superuser() or not (foreign := foreign_paths(folders)):
            return
        us = ourselves(self._engine)
        places = map(paths.inside, foreign if len(foreign) <= _MOST_NAMED else folders)
        # Setup may have replaced chown, so the team's own image does it.
        self._ask(
            InnerCommand(["chown", "-hR", f"{us.uid}:{us.gid}", *places]),
            Mounts(folders),
            self.layers.base,
        )

    def _ask(
        self, entry: InnerCommand, mounts: Mounts = _NONE, layer: Layer | None = None
    ) -> Completed:
        name = self.owner.new_name()
        shown = mount_options(mounts, self.owner.folder / name)
        container = self._container(
            name, ["--network=none", *user_options(self._engine, ROOT), *shown]
        )
        container = replace(container, image=(layer or self.layers.current).image)
        command = Command(entry.argv, stdout_limit=_LISTING_BYTES)
        completed = run_container(container, self.owner, entry, command)
        if completed.ending != "exited":
            raise self._engine.failure(completed.stderr or "a container does not answer")
        return completed


@contextmanager
def open_backend(image: Image, spec: ContainerSpec) -> Iterator[ContainerBackend]:
    with owning(image.engine) as owner:
        backend = ContainerBackend(image, spec, owner)
        try:
            yield backend
        finally:
            backend.layers.close()
