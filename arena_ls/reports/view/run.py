"""What a run means, worded and ordered. Every report and the editor lay out this one view."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from arena_ls.reports.view.caveats import CaveatGroup, caveats_to_show
from arena_ls.reports.view.conclusion import (
    STATE_LABELS,
    Conclusion,
    brief,
    of_decision,
    of_statistics,
)
from arena_ls.reports.view.overview.grid import TaskGrid, task_grid
from arena_ls.reports.view.overview.plot import Plot, success_plot
from arena_ls.reports.view.overview.progress import (
    ExtensionOffer,
    LiveFigure,
    extension_offer,
    live_figures,
)
from arena_ls.reports.view.overview.variants import SummaryRow, summary_rows, table_notes
from arena_ls.reports.view.rows import PairRow, describe_test, pair_rows
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.trials import EarlyEnding, early_endings
from arena_ls.results import wording
from arena_ls.results.design import planned_trials, unknown_rules
from arena_ls.results.records.run import JUDGED_ENDINGS, SUCCESSES, Run
from arena_ls.results.stops import refused_trials, stop_sentences
from arena_ls.text.phrases import counted

RunAction = Literal["resume", "rerun", "rejudge"]


@dataclass(frozen=True, eq=False)
class RunView:
    """Each part is worked out when first read, so a list of runs pays only for its headings."""

    run: Run

    @cached_property
    def tasks(self) -> list[TaskView]:
        return [TaskView(self.run, record) for record in self.run.tasks]

    @property
    def is_suite(self) -> bool:
        return len(self.run.tasks) > 1

    @property
    def title(self) -> str:
        tasks = self.run.tasks
        if len(tasks) == 1:
            return tasks[0].title or tasks[0].task
        return f"{counted(len(self.run.variants), 'variant')} on {counted(len(tasks), 'task')}"

    @property
    def started_at(self) -> datetime:
        """In UTC, since the reader may be anywhere."""
        return self.run.created_at.astimezone(UTC)

    @cached_property
    def conclusion(self) -> Conclusion:
        if self.run.decision:
            return of_decision(self.run.decision)
        if suite := self.run.statistics:
            return of_statistics(suite.finding, suite.sentence, suite.winner)
        if self.tasks:
            return self.tasks[0].conclusion
        return of_statistics("no-evidence", "The run has no task.", None)

    @cached_property
    def rows(self) -> list[SummaryRow]:
        """One for each variant, best first."""
        return summary_rows(self.run)

    @property
    def table_note(self) -> str:
        same = [] if self.is_suite or len(self.rows) < 2 else self.grid.groups
        return " ".join([*(group.sentence for group in same), *table_notes(self.run, self.rows)])

    @cached_property
    def plot(self) -> Plot | None:
        return success_plot(self.rows)

    @cached_property
    def grid(self) -> TaskGrid:
        return task_grid(self.tasks, [row.agent for row in self.rows])

    @property
    def unscored_endings(self) -> list[EarlyEnding]:
        """Over all tasks, since a lost login or a missing agent concerns none of them."""
        endings = early_endings(self.run.trials, self.run.variants, numbered=not self.is_suite)
        return [ending for ending in endings if ending.first.outcome == "unscored"]

    @property
    def in_general(self) -> str:
        """What a suite says of tasks other than its own."""
        sentence = self.run.statistics.sentence if self.run.statistics else ""
        return "" if sentence == self.conclusion.sentence else sentence

    @property
    def suite_test(self) -> str:
        return describe_test(self.run.design.suite_test)

    @property
    def suite_pairs(self) -> list[PairRow]:
        return pair_rows(self.run.statistics.contrasts if self.run.statistics else [])

    @cached_property
    def caveats(self) -> list[CaveatGroup]:
        return caveats_to_show(self.run.caveats, len(self.tasks))

    @property
    def repeats_to_decide(self) -> int | None:
        """In all, where extending the run may decide it."""
        run = self.run
        can_extend = run.state == "complete" and not run.rejudge_of
        return run.decision.repeats_to_decide if run.decision and can_extend else None

    @property
    def extension(self) -> ExtensionOffer | None:
        return extension_offer(self.run)

    @property
    def live_figures(self) -> list[LiveFigure]:
        return live_figures(self.run)

    @property
    def state(self) -> str:
        """Empty for a complete run."""
        return STATE_LABELS[self.run.state]

    @property
    def planned_trials(self) -> int:
        return len(planned_trials(self.run))

    @property
    def ended_trials(self) -> int:
        return sum(trial.outcome != "cancelled" for trial in self.run.trials)

    @property
    def unjudged_trials(self) -> int:
        """Those lost to an outage, a limit or the like."""
        return sum(trial.ending not in {*JUDGED_ENDINGS, "cancelled"} for trial in self.run.trials)

    @property
    def kept_trials(self) -> int:
        """The unjudged ones that resuming redoes only if asked to."""
        return self.unjudged_trials - len(refused_trials(self.run))

    @property
    def stops(self) -> list[str]:
        """Each variant that its provider stopped: why, and what to do."""
        return list(stop_sentences(self.run).values())

    @property
    def progress(self) -> str:
        return wording.trials_done(self.run)

    @property
    def trial_counts(self) -> str:
        """Over all variants. An unscored trial is no failure, so it is counted apart."""
        outcomes = Counter(trial.outcome for trial in self.run.trials)
        scored = self.ended_trials - outcomes["unscored"]
        successes = sum(outcomes[outcome] for outcome in SUCCESSES)
        parts = [
            f"{successes} of {scored} succeeded" if scored else "",
            f"{outcomes['unscored']} unscored" if outcomes["unscored"] else "",
            self.run.state.replace("-", " ") if self.state else "",
        ]
        return ", ".join(filter(None, parts)) or "no trials"

    @property
    def brief(self) -> str:
        if not self.state:
            return brief(self.conclusion, self.rows)
        return f"{'Running' if self.run.state == 'running' else self.state} · {self.progress}"

    @property
    def notice(self) -> str:
        """What to tell the user when the run ends."""
        if not self.state:
            return " ".join([self.conclusion.in_full, *self.stops])
        ended = f"The run was {self.state.lower()} after {counted(self.ended_trials, 'trial')}."
        return " ".join([ended, *self.stops])

    @property
    def actions(self) -> list[RunAction]:
        """What can be done with the run now."""
        run = self.run
        if run.state == "running":
            return []
        can_run = not unknown_rules(run.design)
        has_more = run.state != "complete" or self.unjudged_trials > 0
        possible: dict[RunAction, bool] = {
            "resume": can_run and has_more and not run.rejudge_of,
            "rerun": can_run,
            "rejudge": any(trial.ending in JUDGED_ENDINGS for trial in run.trials),
        }
        return [action for action, is_possible in possible.items() if is_possible]
