"""What a judge is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_ls.execution.launcher import Launcher
from arena_ls.judges.recording import Recording
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.usage import Tokens


@dataclass(frozen=True)
class JudgeContext:
    """A workspace that holds the prepared state, the judged edits and the hidden files."""

    launcher: Launcher
    policy: CommandPolicy
    judged_files: Sequence[str] = ()
    """The changed files that take part in judging."""
    protected_edits: Sequence[str] = ()
    """The changed files that were left out. Only `forbiddenPaths` sees them."""
    tokens: Tokens | None = None
    """None where no agent made the patch, as in a baseline or a proof."""
    token_budget: float | None = None
    """The budget that beats a judge's own."""
    baseline: Sequence[JudgeResult] = ()
    """Empty while the baseline itself is judged."""
    is_protected: Callable[[str], bool] = lambda path: True
    """Whether a file is out of the agent's hands, so that its tests must go on running."""
    is_protected_inline: Callable[[str, str], bool] = lambda test, path: False
    """The same for one test inside a source file, given its id and that file."""
    user_checkout: Path | None = None
    """Tests that import code from here are judging the wrong copy."""
    recording: Recording | None = None

    @property
    def root(self) -> Path:
        return self.launcher.root

    def protects_test(self, test: str, path: str) -> bool:
        return self.is_protected(path) or self.is_protected_inline(test, path)

    def in_baseline(self, judge_id: str) -> JudgeResult | None:
        return next((result for result in self.baseline if result.id == judge_id), None)
