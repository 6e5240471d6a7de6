"""Trials summed up across runs. They share a row only if they were the same experiment."""

import json
import statistics
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from arena_ls.results.caveats.catalogue import by_weight
from arena_ls.results.history.digest import RunDigest, TrialDigest, VariantDigest
from arena_ls.results.history.index import read_digests
from arena_ls.results.history.records import Change, History, HistoryRow, TrendPoint
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.scoring.scores import round_score
from arena_ls.results.statistics.binomial import wilson_interval
from arena_ls.text.phrases import listed


class _Sample(NamedTuple):
    run: RunDigest
    entry: VariantDigest


def load_history(runs: Path, *, trends: bool = False) -> History:
    digests = sorted(read_digests(runs), key=lambda run: (run.created_at, run.folder))
    rows = []
    previous: dict[tuple[str, str], list[_Sample]] = {}
    groups = _group(digests)
    for samples in groups:
        entry = samples[0].entry
        rows.append(_row(samples, previous.get((entry.task, entry.agent)), trends=trends))
        previous[entry.task, entry.agent] = samples
    return History(
        runs=sum(bool(run.entries) for run in digests),
        rows=_in_order(rows),
        caveats=by_weight([*_caveats(digests, rows), *_identity_caveats(groups)]),
    )


def _group(digests: Sequence[RunDigest]) -> list[list[_Sample]]:
    """Each row's samples, oldest first, in the order in which the rows began."""
    experiments: dict[tuple[str, str, str, str], list[_Sample]] = {}
    for run in digests:
        for entry in run.entries:
            key = (entry.task, entry.agent, entry.experiment, entry.apart)
            experiments.setdefault(key, []).append(_Sample(run, entry))
    groups = [
        group
        for samples in experiments.values()
        for group in _by_model(_without_duplicates(samples))
    ]
    return sorted(groups, key=lambda samples: samples[0].run.created_at)


def _without_duplicates(samples: Sequence[_Sample]) -> list[_Sample]:
    """Work that was judged again counts by its latest verdict, and a copied run counts once."""
    samples = list({(s.run.run_id, s.entry.reported_model): s for s in samples}.values())
    rejudged = {trial.work for s in samples if s.run.rejudged for trial in s.entry.trials}
    if not rejudged:
        return samples
    latest: dict[tuple[int, str], TrialDigest] = {}
    for trial in (trial for s in samples for trial in s.entry.trials if trial.work in rejudged):
        # A patch that could not be judged again keeps the verdict that it had.
        if trial.score is not None or trial.work not in latest:
            latest[trial.work] = trial
    return [
        _Sample(run, entry._replace(trials=trials))
        for run, entry in samples
        if (trials := [trial for trial in entry.trials if latest.get(trial.work, trial) is trial])
    ]


def _by_model(samples: Sequence[_Sample]) -> list[list[_Sample]]:
    """Splits where the agent reported another model, as when an alias or a default moves on."""
    groups: dict[str | None, list[_Sample]] = {}
    # A run that named no model, often a crash, stays with the model that was in use then.
    model = next((s.entry.reported_model for s in samples if s.entry.reported_model), None)
    for sample in samples:
        model = sample.entry.reported_model or model
        groups.setdefault(model, []).append(sample)
    return list(groups.values())


def _row(
    samples: Sequence[_Sample], previous: Sequence[_Sample] | None, *, trends: bool
) -> HistoryRow:
    first, last = samples[0], samples[-1]
    settings = _settings(samples)
    contests = [sample.entry.won for sample in samples if sample.entry.won is not None]
    return HistoryRow(
        task=last.entry.task,
        agent=last.entry.agent,
        identity=settings.pop("identity"),
        score_mode=settings.pop("scoreMode"),
        settings=settings,
        changed=_changes(previous, samples) if previous else [],
        scripted=last.entry.scripted,
        passes_untouched=last.entry.passes_untouched,
        runs=len(samples),
        contests=len(contests),
        win_rate=sum(contests) / len(contests) if contests else None,
        first_seen_at=datetime.fromisoformat(first.run.created_at),
        last_seen_at=datetime.fromisoformat(last.run.created_at),
        latest_run=last.run.run_id,
        trend=[_point(sample) for sample in samples] if trends else None,
        **_figures([trial for sample in samples for trial in sample.entry.trials]),
    )


def _point(sample: _Sample) -> TrendPoint:
    return TrendPoint(
        run_id=sample.run.run_id,
        folder=sample.run.folder,
        created_at=datetime.fromisoformat(sample.run.created_at),
        won=sample.entry.won,
        **_figures(sample.entry.trials),
    )


def _figures(trials: Sequence[TrialDigest]) -> dict[str, Any]:
    scored = [trial for trial in trials if trial.score is not None]
    scores = [trial.score for trial in trials if trial.score is not None]
    count, successes = len(scored), sum(trial.success for trial in scored)
    first_passes = sum(trial.success and not trial.retries for trial in scored)
    durations = [trial.duration_ms for trial in scored if trial.duration_ms is not None]
    costs: dict[str, list[float]] = {}
    for trial in scored:
        if trial.usd is not None:
            costs.setdefault(trial.cost_quality, []).append(trial.usd)
    quality = next((name for name in ("known", "estimated") if name in costs), None)
    return {
        "sample_size": count,
        "successes": successes,
        "unscored": len(trials) - count,
        "success_rate": successes / count if count else None,
        "interval": wilson_interval(successes, count) if count else None,
        "first_pass_rate": first_passes / count if count else None,
        "average_score": round_score(statistics.fmean(scores)) if scores else None,
        "median_duration_ms": statistics.median(durations) if durations else None,
        "median_cost_usd": statistics.median(costs[quality]) if quality else None,
        "cost_quality": quality or "unavailable",
        "cost_sample_size": len(costs[quality]) if quality else 0,
    }


def _settings(samples: Sequence[_Sample]) -> dict[str, Any]:
    reported = next((s.entry.reported_model for s in samples if s.entry.reported_model), None)
    settings: dict[str, Any] = json.loads(samples[0].entry.experiment)
    return settings | {"reportedModel": reported}


def _changes(previous: Sequence[_Sample], samples: Sequence[_Sample]) -> list[Change]:
    before, after = _settings(previous), _settings(samples)
    if before["identity"] != after["identity"]:
        old, new = previous[-1].entry, samples[0].entry
        if (old.pack_hash, old.snapshot_hash) != (new.pack_hash, new.snapshot_hash):
            del before["identity"], after["identity"]
            before |= {"pack": old.pack_hash, "snapshot": old.snapshot_hash}
            after |= {"pack": new.pack_hash, "snapshot": new.snapshot_hash}
    if before["model"] != after["model"]:
        del before["reportedModel"], after["reportedModel"]
    return [
        Change(field=field, before=before.get(field), after=value)
        for field, value in after.items()
        if before.get(field) != value
    ]


def _in_order(rows: Sequence[HistoryRow]) -> list[HistoryRow]:
    latest: dict[tuple[str, str, str], float] = {}
    for row in rows:
        version = (row.task, row.identity, row.score_mode)
        latest[version] = max(latest.get(version, 0), row.last_seen_at.timestamp())
    return sorted(
        rows,
        key=lambda row: (
            row.task,
            -latest[row.task, row.identity, row.score_mode],
            row.identity,
            row.score_mode,
            not row.sample_size,
            -(row.success_rate or 0),
            -(row.average_score or 0),
            row.agent,
        ),
    )


def _identity_caveats(groups: Sequence[Sequence[_Sample]]) -> Iterator[Caveat]:
    for samples in groups:
        agent = samples[0].entry.agent
        if samples[0].entry.apart:
            message = (
                f"Not all that {agent} runs is known, so each of its runs has a row of its own. "
                "To add up the next ones, give it a `version` in arena.toml."
            )
        elif len(samples) > 1 and any(sample.entry.script_only for sample in samples):
            message = (
                f"Some runs of {agent} did not record the files that its command loads, so a row "
                "may add up different agents. A `version` in arena.toml starts a new row."
            )
        else:
            continue
        yield Caveat(code="identity-unknown", agent=agent, message=message)


def _caveats(digests: Sequence[RunDigest], rows: Sequence[HistoryRow]) -> Iterator[Caveat]:
    for run in digests:
        for problem in run.problems:
            yield Caveat(code="run-damaged", message=problem)
    if not rows:
        return
    for task in dict.fromkeys(row.task for row in rows if row.passes_untouched):
        message = f"A version of {task} passes untouched, so its successes show nothing."
        yield Caveat(code="passes-untouched", task=task, message=message)
    if scripted := sorted({row.agent for row in rows if row.scripted}):
        message = f"{listed(scripted)} ran a built-in script, not a model."
        yield Caveat(code="demo-agent", message=message)
    if any(row.sample_size == 1 for row in rows):
        message = "A row with one trial is an anecdote; its interval shows how little is known."
        yield Caveat(code="single-sample", message=message, routine=True)
    yield Caveat(
        code="run-local",
        routine=True,
        message="Scores and wins depend on each run's rivals. Compare success rates, and only "
        "within one version of one task.",
    )
