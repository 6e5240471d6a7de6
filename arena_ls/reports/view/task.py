"""What one task of a run means, worded and ordered."""

from dataclasses import dataclass
from functools import cached_property

from arena_ls.reports.view.caveats import CaveatGroup, caveats_to_show
from arena_ls.reports.view.conclusion import (
    SHORT_LINE,
    STATE_LABELS,
    Conclusion,
    brief,
    of_decision,
    of_statistics,
)
from arena_ls.reports.view.judges import GridRow, JudgeFailure, group_failures, judge_grid
from arena_ls.reports.view.overview.variants import variant_order
from arena_ls.reports.view.rows import PairRow, VariantRow, describe_test, pair_rows, places
from arena_ls.reports.view.trials import EarlyEnding, early_endings
from arena_ls.results import wording
from arena_ls.results.design import PlannedTrial, planned_trials
from arena_ls.results.records.run import Run, TaskRecord, Trial


@dataclass(frozen=True, eq=False)
class TaskView:
    run: Run
    record: TaskRecord
    only_agent: str | None = None
    only_repeat: int | None = None
    """These two narrow the trials that are detailed, and no figure."""

    @cached_property
    def conclusion(self) -> Conclusion:
        if self.run.decision and len(self.run.tasks) == 1:
            return of_decision(self.run.decision)
        if statistics := self.record.statistics:
            return of_statistics(statistics.finding, statistics.sentence, self.record.winner)
        return of_statistics("no-evidence", "No trial was scored.", None)

    @cached_property
    def rows(self) -> list[VariantRow]:
        standings = self.record.statistics.standings if self.record.statistics else []
        ranks = places(self.record)
        rows = (VariantRow(standing, ranks.get(standing.agent)) for standing in standings)
        return sorted(rows, key=lambda row: self.agents.index(row.agent))

    @property
    def is_scored(self) -> bool:
        return any(row.place for row in self.rows)

    @property
    def repeated_rows(self) -> list[VariantRow]:
        return [row for row in self.rows if row.standing.scored > 1]

    @cached_property
    def agents(self) -> list[str]:
        return variant_order(self.run)

    @property
    def test(self) -> str:
        return describe_test(self.run.design.task_test)

    @property
    def pairs(self) -> list[PairRow]:
        return pair_rows(self.record.statistics.contrasts if self.record.statistics else [])

    @cached_property
    def planned(self) -> list[PlannedTrial]:
        return planned_trials(self.run, self.record.task)

    @cached_property
    def trials(self) -> list[Trial]:
        trials = [
            trial
            for trial in self.run.trials
            if trial.task == self.record.task
            and self.only_agent in (None, trial.agent)
            and self.only_repeat in (None, trial.repeat)
        ]
        return sorted(trials, key=lambda t: (self.agents.index(t.agent), t.repeat))

    @property
    def caveats(self) -> list[CaveatGroup]:
        own = [
            caveat
            for caveat in self.run.caveats
            if caveat.task in (None, self.record.task)
            and (caveat.agent is None or self.only_agent in (None, caveat.agent))
        ]
        return caveats_to_show(own)

    @cached_property
    def grid(self) -> list[GridRow]:
        return judge_grid(self.record, self.trials, self.agents)

    @cached_property
    def failures(self) -> list[JudgeFailure]:
        return group_failures(self.trials)

    def failures_of(self, trial: Trial) -> list[tuple[int, JudgeFailure]]:
        """Each with its place among the task's failures, from 1."""
        numbered = enumerate(self.failures, 1)
        return [(n, failure) for n, failure in numbered if any(t is trial for t in failure.trials)]

    @property
    def early_endings(self) -> list[EarlyEnding]:
        return early_endings(self.trials, self.run.variants)

    @property
    def teardown_failures(self) -> list[str]:
        return list(dict.fromkeys(line for each in self.trials for line in each.teardown_failures))

    @property
    def dropped(self) -> dict[str, str]:
        """The components left out of every score, each with the reason."""
        breakdown = next((trial.breakdown for trial in self.trials if trial.breakdown), None)
        parts = breakdown.dropped if breakdown else []
        return {wording.COMPONENT_LABELS[part.name]: part.reason for part in parts}

    @property
    def brief(self) -> str:
        if self.run.state != "complete":
            return wording.trials_done(self.run, self.record.task)
        return brief(self.conclusion, self.rows, " this task")

    @property
    def ranking_line(self) -> str:
        """Every variant's place and the conclusion, on one line."""
        rows = sorted(self.rows, key=lambda row: row.place or len(self.rows) + 1)
        tasks = len(self.run.tasks)
        if self.run.state == "running":
            rows = [row for row in rows if row.standing.outcomes]
        ending, without_winner = "", self.conclusion.without_winner.lower()
        if self.run.state != "complete":
            ending = STATE_LABELS[self.run.state].lower()
        elif self.conclusion.winner:
            # Among many tasks, chance alone gives one a winner.
            ending = self.conclusion.headline + (f" this task of {tasks}" if tasks > 1 else "")
        elif self.conclusion.finding == "passes-untouched":
            ending = f"{without_winner}: the untouched repository passes"
        elif self.run.decision and self.run.decision.choice:
            ending = f"over {tasks} tasks, {self.run.decision.headline}"
        elif len(rows) > 1:
            ending = without_winner
        ranks = " · ".join(map(_place, rows))
        # If the line is cut off, a first place must not show without the conclusion.
        parts = (ending, ranks) if len(ranks) > SHORT_LINE else (ranks, ending)
        return " · ".join(filter(None, parts))

    def trial_line(self, trial: Trial) -> str:
        """A score depends on the rivals, so it is held back until they have all ended."""
        parts: list[str] = [trial.outcome]
        if self.run.state != "running":
            if trial.score is not None:
                parts.append(wording.score(trial.score))
            if self.run.settings.repeat == 1 and trial.agent == self.record.winner:
                parts.append("winner")
        return " · ".join(parts)


def _place(row: VariantRow) -> str:
    if row.score is None:
        return f"{row.agent}: {row.result}"
    return f"{row.place}. {row.agent}: {row.result} ({row.score.middle})"
