"""Where a language's programs, registries and caches are."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol


class Store(NamedTuple):
    """A folder that setup installs into, and that later commands need."""

    variable: str
    name: str
    default: str
    """The user's own store, from the home folder."""
    borrowed: tuple[str, ...] = ()
    """Globs of what the workspace's store links to in the user's own."""
    signs: tuple[str, ...] = ("",)
    """What shows that setup has filled the workspace's store."""


class Downloads(NamedTuple):
    """Files that setup fetches into the workspace, of which later setups get copies."""

    folder: str
    """From `CacheFolders.installed`."""
    wanted: Callable[[Path], Callable[[str], bool]]
    """Given a workspace, the test of a path from that folder.

    An agent sees these files, so it must refuse later releases of the project itself.
    """


class CacheFolders(Protocol):
    """Where a sandboxed command may write. The methods follow no link that a command left."""

    root: Path
    cache: Path
    """For what only saves time. Nothing that a trial writes there is kept."""
    installed: Path
    """For what later commands need. It is part of the prepared state."""
    home: Path
    """The user's, which is read-only."""
    host: Mapping[str, str]
    network: bool

    def make_folder(self, folder: Path) -> bool: ...

    def link(self, link: Path, target: Path) -> None: ...

    def create(self, file: Path, content: bytes) -> None: ...


class ImagePart(NamedTuple):
    """Dockerfile lines that add programs to a Debian image that has Python."""

    programs: str
    lines: tuple[str, ...]
    needed_by: str = ""
    """Other programs, which do not work without these."""
    marker: str | None = None
    """A file at the root that calls for this part, whatever the commands are."""


class Judging(NamedTuple):
    """How a task's judges run, for `Toolchain.import_folders`."""

    programs: Collection[str]
    scripts: Collection[str]
    checkout: Path | None
    """The user's own working copy."""
    output_of: Callable[[Sequence[str]], str]
    """What a command prints in the workspace."""


class Toolchain(NamedTuple):
    """Lists of programs and of variables are separated by spaces."""

    program: str = ""
    """What must be on PATH for any recipe to work."""
    installable_programs: str = ""
    """What a project's setup usually installs."""
    fallbacks: tuple[tuple[str, str], ...] = ()
    """A program, and another name under which some systems have it."""
    variables: str = ""
    """The host's variables that every command gets. Version managers' shims need them."""
    registry_variables: str = ""
    """How to reach the package registry, for commands that have the network."""
    refused_variables: str = ""
    """No command gets these, since they load code into a program."""
    path_variables: str = ""
    """Those whose value is a path from the command's folder."""
    program_folders: tuple[Path, ...] = ()
    """Where a project's own programs are, from its folder."""
    installed_programs: tuple[Path, ...] = ()
    """Where a sandboxed setup's programs are, from `CacheFolders.installed`."""
    stores: tuple[Store, ...] = ()
    package_caches: tuple[str, ...] = ()
    """Folders of `CacheFolders.cache` that last between setups. No agent or judge sees them."""
    downloads: tuple[Downloads, ...] = ()
    build_caches: tuple[str, ...] = ()
    """Names in `CacheFolders.cache` that each agent and judging finds as warming up left them."""
    warm_up: Callable[[Sequence[str], Path], Sequence[Sequence[str]]] | None = None
    """Given a judge's command and folder, commands that compile what it needs and run no test.

    They run offline on the untouched snapshot and may fail. Only ignored files of theirs stay.
    """
    installer_settings: Callable[[bool], Mapping[str, str]] | None = None
    """Variables that hold with or without a sandbox, given whether there is a network."""
    command_settings: Callable[[Sequence[str], Mapping[str, str]], Mapping[str, str]] | None = None
    """More variables for a command that has the network, given its words and its variables."""
    proxy_settings: Callable[[str, int, Mapping[str, str]], Mapping[str, str]] | None = None
    """Given a proxy's host and port and a command's variables, what its tools need to use it.

    They are for tools that ignore HTTPS_PROXY, or let a settings file of the user's win over it.
    """
    offline_settings: tuple[tuple[str, str], ...] = ()
    """Variables that make its installers take everything from their caches."""
    package_names: tuple[tuple[str, str], ...] = ()
    """Manifests at the root, each with a regex whose group is the name that it is released as."""
    release_commands: str = ""
    """A regex for a command that downloads a release of the package NAME."""
    release_pages: str = ""
    """A regex for the addresses at which its releases can be read."""
    sandbox_settings: Callable[[CacheFolders], Mapping[str, str]] | None = None
    """Variables that send caches to where a sandboxed command may write."""
    container_settings: Callable[[Path, str, bool], Mapping[str, str]] | None = None
    """Variables for a container, given the workspace, its home and whether there is a network."""
    hooks_that_write: Callable[[], Sequence[Path]] | None = None
    """Folders to hide, since the hooks in them fail where the home folder is read-only."""
    import_folders: Callable[[Judging], list[Path]] | None = None
    """Where the judges import from. Raises ArenaError if they would not see the agent's work."""
    copies_elsewhere: Callable[[Judging], list[str]] | None = None
    """Files outside the workspace that an import of the project's own code can find."""
    stall_signs: str = ""
    """A regex for what an installer prints when the registry does not answer."""
    error_signs: str = ""
    """A regex for a line in which an installer, a compiler or a runner names a failure's cause."""
    mend_install: Callable[[str, str], str | None] | None = None
    """Given a recipe's command and the output of its failure, one that may get further."""
    lost_signs: str = ""
    """A regex for an installer that cannot get a package, whichever version of it runs."""
    missing_packages: tuple[tuple[str, str], ...] = ()
    """What a setup step prints when a system package is missing, and that package."""
    image: tuple[ImagePart, ...] = ()
