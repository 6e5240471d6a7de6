"""What a run means, worded and ordered. Every report and the editor lay out this one view."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from arena_ls.reports.view.caveats import NO_WINNER, CaveatGroup, group_by_code, merge_caveats
from arena_ls.reports.view.conclusion import STATE_LABELS, Conclusion, brief
from arena_ls.reports.view.rows import PairRow, SuiteRow, VariantRow, describe_test, pair_rows
from arena_ls.reports.view.task import TaskView
from arena_ls.results import wording
from arena_ls.results.design import planned_trials, unknown_rules
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS, SUCCESSES, Run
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
        if suite := self.run.statistics:
            return Conclusion(suite.finding, suite.sentence, suite.winner)
        if self.tasks:
            return self.tasks[0].conclusion
        return Conclusion("no-evidence", "The run has no task.")

    @property
    def rows(self) -> Sequence[VariantRow | SuiteRow]:
        """One for each variant, best first."""
        return self.tasks[0].rows if len(self.tasks) == 1 else self.suite_rows

    @cached_property
    def suite_rows(self) -> list[SuiteRow]:
        suite = self.run.statistics
        if suite is None:
            return []
        retried = Counter(
            trial.agent
            for trial in self.run.trials
            if trial.retries and trial.outcome in SUCCESSES and trial.task not in suite.left_out
        )
        return [SuiteRow(s, s.agent == suite.winner, retried[s.agent]) for s in suite.standings]

    @property
    def suite_test(self) -> str:
        return describe_test(self.run.design.suite_test)

    @property
    def suite_pairs(self) -> list[PairRow]:
        return pair_rows(self.run.statistics.contrasts if self.run.statistics else [])

    @cached_property
    def caveats(self) -> list[Caveat]:
        """Merged. The one that repeats the conclusion's sentence is shortened."""
        short = {"message": NO_WINNER}
        caveats = [
            caveat.model_copy(update=short) if self._repeats_conclusion(caveat) else caveat
            for caveat in self.run.caveats
        ]
        return merge_caveats(caveats, len(self.tasks))

    @property
    def caveats_beside_conclusion(self) -> list[Caveat]:
        """For a layout in which the conclusion itself is right above them."""
        return [caveat for caveat in self.caveats if not self._repeats_conclusion(caveat)]

    @property
    def caveats_by_code(self) -> list[CaveatGroup]:
        return group_by_code(merge_caveats(self.run.caveats, len(self.tasks)))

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
        """Those lost to an outage, a limit or the like, which resuming redoes only if asked to."""
        return sum(trial.ending not in {*JUDGED_ENDINGS, "cancelled"} for trial in self.run.trials)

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
            return self.conclusion.sentence
        return f"The run was {self.state.lower()} after {counted(self.ended_trials, 'trial')}."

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

    def _repeats_conclusion(self, caveat: Caveat) -> bool:
        return caveat.code == "inconclusive" and not (self.is_suite and caveat.task)
