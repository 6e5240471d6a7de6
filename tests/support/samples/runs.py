"""Builds run records from the few facts that a test cares about."""

from datetime import UTC, datetime

from arena_ls.results.conclude import conclude
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.run import Run, RunSettings, TaskRecord, Trial
from arena_ls.results.records.variants import Preflight, VariantLock, VariantRecord
from arena_ls.results.store.runs import PATCH_FILE, RUN_FILE, TRACE_FILE, TRIAL_FILE, StoredRun
from arena_ls.results.usage import Cost

START = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
SCRIPTED = {"noop", "reference", "demo-fast", "demo-thorough", "demo-budget"}


def judge(id="check", verdict="passed", **fields):
    defaults = {
        "label": id,
        "type": "test-result" if "tests" in fields else "command",
        "critical": True,
        "message": f"{id} {verdict}",
    }
    return JudgeResult(id=id, verdict=verdict, **defaults | fields)


def trial(agent="a", verdict="passed", *, usd=None, **fields):
    """By default it has one critical judge, `check`, which fails in `task()`'s baseline."""
    defaults = {
        "task": "fix-it",
        "adapter": agent if agent in SCRIPTED else "command",
        "repeat": 1,
        "started_at": START,
        "ending": "finished",
        "duration_ms": 10_000,
        "judges": [judge("check", verdict)],
        "changed_files": ["app.py"],
        "judged_files": ["app.py"],
        "cost": Cost() if usd is None else Cost(usd=usd, quality="known"),
        "outcome": "unscored",
    }
    return Trial(agent=agent, **defaults | fields)


def repeats(agent, successes, count, **fields):
    return [trial(agent, "passed" if n < successes else "failed", **fields) for n in range(count)]


def task(task="fix-it", **fields):
    defaults = {
        "title": "Fix it",
        "pack_path": f"{task}.taskpack.yaml",
        "judge_lines": {"check": 7},
        "identity": f"identity-of-{task}",
        "pack_hash": f"pack-of-{task}",
        "snapshot_hash": "snapshot",
        "base_commit": "3f2a9c1",
        "scoped": True,
        "proof": "proven",
        "baseline": [judge("check", "failed")],
    }
    return TaskRecord(task=task, **defaults | fields)


def variant(agent="a", *, tier=None, state="ready", **lock):
    scripted = agent in SCRIPTED
    return VariantRecord(
        agent=agent,
        tier=tier or ("scripted" if scripted else "custom"),
        preflight=Preflight(state=state, message=f"It is {state}."),
        lock=VariantLock(**{"adapter": agent if scripted else "command", "code": {}} | lock),
    )


def run(*trials, tasks=None, variants=None, settings=None, **fields):
    """A concluded run. Repeats are numbered, and tasks and variants follow from the trials."""
    counts = {}
    numbered = []
    for one in trials:
        counts[one.task, one.agent] = counts.get((one.task, one.agent), 0) + 1
        numbered.append(one.model_copy(update={"repeat": counts[one.task, one.agent]}))
    defaults = {
        "run_id": "20260301-093000-a1b2",
        "created_at": START,
        "arena_version": "0.1.0",
        "state": "complete",
        "repository": "repository",
    }
    usual = {"repeat": max(counts.values(), default=1), "sandboxed": True}
    return conclude(
        Run(
            settings=RunSettings(**usual | (settings or {})),
            variants=variants or [variant(a) for a in dict.fromkeys(t.agent for t in trials)],
            tasks=tasks or [task(name) for name in dict.fromkeys(t.task for t in trials)],
            trials=numbered,
            **defaults | fields,
        )
    )


def store(runs_folder, record, *, patches=None, traces=None):
    """Writes a run's folder. `patches` and `traces` go by agent."""
    stored = StoredRun(runs_folder / record.run_id)
    stored.folder.mkdir(parents=True, exist_ok=True)
    (stored.folder / RUN_FILE).write_bytes(record.model_dump_json().encode())
    for one in record.trials:
        folder = stored.trial_folder(one)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / TRIAL_FILE).write_bytes(one.model_dump_json().encode())
        if patches and one.agent in patches:
            (folder / PATCH_FILE).write_bytes(patches[one.agent].encode())
        if traces and one.agent in traces:
            lines = "".join(f"{event.model_dump_json()}\n" for event in traces[one.agent])
            (folder / TRACE_FILE).write_bytes(lines.encode())
    return stored
