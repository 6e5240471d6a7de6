"""What the front doors ask of the runner."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from arena_ls.pack.model import PackFile
from arena_ls.results.records import ScoreMode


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


@dataclass(frozen=True)
class Comparison:
    packs: Sequence[PackFile]
    agents: Sequence[str]
    options: Options = Options()
    output: Path | None = None
    repeat: int = 1
    retries: int = 0
    score_mode: ScoreMode = "practical"
    max_concurrency: int | None = None
    """Default: one trial at a time on this machine, or one for each worker of a cluster."""
    agent_timeout_ms: int = 15 * 60 * 1000
    max_cost_usd: float | None = None
    cluster: str | None = None
