"""What the runner reports to the CLI or the editor. Events may come from any thread."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from arena_ls.remedies import Remedy
from arena_ls.results.decision.sentences import standing
from arena_ls.results.records.decision import Decision
from arena_ls.results.records.run import Trial
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.usage import TraceEvent
from arena_ls.results.wording import dollars
from arena_ls.system.cancellation import Cancellation
from arena_ls.text.phrases import listed


@dataclass(frozen=True)
class Stage:
    """Work outside a trial: the snapshot, a setup step, the baseline, a part of a proof."""

    message: str


@dataclass(frozen=True)
class Notice:
    """Something that the user should still see when the job is over."""

    message: str
    remedy: Remedy | None = None
    code: str | None = None
    """That of the caveat under which the run's report says it again, if it does."""


@dataclass(frozen=True)
class RunStarted:
    stored: StoredRun
    planned_trials: int


@dataclass(frozen=True)
class TrialStarted:
    task: str
    agent: str
    repeat: int


@dataclass(frozen=True)
class AgentActed:
    trial: TrialStarted
    event: TraceEvent


@dataclass(frozen=True)
class TrialEnded:
    """The trial is on disk. Its score depends on the others, so `conclude` adds it later."""

    trial: Trial


@dataclass(frozen=True)
class RoundEnded:
    """The evidence and the spending so far, in a run that is weighed after each round."""

    round: int
    most_rounds: int
    decision: Decision
    spent_usd: float | None
    """Over the whole run, as far as it is known. None if no trial's cost is."""
    planned_trials: int
    """In place of the count that the run started with, since variants drop out."""

    @property
    def message(self) -> str:
        parts = [standing(self.decision)]
        if dropped := [each.agent for each in self.decision.dropped if each.round == self.round]:
            parts.append(f"dropped {listed(dropped)}")
        if self.spent_usd is not None:
            parts.append(f"{dollars(self.spent_usd)} spent")
        return f"Round {self.round} of {self.most_rounds}: {'; '.join(parts)}"


@dataclass(frozen=True)
class CommitTried:
    """Mining has written a commit's pack, or has refused the commit for a reason."""

    commit: str
    subject: str
    pack: Path | None
    reason: str | None
    message: str
    proven: int
    wanted: int


Event = (
    Stage | Notice | RunStarted | TrialStarted | AgentActed | TrialEnded | RoundEnded | CommitTried
)


@dataclass(frozen=True)
class Observer:
    """Receives a job's events, and can cancel it."""

    tell: Callable[[Event], None] = lambda event: None
    cancellation: Cancellation = field(default_factory=Cancellation)
