"""Judging is a function of a patch. Trials, baselines, proofs and rejudging all come here."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from arena_ls.execution.backends.errors import BackendError
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.recording import Recording
from arena_ls.judges.registry import run_judge
from arena_ls.judges.types.change_policy import judge_changes
from arena_ls.pack.dialects.globs import matches_any
from arena_ls.pack.identity import digest, judge_fingerprint
from arena_ls.pack.judges import AnyJudge, RunningJudge
from arena_ls.repository.objects import Edits
from arena_ls.repository.patches.diffs import readable_path
from arena_ls.results.records.evidence import Evidence, Judgement, JudgeResult
from arena_ls.results.usage import Tokens
from arena_ls.runner.sealing.refused import refused_facts
from arena_ls.runner.sealing.setup import recover_or_blame
from arena_ls.runner.services.errors import ServiceError
from arena_ls.runner.services.running import RunningServices, running_services
from arena_ls.runner.trial.fresh_setup import (
    UnjudgeableError,
    failed_setup,
    set_up_afresh,
    write_edits,
)
from arena_ls.runner.trial.redaction import clean_judgement
from arena_ls.runner.trial.steps import changes_dependencies, run_setup, run_teardown
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.system.files import change_stamp


def judge_edits(
    testbed: Testbed,
    edits: Edits,
    *,
    baseline: Sequence[JudgeResult] = (),
    tokens: Tokens | None = None,
    only: Collection[str] | None = None,
    judges: Sequence[AnyJudge] | None = None,
    stop_at_failure: bool = False,
    keep_bytecode: bool = False,
    before_teardown: Callable[[Sequence[JudgeResult]], None] = lambda results: None,
    recording: Recording | None = None,
) -> Judgement:
    """Judges the prepared state, plus the edits less the protected ones, plus the hidden files.

    If `recording` covers the judges, they rule on it and nothing runs. If not, it is made anew.
    `judges` stand in for the pack's own. `keep_bytecode` is not for an agent's patch, which could
    leave any code there.
    """
    pack = testbed.task.pack
    testbed.protection.learn_from(baseline)
    sorted_edits = testbed.protection.sort(edits)
    judged = _shown(sorted_edits.judged)
    context = JudgeContext(
        testbed.launcher,
        testbed.guards.policy,
        judged_files=judged,
        protected_edits=_shown(sorted_edits.protected),
        tokens=tokens,
        token_budget=pack.metadata.token_budget if pack.metadata else None,
        baseline=baseline,
        is_protected=testbed.protection.protects,
        is_protected_inline=testbed.protection.protects_inline_test,
        user_checkout=testbed.guards.user_checkout,
        recording=recording,
    )
    if testbed.seal:
        testbed.seal.start_judging()
    results = []
    if pack.change_policy and only is None:
        results.append(judge_changes(pack.change_policy, context))
    judges = [judge for judge in judges or pack.judges if only is None or judge.id in only]
    if recording and recording.covers(judges):
        results += [_replayed(judge, context, recording) for judge in judges]
        before_teardown(results)
        teardown_failures = []
    else:
        with (
            _restored_afterwards(testbed, sorted_edits.judged, judges, keep=keep_bytecode),
            ExitStack() as stack,
        ):
            if recording:
                recording.start(judges)
            services = RunningServices(testbed, testbed.launcher)
            try:
                if _any_runs(judges) or pack.teardown_commands:
                    services = stack.enter_context(running_services(testbed, testbed.launcher))
            except ServiceError as error:
                results += [_not_run(judge, _without_service(error)) for judge in judges]
            except BackendError as error:
                results += [_not_run(judge, _without_backend(error)) for judge in judges]
            else:
                context = replace(context, launcher=services.launcher)
                results += _run_judges(
                    services, sorted_edits.judged, judges, context, stop_at_failure=stop_at_failure
                )
            before_teardown(results)
            teardown_failures = run_teardown(pack.teardown_commands, services.launcher)
        if recording:
            recording.results = {result.id: result for result in results}
    judgement = Judgement(
        judges=[_against(baseline, result) for result in results],
        changed_files=_shown(edits),
        patch_hash=digest(sorted_edits.judged),
        judged_files=judged,
        protected_edits=list(context.protected_edits),
        added_tests=_shown(sorted_edits.added_tests),
        precision=_precision(pack.expected_changed_paths, judged),
        teardown_failures=teardown_failures,
    )
    if seal := testbed.seal:
        refused = refused_facts(seal.gateway.refused, testbed.redactor.values)
        judgement = judgement.model_copy(update={**refused, "skipped_setup": list(seal.skipped)})
    return clean_judgement(judgement, testbed.redactor)


def _replayed(judge: AnyJudge, context: JudgeContext, recording: Recording) -> JudgeResult:
    recorded = recording.results[judge.id]
    if judge.id not in recording.suite_runs:
        return recorded
    return run_judge(judge, context).model_copy(update={"duration_ms": recorded.duration_ms})


@contextmanager
def _restored_afterwards(
    testbed: Testbed, edits: Edits, judges: Sequence[AnyJudge], *, keep: bool
) -> Iterator[None]:
    pack = testbed.task.pack
    try:
        yield
    finally:
        runs_programs = testbed.setup_steps or pack.teardown_commands or _any_runs(judges)
        written = [*edits, *testbed.task.manifest.hidden]
        if keep and runs_programs:
            testbed.workspace.restore_keeping_bytecode()
        else:
            testbed.workspace.restore(None if runs_programs else written)
        testbed.empty_temp()


def _run_judges(
    services: RunningServices,
    edits: Edits,
    judges: Sequence[AnyJudge],
    context: JudgeContext,
    *,
    stop_at_failure: bool,
) -> list[JudgeResult]:
    """Restores protected files between judges, in case the code under test overwrote them."""
    testbed = services.testbed
    protected = testbed.protection.files_to_restore() if _any_runs(judges[:-1]) else {}
    results: list[JudgeResult] = []
    try:
        _prepare_workspace(testbed, edits)
        stamps = _stamps(context.root, protected)
        for judge in judges:
            result = run_judge(judge, context)
            # Even a pass says nothing, since tests may skip themselves when a server is down.
            if isinstance(judge, RunningJudge) and (loss := services.loss()):
                if context.recording:
                    context.recording.lost_service = loss.heading
                raise _without_service(loss)
            results.append(result)
            if stop_at_failure and judge.critical and results[-1].verdict == "failed":
                break
            if isinstance(judge, RunningJudge):
                now = _stamps(context.root, protected)
                if changed := [path for path in protected if now.get(path) != stamps.get(path)]:
                    write_edits(testbed, {path: protected[path] for path in changed})
                    stamps = _stamps(context.root, protected)
    except UnjudgeableError as obstacle:
        results += [_not_run(judge, obstacle) for judge in judges[len(results) :]]
    except BackendError as error:
        results += [_not_run(judge, _without_backend(error)) for judge in judges[len(results) :]]
    return results


def _without_backend(error: BackendError) -> UnjudgeableError:
    return UnjudgeableError("error", f"The machine could not run this judge: {error.problem}")


def _without_service(error: ServiceError) -> UnjudgeableError:
    return UnjudgeableError("error", error.heading, error.excerpt)


def _prepare_workspace(testbed: Testbed, edits: Edits) -> None:
    workspace, pack = testbed.workspace, testbed.task.pack
    hidden = testbed.protection.hidden_over(edits)
    may_be_stale = testbed.setup_steps and _any_runs(pack.judges)
    stale = testbed.setup_outputs.stale_after(edits, hidden) if may_be_stale else set()
    outside = may_be_stale and testbed.setup_outputs.is_stale_outside(edits, hidden)
    if stale or outside:
        _rebuild(testbed, edits, hidden, stale, afresh=bool(outside))
    else:
        write_edits(testbed, edits)
        if testbed.setup_steps and changes_dependencies(edits):
            # Some steps, such as `uv venv` or `git apply`, cannot run over their own result.
            if run_setup(testbed.setup_steps, testbed.launcher):
                _set_up_or_blame(testbed, edits, "with the patch's dependencies")
            # Only what setup installed may stay: an install script must not rewrite the tests.
            touched = [path for path in workspace.edits() if _must_stay(testbed, path)]
            write_edits(testbed, {**{path: workspace.files.get(path) for path in touched}, **edits})
    write_edits(testbed, hidden)


def _rebuild(
    testbed: Testbed, edits: Edits, hidden: Edits, stale: Collection[str], *, afresh: bool
) -> None:
    """The hidden files are there too, since the tests that they replace may no longer compile."""
    workspace = testbed.workspace
    kept = {path: blob for path, blob in edits.items() if path not in stale}
    sources = {**testbed.setup_outputs.manifests(), **kept, **hidden}
    if afresh or changes_dependencies(edits) or not _last_step_remakes(testbed, sources, stale):
        _set_up_or_blame(testbed, sources, "to build the patched code", stale)
    touched = [path for path in workspace.edits() if testbed.protection.protects(path)]
    undone = {path: workspace.files.get(path) for path in touched if path not in stale}
    write_edits(testbed, {**undone, **kept})


def _last_step_remakes(testbed: Testbed, sources: Edits, stale: Collection[str]) -> bool:
    """The build usually comes last, and takes far less time than installing all again."""
    write_edits(testbed, {**sources, **dict.fromkeys(stale)})
    failure = run_setup(testbed.setup_steps[-1:], testbed.launcher)
    return not failure and all(os.path.lexists(testbed.workspace.root / path) for path in stale)


def _set_up_or_blame(
    testbed: Testbed, edits: Edits, when: str, stale: Collection[str] = ()
) -> None:
    failure = set_up_afresh(testbed, edits)
    if failure and testbed.seal:
        recover_or_blame(testbed, testbed.seal, edits, stale, failure, when)
    elif failure:
        # If it fails without the patch as well, say for an outage, it is not the agent's doing.
        if set_up_afresh(testbed, {}):
            raise failed_setup("error", "even without the patch", failure)
        raise failed_setup("failed", when, failure)


def _must_stay(testbed: Testbed, path: str) -> bool:
    is_lock_file = changes_dependencies([path]) and "lock" in path.rpartition("/")[2]
    return not is_lock_file and (
        path in testbed.workspace.files or testbed.protection.protects(path)
    )


def _any_runs(judges: Sequence[AnyJudge]) -> bool:
    return any(isinstance(judge, RunningJudge) for judge in judges)


def _stamps(root: Path, files: Edits) -> dict[str, object]:
    stamps: dict[str, object] = {}
    for path in files:
        with suppress(OSError):
            stamps[path] = change_stamp((root / path).lstat())
    return stamps


def _not_run(judge: AnyJudge, obstacle: UnjudgeableError) -> JudgeResult:
    output = Evidence(kind="output", message="The end of the output", detail=obstacle.output)
    return JudgeResult(
        id=judge.id,
        label=judge.label,
        type=judge.type,
        verdict=obstacle.verdict,
        critical=judge.critical,
        weight=judge.weight,
        message=str(obstacle),
        evidence=[output] if obstacle.output else [],
        fingerprint=judge_fingerprint(judge),
    )


def _against(baseline: Sequence[JudgeResult], result: JudgeResult) -> JudgeResult:
    if not baseline:
        return result
    # A tool that was missing before the agent ran is not the agent's failure.
    was_missing = any(before.id == result.id and before.remedy for before in baseline)
    verdict = "error" if was_missing and result.remedy else result.verdict
    return result.model_copy(update={"verdict": verdict, "test_files": {}})


def _precision(expected: Sequence[str], judged: Sequence[str]) -> float | None:
    if not expected:
        return None
    return sum(matches_any(expected, path) for path in judged) / len(judged) if judged else 0


def _shown(paths: Edits | Sequence[str]) -> list[str]:
    return sorted(map(readable_path, paths))
