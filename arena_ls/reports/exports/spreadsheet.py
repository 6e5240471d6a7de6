"""Runs as CSV, with a row for each trial. What is unknown is empty."""

import csv
import io
import re
from collections.abc import Callable
from datetime import UTC

from arena_ls.reports.view.caveats import caveats_on
from arena_ls.reports.view.overview.failures import failure_mode
from arena_ls.results.records.evidence import Verdict
from arena_ls.results.records.run import SUCCESSES, Run, TaskRecord, Trial
from arena_ls.results.records.variants import VariantLock
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.results.store.runs import StoredRun
from arena_ls.text.legible import legible

# A spreadsheet evaluates such a cell. Some also start a new cell at a semicolon or a tab.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\n]))(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")

_COLUMNS: dict[str, Callable[[Run, Trial], str | float | None]] = {
    "runId": lambda run, trial: run.run_id,
    "task": lambda run, trial: trial.task,
    "agent": lambda run, trial: trial.agent,
    "adapter": lambda run, trial: trial.adapter,
    "version": lambda run, trial: _lock(run, trial).version,
    "model": lambda run, trial: trial.model or _lock(run, trial).model,
    "repeat": lambda run, trial: trial.repeat,
    "retries": lambda run, trial: trial.retries,
    "ending": lambda run, trial: trial.ending,
    "outcome": lambda run, trial: trial.outcome,
    "success": lambda run, trial: None if trial.score is None else int(trial.outcome in SUCCESSES),
    "score": lambda run, trial: trial.score,
    "scoreMode": lambda run, trial: run.settings.score_mode,
    "durationMs": lambda run, trial: trial.duration_ms,
    "costUsd": lambda run, trial: trial.cost.usd,
    "costQuality": lambda run, trial: trial.cost.quality,
    "inputTokens": lambda run, trial: trial.tokens.input,
    "cacheReadTokens": lambda run, trial: trial.tokens.cache_read,
    "cacheWriteTokens": lambda run, trial: trial.tokens.cache_write,
    "outputTokens": lambda run, trial: trial.tokens.output,
    "tokensQuality": lambda run, trial: trial.tokens.quality,
    "changedFiles": lambda run, trial: len(trial.changed_files) if trial.judges else None,
    "failedJudges": lambda run, trial: _judges(trial, "failed"),
    "errorJudges": lambda run, trial: _judges(trial, "error"),
    "message": lambda run, trial: trial.message[:2000],
    "caveats": lambda run, trial: " ".join(
        dict.fromkeys(caveat.code for caveat in caveats_on(run, trial))
    ),
    "failure": lambda run, trial: _failure(run, trial),
    "mark": lambda run, trial: trial.mark,
    "startedAt": lambda run, trial: trial.started_at.astimezone(UTC).isoformat(timespec="seconds"),
    "taskVersion": lambda run, trial: _task(run, trial).identity,
    "rejudgeOf": lambda run, trial: run.rejudge_of,
    "replacedUsd": lambda run, trial: trial.replaced_usd or None,
    "network": lambda run, trial: run.settings.network,
    "blockedHosts": lambda run, trial: " ".join(trial.blocked_hosts),
}


def spreadsheet(*runs: StoredRun) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for run in (stored.load() for stored in runs):
        writer.writerows(_row(run, trial) for trial in run.trials)
    return text.getvalue()


def _row(run: Run, trial: Trial) -> list[str | float | None]:
    cells = (read(run, trial) for read in _COLUMNS.values())
    return [_FORMULA.sub("'", legible(cell)) if isinstance(cell, str) else cell for cell in cells]


def _task(run: Run, trial: Trial) -> TaskRecord:
    return next(task for task in run.tasks if task.task == trial.task)


def _failure(run: Run, trial: Trial) -> str | None:
    has_failed = trial.outcome in SCORED - SUCCESSES
    return failure_mode(trial, _task(run, trial)) if has_failed else None


def _lock(run: Run, trial: Trial) -> VariantLock:
    return next(variant.lock for variant in run.variants if variant.agent == trial.agent)


def _judges(trial: Trial, verdict: Verdict) -> str:
    return " ".join(judge.id for judge in trial.judges if judge.verdict == verdict)
