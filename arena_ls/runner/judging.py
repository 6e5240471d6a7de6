"""Judging is a function of a patch. Trials, baselines, proofs and rejudging all come here."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.judges.change_policy import judge_changes
from arena_ls.judges.protocol import Exam
from arena_ls.judges.registry import run_judge
from arena_ls.pack.globs import matches_any
from arena_ls.pack.identity import digest, judge_fingerprint
from arena_ls.pack.judges import AnyJudge, RunningJudge
from arena_ls.results.evidence import Evidence, Judgement, JudgeResult, Verdict
from arena_ls.results.usage import Tokens
from arena_ls.runner.bench import Bench
from arena_ls.runner.steps import changes_dependencies, run_setup, run_teardown
from arena_ls.workspace.objects import Edits
from arena_ls.workspace.platform import change_stamp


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
        if setback := _lay_out(bench, sorted_edits.judged):
            results += [_not_run(judge, *setback) for judge in judges]
        else:
            results += _run_judges(bench, judges, exam)
        before_teardown(results)
        teardown_failures = run_teardown(pack.teardown_commands, bench.launcher)
    finally:
        runs_programs = pack.setup_commands or pack.teardown_commands or _any_runs(judges)
        laid = [*sorted_edits.judged, *bench.task.manifest.hidden]
        bench.workspace.restore(None if runs_programs else laid)
        bench.empty_temp()
    return Judgement(
        judges=[_against(baseline, result) for result in results],
        changed_files=_shown(edits),
        patch_hash=digest(sorted_edits.judged),
        judged_files=judged,
        protected_edits=list(exam.protected_edits),
        added_tests=_shown(sorted_edits.added_tests),
        precision=_precision(pack.expected_changed_paths, judged),
        teardown_failures=teardown_failures,
    )


def _lay_out(bench: Bench, edits: Edits) -> tuple[Verdict, str] | None:
    """Readies the workspace for the judges, or says why it cannot be, and whose doing that is."""
    workspace, setup = bench.workspace, bench.task.pack.setup_commands
    workspace.lay(edits)
    if setup and changes_dependencies(edits):
        if failure := run_setup(setup, bench.launcher):
            # If it fails without the patch as well, say for an outage, it is not the agent's doing.
            bench.restore()
            return "error" if run_setup(setup, bench.launcher) else "failed", failure
        # Only what setup installed may stay: an install script must not rewrite the tests.
        touched = [path for path in workspace.edits() if _must_stay(bench, path)]
        workspace.lay({**{path: workspace.files.get(path) for path in touched}, **edits})
    workspace.lay(bench.task.manifest.hidden)
    return None


def _must_stay(bench: Bench, path: str) -> bool:
    is_lock_file = changes_dependencies([path]) and "lock" in path.rpartition("/")[2]
    return not is_lock_file and (path in bench.workspace.files or bench.protection.protects(path))


def _run_judges(bench: Bench, judges: Sequence[AnyJudge], exam: Exam) -> list[JudgeResult]:
    """Puts the exam back between judges, in case the code under test has written over it."""
    exam_files = bench.protection.exam_files() if _any_runs(judges[:-1]) else {}
    stamps = _stamps(exam.root, exam_files)
    results = []
    for judge in judges:
        results.append(run_judge(judge, exam))
        if isinstance(judge, RunningJudge) and exam.root.is_dir():
            now = _stamps(exam.root, exam_files)
            if changed := [path for path in exam_files if now.get(path) != stamps.get(path)]:
                bench.workspace.lay({path: exam_files[path] for path in changed})
                stamps = _stamps(exam.root, exam_files)
    return results


def _any_runs(judges: Sequence[AnyJudge]) -> bool:
    return any(isinstance(judge, RunningJudge) for judge in judges)


def _stamps(root: Path, files: Edits) -> dict[str, object]:
    stamps: dict[str, object] = {}
    for path in files:
        with suppress(OSError):
            stamps[path] = change_stamp((root / path).lstat())
    return stamps


def _not_run(judge: AnyJudge, verdict: Verdict, failure: str) -> JudgeResult:
    heading, _, output = failure.partition("\n")
    whose = "with the patch's dependencies" if verdict == "failed" else "even without the patch"
    return JudgeResult(
        id=judge.id,
        label=judge.label,
        type=judge.type,
        verdict=verdict,
        critical=judge.critical,
        weight=judge.weight,
        message=f"Expected setup to succeed, but it failed {whose}: {heading.rstrip(':')}",
        evidence=[Evidence(kind="output", message="Setup's output", detail=output)],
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
