"""Judging is a function of a patch. Trials, baselines, proofs and rejudging all come here."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.judges.protocol import Exam
from arena_ls.judges.registry import run_judge
from arena_ls.judges.types.change_policy import judge_changes
from arena_ls.pack.dialects.globs import matches_any
from arena_ls.pack.identity import digest, judge_fingerprint
from arena_ls.pack.judges import AnyJudge, RunningJudge
from arena_ls.repository.git import GitError
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import Evidence, Judgement, JudgeResult, Verdict
from arena_ls.results.usage import Tokens
from arena_ls.runner.trial.redaction import clean_judgement
from arena_ls.runner.trial.steps import changes_dependencies, run_setup, run_teardown
from arena_ls.runner.trial.testbed import Bench
from arena_ls.system.platform import change_stamp


def judge_edits(
    bench: Bench,
    edits: Edits,
    *,
    baseline: Sequence[JudgeResult] = (),
    tokens: Tokens | None = None,
    only: Collection[str] | None = None,
    before_teardown: Callable[[Sequence[JudgeResult]], None] = lambda results: None,
) -> Judgement:
    """Judges the prepared state, plus the edits less the protected ones, plus the hidden files."""
    pack = bench.task.pack
    bench.protection.learn_from(baseline)
    sorted_edits = bench.protection.sort(edits)
    judged = _shown(sorted_edits.judged)
    exam = Exam(
        bench.launcher,
        bench.guards.policy,
        judged_files=judged,
        protected_edits=_shown(sorted_edits.protected),
        tokens=tokens,
        token_budget=pack.metadata.token_budget if pack.metadata else None,
        baseline=baseline,
        is_protected=bench.protection.protects,
        user_checkout=bench.guards.user_checkout,
    )
    results = []
    if pack.change_policy and only is None:
        results.append(judge_changes(pack.change_policy, exam))
    judges = [judge for judge in pack.judges if only is None or judge.id in only]
    try:
        results += _run_judges(bench, sorted_edits.judged, judges, exam)
        before_teardown(results)
        teardown_failures = run_teardown(pack.teardown_commands, bench.launcher)
    finally:
        runs_programs = pack.setup_commands or pack.teardown_commands or _any_runs(judges)
        laid = [*sorted_edits.judged, *bench.task.manifest.hidden]
        bench.workspace.restore(None if runs_programs else laid)
        bench.empty_temp()
    judgement = Judgement(
        judges=[_against(baseline, result) for result in results],
        changed_files=_shown(edits),
        patch_hash=digest(sorted_edits.judged),
        judged_files=judged,
        protected_edits=list(exam.protected_edits),
        added_tests=_shown(sorted_edits.added_tests),
        precision=_precision(pack.expected_changed_paths, judged),
        teardown_failures=teardown_failures,
    )
    return clean_judgement(judgement, bench.redactor)


class _UnjudgeableError(Exception):
    """The workspace cannot be made ready. The verdict says whose doing that is."""

    def __init__(self, verdict: Verdict, message: str, output: str = "") -> None:
        super().__init__(message)
        self.verdict = verdict
        self.output = output


def _run_judges(
    bench: Bench, edits: Edits, judges: Sequence[AnyJudge], exam: Exam
) -> list[JudgeResult]:
    """Puts the exam back between judges, in case the code under test has written over it."""
    exam_files = bench.protection.exam_files() if _any_runs(judges[:-1]) else {}
    results: list[JudgeResult] = []
    try:
        _lay_out(bench, edits)
        stamps = _stamps(exam.root, exam_files)
        for judge in judges:
            results.append(run_judge(judge, exam))
            if isinstance(judge, RunningJudge):
                now = _stamps(exam.root, exam_files)
                if changed := [path for path in exam_files if now.get(path) != stamps.get(path)]:
                    _lay(bench, {path: exam_files[path] for path in changed})
                    stamps = _stamps(exam.root, exam_files)
    except _UnjudgeableError as setback:
        results += [_not_run(judge, setback) for judge in judges[len(results) :]]
    return results


def _lay_out(bench: Bench, edits: Edits) -> None:
    workspace, setup = bench.workspace, bench.task.pack.setup_commands
    _lay(bench, edits)
    if setup and changes_dependencies(edits):
        # Some steps, such as `uv venv` or `git apply`, cannot run over their own result.
        if run_setup(setup, bench.launcher) and (failure := _set_up_afresh(bench, edits)):
            # If it fails without the patch as well, say for an outage, it is not the agent's doing.
            outage = _set_up_afresh(bench, {})
            heading, _, output = failure.partition("\n")
            when = "even without the patch" if outage else "with the patch's dependencies"
            message = f"Expected setup to succeed, but it failed {when}: {heading.rstrip(':')}"
            raise _UnjudgeableError("error" if outage else "failed", message, output)
        # Only what setup installed may stay: an install script must not rewrite the tests.
        touched = [path for path in workspace.edits() if _must_stay(bench, path)]
        _lay(bench, {**{path: workspace.files.get(path) for path in touched}, **edits})
    _lay(bench, bench.task.manifest.hidden)


def _set_up_afresh(bench: Bench, edits: Edits) -> str | None:
    bench.restore()
    redone = bench.workspace.undo_setup()
    early = [path for path in edits if path not in redone or changes_dependencies([path])]
    _lay(bench, {path: edits[path] for path in early})
    return run_setup(bench.task.pack.setup_commands, bench.launcher)


def _lay(bench: Bench, edits: Edits) -> None:
    """A patch or its code can make this fail, and must not earn an unscored trial by that."""
    try:
        bench.workspace.lay(edits)
    except (GitError, PermissionError) as error:
        message = f"Expected a usable workspace, but its files cannot be written: {error}"
        raise _UnjudgeableError("failed", message.partition("\n")[0]) from None


def _must_stay(bench: Bench, path: str) -> bool:
    is_lock_file = changes_dependencies([path]) and "lock" in path.rpartition("/")[2]
    return not is_lock_file and (path in bench.workspace.files or bench.protection.protects(path))


def _any_runs(judges: Sequence[AnyJudge]) -> bool:
    return any(isinstance(judge, RunningJudge) for judge in judges)


def _stamps(root: Path, files: Edits) -> dict[str, object]:
    stamps: dict[str, object] = {}
    for path in files:
        with suppress(OSError):
            stamps[path] = change_stamp((root / path).lstat())
    return stamps


def _not_run(judge: AnyJudge, setback: _UnjudgeableError) -> JudgeResult:
    output = Evidence(kind="output", message="The end of the output", detail=setback.output)
    return JudgeResult(
        id=judge.id,
        label=judge.label,
        type=judge.type,
        verdict=setback.verdict,
        critical=judge.critical,
        weight=judge.weight,
        message=str(setback),
        evidence=[output] if setback.output else [],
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
    """A name that is not UTF-8 cannot go into JSON as it is."""
    return sorted(
        path.encode(errors="surrogateescape").decode(errors="backslashreplace") for path in paths
    )
