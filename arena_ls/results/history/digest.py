"""The part of a run that history needs, as plain tuples that are quick to load."""

import json
from collections import Counter
from datetime import UTC
from typing import Any, NamedTuple

from arena_ls.results.records.run import SUCCESSES, Run, TaskRecord, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.scoring.outcomes import passes_untouched
from arena_ls.results.statistics.standings import outcome_key


class TrialDigest(NamedTuple):
    repeat: int
    started_at: str
    success: bool
    retries: int
    score: float | None
    """None for an unscored trial."""
    duration_ms: int | None
    usd: float | None
    cost_quality: str

    @property
    def work(self) -> tuple[int, str]:
        """Identifies the agent's work, which stays the same when it is judged again."""
        return self.repeat, self.started_at


class VariantDigest(NamedTuple):
    """One variant's trials of one task in one run."""

    task: str
    agent: str
    experiment: str
    """Everything that must match for trials to share a row, as canonical JSON."""
    apart: str
    """Unique to this run's work if the agent's identity is unknown, to keep its row apart."""
    script_only: bool
    """Whether it is a `command` agent of the first release, which hashed no more than a script."""
    reported_model: str | None
    pack_hash: str
    snapshot_hash: str
    scripted: bool
    passes_untouched: bool
    won: bool | None
    """None where there was no contest."""
    trials: list[TrialDigest]


class RunDigest(NamedTuple):
    folder: str
    run_id: str
    created_at: str
    """In UTC, so that the texts sort as the times do."""
    rejudged: bool
    problems: list[str]
    entries: list[VariantDigest]

    @staticmethod
    def from_json(fields: list[Any]) -> "RunDigest":
        entries = [
            VariantDigest._make([*entry[:-1], list(map(TrialDigest._make, entry[-1]))])
            for entry in fields[-1]
        ]
        return RunDigest._make([*fields[:-1], entries])


def digest_run(folder: str, run: Run) -> RunDigest:
    entries = [
        entry
        for task in run.tasks
        for variant in run.variants
        for entry in _entries(run, task, variant)
    ]
    return RunDigest(
        folder=folder,
        run_id=run.run_id,
        created_at=run.created_at.astimezone(UTC).isoformat(timespec="microseconds"),
        rejudged=run.rejudge_of is not None,
        problems=[f"The run {folder} is damaged: {cause}" for cause in run.damaged],
        entries=entries,
    )


def unreadable_run(folder: str, problem: str) -> RunDigest:
    return RunDigest(folder, folder, "", rejudged=False, problems=[problem], entries=[])


def _entries(run: Run, task: TaskRecord, variant: VariantRecord) -> list[VariantDigest]:
    trials = [
        trial
        for trial in run.trials
        if (trial.task, trial.agent) == (task.task, variant.agent) and trial.outcome != "cancelled"
    ]
    # An agent that crashed may not have named its model, and its failure belongs with the rest.
    named = Counter(trial.model for trial in trials if trial.model)
    usual = max(named, key=named.__getitem__, default=None)
    by_model: dict[str | None, list[TrialDigest]] = {}
    for trial in trials:
        by_model.setdefault(trial.model or usual, []).append(_digest_trial(trial))
    # The start time identifies the work, so that a rejudged run finds the row of its original.
    began = min((trial.started_at.isoformat() for trial in trials), default="")
    return [
        VariantDigest(
            task=task.task,
            agent=variant.agent,
            experiment=_experiment(run, task, variant),
            apart=began if variant.lock.unpinned else "",
            script_only=variant.lock.adapter == "command" and variant.lock.code is None,
            reported_model=model,
            pack_hash=task.pack_hash,
            snapshot_hash=task.snapshot_hash,
            scripted=variant.tier == "scripted",
            passes_untouched=passes_untouched(task.baseline),
            won=_won(task, variant.agent),
            trials=digests,
        )
        for model, digests in by_model.items()
    ]


def _experiment(run: Run, task: TaskRecord, variant: VariantRecord) -> str:
    settings = variant.lock.model_dump(mode="json") | {
        "code": variant.lock.code or {},
        "identity": task.identity,
        "scoreMode": run.settings.score_mode,
        "retries": run.settings.retries,
        "agentTimeoutMs": run.settings.agent_timeout_ms,
        "tokenBudget": task.token_budget,
        "sandboxed": run.settings.sandboxed,
        "network": run.settings.network,
        "allowedHosts": run.settings.allowed_hosts,
    }
    settings |= {"image": task.image.key} if task.image else {}
    return json.dumps(settings, sort_keys=True, separators=(",", ":"))


def _won(task: TaskRecord, agent: str) -> bool | None:
    """Whether its outcomes alone were the best, with a success. That is weaker than `winner`."""
    standings = task.statistics.standings if task.statistics else []
    ranked = [standing for standing in standings if standing.scored]
    if len(ranked) < 2 or passes_untouched(task.baseline):
        return None
    if all(standing.agent != agent for standing in ranked):
        return None
    # The rank also goes by score, which among equal outcomes is mostly timing noise.
    first, second = ranked[:2]
    return first.agent == agent and first.successes > 0 and outcome_key(first) < outcome_key(second)


def _digest_trial(trial: Trial) -> TrialDigest:
    return TrialDigest(
        repeat=trial.repeat,
        started_at=trial.started_at.isoformat(),
        success=trial.outcome in SUCCESSES,
        retries=trial.retries,
        score=trial.score,
        duration_ms=trial.duration_ms,
        usd=trial.cost.usd,
        cost_quality=trial.cost.quality,
    )
