"""What we must know about one agent CLI. `CliAgent` does the rest, the same for all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arena_ls.agents.equipment.placement import Placement
from arena_ls.agents.home import Layout, PrivateHome
from arena_ls.agents.tables import Table, read_table
from arena_ls.agents.transcript import Transcript
from arena_ls.results.records.variants import Billing
from arena_ls.settings.mcp import McpServer
from arena_ls.settings.project import Variant


@dataclass(frozen=True)
class Route:
    """A provider profile, with its key's value."""

    base_url: str
    key: str = field(repr=False)


@dataclass(frozen=True)
class Setup:
    """What one invocation is made from."""

    variant: Variant
    route: Route | None
    prompt: str
    home: PrivateHome
    folder: Path
    """For the CLI's logs and reports: private, and outside the workspace."""
    variables: Mapping[str, str] = field(repr=False)
    """The variant's own variables, and those of the host that hold the login."""
    sandboxed: bool
    succeeds: Callable[[Sequence[str]], bool]
    """Runs the CLI with these arguments, outside the agent's measured time."""
    servers: Mapping[str, McpServer] = field(default_factory=dict, repr=False)
    """The variant's MCP servers, ready to start."""
    sealed: bool = False
    """Whether every tool that searches or fetches the web must be off."""
    workspace: Path | None = None
    as_root: bool = False

    @property
    def environment(self) -> dict[str, str]:
        """`variables`, over those that the CLI loads from the user's files."""
        return {**self.home.file_variables, **self.variables}

    def repository_settings(self, name: str) -> Table:
        return (read_table(self.workspace / name) if self.workspace else None) or {}


@dataclass(frozen=True)
class Invocation:
    arguments: Sequence[str]
    permissions: str
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    prompt_on_stdin: bool = True
    base_url: str | None = None
    """Where the user's own settings send model calls, if not to the vendor."""


@dataclass(frozen=True)
class Keyring:
    """What to tell a user whose login seems to be in a keyring, if a trial finds no other."""

    problem: str
    next_step: str


@dataclass(frozen=True)
class Account:
    """Where the user's own login sends model calls, and who pays for them."""

    hosts: Sequence[str] = ()
    """URLs or names, for the model and for renewing the login. Empty if they are not known."""
    billing: Billing | None = None
    keyring: Keyring | None = None
    leak: str = ""
    """How one of the hosts can also serve a task's answer, as in `could reach GitHub's API`."""
    variables: Mapping[str, str] | None = field(default=None, repr=False)
    """Those in force, where they are not `Setup.environment`."""


@dataclass(frozen=True)
class Login:
    how: str
    """What the user should do if there is none."""
    variables: Sequence[str] = ()
    """Host variables that each amount to a login."""
    related: Sequence[str] = ()
    """Host variables that go with a login, such as a region. `*` matches any letters."""
    status: Sequence[str] = ()
    """Arguments that make the CLI exit non-zero if it has no login."""
    models: Sequence[str] = ()
    """Host variables that choose a model. They go with the login, and into the lock."""
    needs: Callable[[str, Mapping[str, str], PrivateHome], Sequence[str]] | None = None
    """More host variables, for this model and with these variables and settings."""
    account: Callable[[Setup], Account] | None = None
    """Not called for a variant with a provider."""
    locate: Callable[[PrivateHome], Mapping[str, str]] | None = None
    """Variables that lead the CLI to a login which cannot be copied into its private home."""


@dataclass(frozen=True)
class Adapter:
    programs: Sequence[str]
    """The program's names, newest first."""
    install: str
    login: Login
    layout: Layout
    invoke: Callable[[Setup], Invocation]
    transcript: Callable[[Path], Transcript]
    """Takes `Setup.folder`."""
    tested_version: str | None = None
    tokens: bool = True
    cost: bool = False
    trace: Literal["tool calls", "messages", "final message"] = "tool calls"
    instructions: Sequence[str] = ()
    """The files and folders of a repository that steer it. `**/NAME` means at any depth."""
    litter: Sequence[str] = ()
    needs_model: bool = False
    warm_up: Sequence[str] = ()
    """Arguments that make it do its one-time unpacking, which is not the agent's own time."""
    reasoning_flag: str | None = None
    """For a CLI that only warns of a bad value. The preflight tries it with `--version`."""
    placement: Placement = field(default_factory=Placement)
    seals: bool = False
    """Whether `invoke` honours `Setup.sealed`. If not, a sealed run refuses the CLI."""


def option(flag: str, value: object) -> list[str]:
    return [] if value is None else [flag, str(value)]
