"""Each variant over the whole run, whether that has one task or many."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.reports.view.overview.failures import failure_modes
from arena_ls.reports.view.rows import places, shared_mark
from arena_ls.results import wording
from arena_ls.results.caveats.audit import disagrees
from arena_ls.results.history.rates import Sample
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN
from arena_ls.results.records.run import SUCCESSES, Run, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.text.phrases import counted, listed

_MOST_FAILURE_MODES = 2


@dataclass(frozen=True, eq=False)
class SummaryRow:
    variant: VariantRecord
    is_choice: bool
    trials: list[Trial]
    """On the tasks that count, unscored ones included."""
    sample: Sample
    task_count: int
    """Of the tasks that count."""
    modes: list[tuple[str, int]]
    dropped_after: int | None
    """The last round that it ran in, if it was beaten before the run ended."""

    @property
    def agent(self) -> str:
        return self.variant.agent

    @property
    def equipment(self) -> list[str]:
        """The instructions, skills and servers that it brings."""
        return self.variant.equipment.phrases if self.variant.equipment else []

    @property
    def mark(self) -> str:
        return shared_mark(Counter(trial.outcome for trial in self.trials))

    @property
    def successes(self) -> str:
        if not self.sample.trials:
            return "not scored" if self.trials else "did not run"
        return f"{self.sample.successes} of {len(self.sample.trials)}"

    @property
    def rate(self) -> str:
        return wording.percent(self.sample.rate) if self.sample.trials else ""

    @property
    def interval(self) -> str:
        return wording.interval(self.sample.interval) if self.sample.trials else ""

    @property
    def cost_per_success(self) -> str:
        sample = self.sample
        if sample.cost.usd is not None and not sample.successes:
            return "no success"
        return wording.dollars(sample.cost_per_success, sample.cost.quality) if self.rate else ""

    @property
    def lost_usd(self) -> float:
        """Spent on trials with no verdict. An outage's bill says nothing of the variant's price."""
        unjudged = (trial for trial in self.trials if trial.outcome not in SCORED)
        replaced = sum(trial.replaced_usd for trial in self.trials)
        return replaced + sum(trial.cost.usd or 0 for trial in unjudged)

    @property
    def time(self) -> str:
        return wording.duration(self.sample.median_ms) if self.sample.trials else ""

    @property
    def failures(self) -> str:
        """`fixed nothing (3), crashed (1)`."""
        shown, rest = self.modes[:_MOST_FAILURE_MODES], self.modes[_MOST_FAILURE_MODES:]
        shown += rest if len(rest) < 2 else [("other", sum(count for _, count in rest))]
        if len(self.sample.trials) == 1:
            return "".join(mode for mode, _ in shown)
        return ", ".join(f"{mode} ({count})" for mode, count in shown)

    @property
    def notes(self) -> list[str]:
        """Why its figures may mislead, or are not like for like with the other rows."""
        scored, tasks = self.sample.trials, len(self.sample.by_task)
        retried = sum(bool(trial.retries) and trial.outcome in SUCCESSES for trial in scored)
        unscored = sum(trial.outcome == "unscored" for trial in self.trials)
        disputed = sum(map(disagrees, scored))
        suspicious = sum(bool(trial.suspicious_lines) for trial in scored)
        notes = {
            f"dropped after round {self.dropped_after}": self.dropped_after is not None,
            f"scored on {tasks} of {self.task_count} tasks": 0 < tasks < self.task_count,
            f"{unscored} unscored": bool(unscored and scored),
            f"{counted(retried, 'success', 'successes')} on a retry": bool(retried),
            f"{counted(disputed, 'verdict')} disputed": bool(disputed),
            counted(suspicious, "suspicious patch", "suspicious patches"): bool(suspicious),
        }
        return [note for note, applies in notes.items() if applies]

    @property
    def short_result(self) -> str:
        if not self.sample.trials:
            return "not scored"
        if len(self.sample.trials) == 1:
            return "succeeded" if self.sample.successes else "failed"
        return f"succeeded {self.successes}"

    @property
    def line(self) -> str:
        """The whole row, where there are no columns."""
        if not self.sample.trials:
            return self.successes
        parts = [f"{self.successes} succeeded ({self.interval})", *self.notes]
        if self.sample.cost_per_success is not None:
            parts.append(f"{self.cost_per_success} a success")
        return " · ".join(filter(None, [*parts, self.time, self.failures]))


def variant_order(run: Run) -> list[str]:
    """Best first, and the same on every task. Equals stay in the order that the user gave."""
    given = [variant.agent for variant in run.variants]
    if run.state == "running" or not run.tasks:
        # Rows that followed the results would jump about.
        return given
    if run.statistics:
        return [standing.agent for standing in run.statistics.standings]
    ranks = places(run.tasks[0])
    return sorted(given, key=lambda agent: ranks.get(agent, len(given) + 1))


def summary_rows(run: Run) -> list[SummaryRow]:
    """Tasks that pass untouched say nothing about anyone, so they count only if all do."""
    left_out = run.statistics.left_out if run.statistics else []
    tasks = {task.task: task for task in run.tasks}
    tasks = {name: task for name, task in tasks.items() if name not in left_out} or tasks
    choice = run.decision and run.decision.choice
    dropped = {each.agent: each.round for each in run.decision.dropped} if run.decision else {}
    variants = {variant.agent: variant for variant in run.variants}
    rows = []
    for agent in variant_order(run):
        own = [trial for trial in run.trials if trial.agent == agent and trial.task in tasks]
        sample = Sample.of(own)
        modes = failure_modes(sample.trials, tasks)
        variant, last_round = variants[agent], dropped.get(agent)
        rows.append(
            SummaryRow(variant, agent == choice, own, sample, len(tasks), modes, last_round)
        )
    return rows


def table_notes(run: Run, rows: Sequence[SummaryRow]) -> list[str]:
    """What a reader needs in order not to misread the rows."""
    is_sequential = run.design.stopping_rule != FIRST_RELEASE_DESIGN.stopping_rule
    lost = listed(
        [f"{wording.dollars(row.lost_usd)} that {row.agent} spent" for row in rows if row.lost_usd]
    )
    notes = {
        f"Cost per success leaves out {lost} on unscored, cancelled or redone trials.": bool(lost),
        "A cost that starts with ~ is an estimate.": any(
            row.sample.cost.quality == "estimated" for row in rows
        ),
        "In a rate each task counts once, however many of its trials were scored.": not all(
            row.sample.is_balanced for row in rows
        ),
        "The intervals do not allow for stopping early; the decision does.": is_sequential,
    }
    return [note for note, applies in notes.items() if applies]
