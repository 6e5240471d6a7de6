"""What the command line and the editor ask of the runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from arena_ls.errors import ArenaError
from arena_ls.execution.network.hosts import Allowlist
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.results.records.run import NetworkMode, ScoreMode
from arena_ls.settings.equipment import path_from, private_mcp_files
from arena_ls.settings.project import FILE_NAME, ProjectSettings, load_settings
from arena_ls.text.decoding import decode


@dataclass(frozen=True)
class Options:
    """Where and under which guards a pack's commands run."""

    repo: Path | None = None
    cwd: Path | None = None
    """The repository of a pack that is not in git. Default: the process's own directory."""
    config: Path | None = None
    sandbox: Literal["auto", "require", "off"] | None = None
    """None leaves it to the user's own settings."""
    allow_eval: bool = False
    allow: Sequence[str] = ()
    shown_settings: Mapping[Path, str] = field(default_factory=dict, hash=False)
    """Each arena.toml that is open in an editor, saved or not, by its resolved path."""
    seal: Allowlist | None = None
    """The hosts that the user allows in a sealed run. The runner sets it from a request or run."""

    def with_network(self, network: NetworkMode, allowed_hosts: Sequence[str]) -> "Options":
        allowlist = Allowlist.of(allowed_hosts)
        if network == "open" and allowed_hosts:
            problem = "An open network reaches every host, so allowing one would restrict nothing."
            raise ArenaError(problem, remedy=Remedy("seal"))
        return replace(self, seal=None if network == "open" else allowlist)

    def settings(self, home: Path) -> ProjectSettings:
        return load_settings(home, self.config, shown=self.shown_settings)

    def private_files(self, home: Path) -> list[Path]:
        """The settings and their MCP files, which may hold keys. No snapshot has them."""
        path = (self.config or home / FILE_NAME).absolute()
        text = self.shown_settings.get(path.resolve())
        if text is None:
            text = decode(path.read_bytes()) if path.is_file() else ""
        named = (path_from(path.parent, name) for name in private_mcp_files(text))
        return [*filter(None, [self.config]), *filter(Path.is_file, named)]


@dataclass(frozen=True)
class Comparison:
    packs: Sequence[PackFile]
    agents: Sequence[str]
    options: Options = Options()
    output: Path | None = None
    repeat: int | None = None
    """Default: 1, or at most 10 with `until_decided`."""
    retries: int = 0
    score_mode: ScoreMode = "practical"
    max_concurrency: int | None = None
    """Default: one trial at a time on this machine, or one for each worker of a cluster."""
    agent_timeout_ms: int = 15 * 60 * 1000
    max_cost_usd: float | None = None
    cluster: str | None = None
    until_decided: bool = False
    baseline: str | None = None
    margin: float | None = None
    network: NetworkMode = "open"
    allowed_hosts: Sequence[str] = ()

    @property
    def guarded_options(self) -> Options:
        return self.options.with_network(self.network, self.allowed_hosts)


@dataclass(frozen=True)
class Extension:
    repeat: int
    """The new total."""
    until_decided: bool = False
    """Whether a run of fixed size is to stop at its decision from now on."""
