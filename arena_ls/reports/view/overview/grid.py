"""Tasks by variants, with the tasks that separate the variants first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from arena_ls.reports.view.rows import shared_mark
from arena_ls.reports.view.task import TaskView
from arena_ls.results.history.rates import count_successes
from arena_ls.results.records.run import Trial
from arena_ls.results.scoring.outcomes import SCORED, passes_untouched
from arena_ls.text.phrases import counted

Sameness = Literal["all-failed", "all-passed", "passes-untouched"]
_SAMENESS: dict[Sameness, str] = {
    "all-failed": "everyone failed",
    "all-passed": "everyone passed",
    "passes-untouched": "passes untouched",
}
_ALONE: dict[Sameness, str] = _SAMENESS | {"all-failed": "failed", "all-passed": "passed"}


@dataclass(frozen=True)
class TrialsCell:
    """One variant's trials of one task."""

    trials: list[Trial]
    missing: int
    """Those that were planned and have not run."""

    @cached_property
    def scored(self) -> int:
        return sum(trial.outcome in SCORED for trial in self.trials)

    @property
    def rate(self) -> float | None:
        return count_successes(self.trials) / self.scored if self.scored else None

    @property
    def mark(self) -> str:
        return shared_mark(Counter(trial.outcome for trial in self.trials))

    @property
    def count(self) -> str:
        return f"{count_successes(self.trials)}/{self.scored}" if self.scored else ""


@dataclass(frozen=True)
class TaskRow:
    task: TaskView
    number: int
    """Its place in the run, from 1."""
    cells: list[TrialsCell]

    @property
    def name(self) -> str:
        return self.task.record.task

    @property
    def gap(self) -> float:
        rates = [cell.rate for cell in self.cells if cell.rate is not None]
        return max(rates, default=0) - min(rates, default=0)

    @cached_property
    def sameness(self) -> Sameness | None:
        """Why it cannot separate the variants. A variant that was not scored might yet differ."""
        if passes_untouched(self.task.record.baseline):
            return "passes-untouched"
        rates = {cell.rate for cell in self.cells}
        return "all-passed" if rates == {1} else "all-failed" if rates == {0} else None


@dataclass(frozen=True)
class TaskGroup:
    """Tasks that do not separate the variants, for one reason."""

    reason: str
    rows: list[TaskRow]
    has_rivals: bool

    @property
    def label(self) -> str:
        tasks = counted(len(self.rows), "task")
        if not self.has_rivals:
            return f"{tasks} ({self.reason})"
        verb = "does" if len(self.rows) == 1 else "do"
        return f"{tasks} {verb} not separate the variants ({self.reason})"

    @property
    def sentence(self) -> str:
        """For a run of one task."""
        return f"The task does not separate the variants ({self.reason})."


@dataclass(frozen=True)
class TaskGrid:
    agents: list[str]
    rows: list[TaskRow]
    """Those with mixed results, widest gap first."""
    groups: list[TaskGroup]


def task_grid(tasks: Sequence[TaskView], agents: list[str]) -> TaskGrid:
    rows = [
        TaskRow(task, number, [trials_cell(task, agent) for agent in agents])
        for number, task in enumerate(tasks, 1)
    ]
    has_rivals = len(agents) > 1
    groups = [
        TaskGroup(reason, alike, has_rivals)
        for sameness, reason in (_SAMENESS if has_rivals else _ALONE).items()
        if (alike := [row for row in rows if row.sameness == sameness])
    ]
    mixed = sorted((row for row in rows if not row.sameness), key=lambda row: -row.gap)
    return TaskGrid(agents, mixed, groups)


def trials_cell(task: TaskView, agent: str) -> TrialsCell:
    trials = [trial for trial in task.trials if trial.agent == agent]
    planned = {each.repeat for each in task.planned if each.agent == agent}
    return TrialsCell(trials, len(planned - {trial.repeat for trial in trials}))
