"""A run without what would give its answers away, for every export to lay out as it does any run.

Text that a judge or an agent wrote can quote a hidden test or a fix, so none of it is kept. Fields
are copied by name, which keeps one that is added later out until someone has thought about it.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar

from arena_ls.reports.view.caveats import caveat_title
from arena_ls.results.records.evidence import Caveat, JudgeResult, Record
from arena_ls.results.records.run import Run, TaskRecord, Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.store.runs import StoredRun
from arena_ls.results.usage import TraceEvent

REDACTION_NOTE = "Hidden tests, judges' output, diffs and traces are left out."

_RUN = """run_id created_at arena_version state repository rerun_of rejudge_of settings design
    statistics decision"""
_TASK = """task title pack_path judge_lines identity pack_hash snapshot_hash base_commit scoped
    own_repository basic_checks token_budget proof ranking winner statistics"""
_TRIAL = """task agent adapter repeat retries started_at ending duration_ms tokens cost model
    outcome score breakdown mark replaced_usd"""
_JUDGE = "id type verdict critical weight duration_ms fail_to_pass pass_to_pass lint"
_WORDED_BY_US = """passes-untouched run-incomplete baseline-failing flaky basic-checks mode-mismatch
    judge-error unscored-trials judge-skipped confounded inconclusive single-sample demo-agent
    experimental-adapter policy-relaxed not-sandboxed unproven capped-failed capped-critical
    concurrent cost-estimated cost-unavailable tokens-unavailable scope-unconstrained
    snapshot-unpinned run-local left-workspace mark-disagrees draft-prompt
    exploratory second-look instructions-absent"""
"""The caveats that name nothing but tasks, variants and judges."""

_Kept = TypeVar("_Kept", bound=Record)
_Alias = Callable[[str], str]


class RedactedRun(StoredRun):
    def load(self) -> Run:
        return redacted(super().load())

    def patch(self, trial: Trial) -> str:
        return ""

    def trace(self, trial: Trial) -> list[TraceEvent]:
        return []


def redacted(run: Run) -> Run:
    """Takes a concluded run, whose figures it keeps."""
    # Files and tests become numbers, which still tell how a trial failed.
    numbers = count(1)
    alias = defaultdict[str, str](lambda: str(next(numbers))).__getitem__
    return _keeping(
        run,
        _RUN,
        variants=list(map(_variant, run.variants)),
        tasks=[_task(task, alias) for task in run.tasks],
        trials=[_trial(trial, alias) for trial in run.trials],
        caveats=_caveats(run.caveats),
    )


def _keeping(record: _Kept, names: str, **replaced: Any) -> _Kept:
    return type(record)(**{name: getattr(record, name) for name in names.split()}, **replaced)


def _variant(variant: VariantRecord) -> VariantRecord:
    """A command line can hold a whole script, and a failed check can quote it."""
    lock = variant.lock.model_copy(update={"command": None, "code": None, "unpinned": []})
    preflight = _keeping(variant.preflight, "state version", message="")
    return _keeping(variant, "agent tier equipment", lock=lock, preflight=preflight)


def _task(task: TaskRecord, alias: _Alias) -> TaskRecord:
    return _keeping(task, _TASK, baseline=[_judge(judge, alias) for judge in task.baseline])


def _trial(trial: Trial, alias: _Alias) -> Trial:
    lists = ("changed_files", "judged_files", "protected_edits", "added_tests")
    return _keeping(
        trial,
        _TRIAL,
        judges=[_judge(judge, alias) for judge in trial.judges],
        caveats=_caveats(trial.caveats),
        suspicious_lines=[
            _keeping(each, "kind", path="", line=0, text="", reason="")
            for each in trial.suspicious_lines
        ],
        **{name: list(map(alias, getattr(trial, name))) for name in lists},
    )


def _judge(judge: JudgeResult, alias: _Alias) -> JudgeResult:
    """A label says what the judge looks for."""
    tests = judge.tests and {alias(test): status for test, status in judge.tests.items()}
    return _keeping(judge, _JUDGE, label=judge.id, message="", tests=tests)


def _caveats(caveats: list[Caveat]) -> list[Caveat]:
    safe = _WORDED_BY_US.split()
    return list(dict.fromkeys(each if each.code in safe else _titled(each) for each in caveats))


def _titled(caveat: Caveat) -> Caveat:
    whose = f" ({caveat.agent})" if caveat.agent else ""
    message = f"{caveat_title(caveat.code).capitalize()}{whose}. The details are left out."
    return _keeping(caveat, "code routine task agent judge key", message=message)
