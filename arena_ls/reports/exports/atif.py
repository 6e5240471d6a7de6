"""A trial's trace in the Agent Trajectory Interchange Format, which Harbor reads."""

from collections.abc import Sequence
from typing import Any

from arena_ls.errors import ArenaError
from arena_ls.reports.view.caveats import caveats_on
from arena_ls.reports.view.redaction import REDACTION_NOTE, RedactedRun
from arena_ls.reports.view.timeline import TraceStep, steps_of
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.store.runs import StoredRun, stored_text
from arena_ls.results.usage import TraceEvent

_SCHEMA_VERSION = "ATIF-v1.8"


def trajectories(stored: StoredRun) -> dict[str, dict[str, Any]]:
    """Of each trial whose agent started, by a name that suits a file."""
    run = stored.load()
    trials = [trial for trial in run.trials if trial.duration_ms is not None]
    if not trials:
        raise ArenaError(f"No agent started in {run.run_id}, so it has no trace.")
    return {
        ".".join(stored.trial_folder(trial).parts[-3:]): trajectory(stored, run, trial)
        for trial in trials
    }


def trajectory(stored: StoredRun, run: Run, trial: Trial) -> dict[str, Any]:
    lock = next(variant.lock for variant in run.variants if variant.agent == trial.agent)
    folder = stored.trial_folder(trial)
    is_redacted = isinstance(stored, RedactedRun)
    prompt = stored_text(folder / "prompt.txt") or stored_text(
        stored.task_folder(trial.task) / "prompt.txt"
    )
    trace = stored.trace(trial)
    steps = [{"source": "user", "message": prompt}, *_steps(trace)]
    caveats = caveats_on(run, trial)
    notes = [f"{caveat.code}: {caveat.message}" for caveat in caveats]
    if is_redacted:
        notes.insert(0, REDACTION_NOTE)
    elif not prompt or not trace:
        notes.insert(0, f"The run's folder holds no {'trace' if prompt else 'prompt'} for it.")
    facts = {"task", "agent", "repeat", "retries", "ending", "message", "outcome", "score"}
    facts |= {"duration_ms", "tokens", "cost", *(() if is_redacted else ["changed_files"])}
    # A retry's prompt quotes the judges.
    retries = () if is_redacted else range(1, trial.retries + 1)
    return {
        "schema_version": _SCHEMA_VERSION,
        "session_id": f"{run.run_id}/{trial.task}/{trial.agent}/{trial.repeat}",
        "agent": _known(
            name=trial.adapter,
            version=lock.version or "unknown",
            model_name=trial.model or lock.model,
        ),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "notes": "\n".join(notes),
        "final_metrics": _known(total_steps=len(steps), **_totals(trial)),
        "extra": {
            "runId": run.run_id,
            **trial.model_dump(mode="json", include=facts),
            "judges": {judge.id: judge.verdict for judge in trial.judges},
            "retryPrompts": [stored_text(folder / f"prompt-retry-{n}.txt") for n in retries],
            "caveats": [{"code": caveat.code, "message": caveat.message} for caveat in caveats],
        },
    }


def _steps(trace: Sequence[TraceEvent]) -> list[dict[str, Any]]:
    """Steps have `atMs` and no timestamp: a trace keeps only the agent's own time."""
    return [
        {"source": "agent", "message": "", **_content(step, number), "extra": _extra(step)}
        for number, step in enumerate(steps_of(trace), 1)
    ]


def _content(step: TraceStep, number: int) -> dict[str, Any]:
    event = step.event
    if event.kind == "reasoning":
        return {"reasoning_content": event.text}
    if event.kind == "error":
        return {"source": "system", "message": event.text}
    if event.kind == "tool-result":
        return {"observation": {"results": [{"content": event.text}]}}
    if event.kind != "tool-call":
        return {"message": event.text}
    call_id = event.call_id or f"arena-call-{number}"
    call = {
        "tool_call_id": call_id,
        "function_name": event.tool or "unknown",
        "arguments": event.arguments or {},
    }
    result = step.result and {"results": [{"source_call_id": call_id, "content": step.result.text}]}
    return _known(message=event.text, tool_calls=[call], observation=result)


def _extra(step: TraceStep) -> dict[str, Any]:
    return {"kind": step.event.kind, "atMs": step.start_ms}


def _totals(trial: Trial) -> dict[str, Any]:
    """ATIF cannot mark an estimate, so one stays in `extra`. Its prompt count has the cache too."""
    tokens = trial.tokens
    totals: dict[str, Any] = {}
    if trial.cost.quality == "known":
        totals["total_cost_usd"] = trial.cost.usd
    if tokens.quality == "known":
        totals["total_completion_tokens"] = tokens.output
        totals["total_cached_tokens"] = tokens.cache_read
        if tokens.input is not None:
            cached = (tokens.cache_read or 0) + (tokens.cache_write or 0)
            totals["total_prompt_tokens"] = tokens.input + cached
    return totals


def _known(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
