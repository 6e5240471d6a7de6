"""Where services run: a copy of the prepared state, which no agent or judge is shown.

So nothing that a service writes is in a patch, and nothing that an agent writes is in a service.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from arena_ls.ecosystems.servers import POSTGRESQL_SOCKETS
from arena_ls.execution.backends.protocol import Backend, BackendWrapper, Launch
from arena_ls.execution.home import home_beside
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Completed
from arena_ls.repository.saved_folder import FolderCopy
from arena_ls.system.files import remove_tree
from arena_ls.system.platform import is_superuser
from arena_ls.system.scratch import short_folder
from arena_ls.system.users import give_to_nobody


class ServiceSite:
    """One for a testbed. It copies nothing until it is used, and later only what has changed."""

    def __init__(self, workspace: Path, private: Path) -> None:
        self._private = private
        self._root = private / "services" / workspace.name
        self._places = {workspace: self._root, home_beside(workspace): home_beside(self._root)}
        self._sockets = private / "sockets"
        self._copies: list[FolderCopy] = []
        self._temp: Path | None = None
        self.unprivileged: set[str] = set()
        """The services that have refused to run as root."""

    def forget(self) -> None:
        """For when the prepared state is another task's."""
        self._copies, self.unprivileged = [], set()

    def refresh(self, launcher: Launcher) -> Launcher:
        """Needs the workspace in its prepared state. Gives that launcher, moved to the copy."""
        temp = self._temp = self._temp or short_folder(self._private)
        # Emptied, since another user could take the name of a folder that is removed.
        for path in temp.iterdir():
            remove_tree(path)
        remove_tree(self._sockets)
        self._sockets.mkdir()
        for copy in self._copies:
            copy.restore()
        self._copies = self._copies or [FolderCopy(*pair) for pair in self._places.items()]
        if launcher.sandboxed:
            # An installation holds absolute paths, so the copy is shown at the original's.
            shown = launcher.through(lambda backend: _BackendWithSubstitutes(backend, self._places))
            return shown.moved_to(launcher.root, temp)
        if self.unprivileged and is_superuser():
            # PostgreSQL wants to own its data.
            for place, copy in zip(self._places.values(), self._copies, strict=True):
                give_to_nobody(place)
                copy.accept()
        return launcher.moved_to(self._root, temp)

    def with_sockets(self, launcher: Launcher) -> Launcher:
        """Bubblewrap's /run is empty, and PostgreSQL and its clients expect a folder there."""
        shared = {POSTGRESQL_SOCKETS: self._sockets}
        return launcher.through(lambda backend: _BackendWithSubstitutes(backend, shared))

    def variables(self, launcher: Launcher) -> dict[str, str]:
        """Without a sandbox, the copy of the home folder has a path of its own."""
        return {} if launcher.sandboxed else {"HOME": str(home_beside(self._root))}


class _BackendWithSubstitutes(BackendWrapper):
    def __init__(self, backend: Backend, substitutes: Mapping[Path, Path]) -> None:
        super().__init__(backend)
        self._substitutes = substitutes

    def run(self, launch: Launch) -> Completed:
        mounts = replace(
            launch.mounts,
            writable=[*dict.fromkeys((*launch.mounts.writable, *self._substitutes))],
            substitutes={**launch.mounts.substitutes, **self._substitutes},
        )
        return self._backend.run(replace(launch, mounts=mounts))
