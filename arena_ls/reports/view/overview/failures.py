"""The ways in which trials fail, in words that hold across tasks."""

from collections import Counter
from collections.abc import Iterable, Mapping

from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.run import SUCCESSES, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import CHANGE_POLICY
from arena_ls.results.wording import ENDING_LABELS


def failure_modes(
    scored: Iterable[Trial], tasks: Mapping[str, TaskRecord]
) -> list[tuple[str, int]]:
    """Commonest first. Each failed trial counts once."""
    failed = (trial for trial in scored if trial.outcome not in SUCCESSES)
    return Counter(failure_mode(trial, tasks[trial.task]) for trial in failed).most_common()


def failure_mode(trial: Trial, task: TaskRecord) -> str:
    """The first cause that applies, since each would explain those after it."""
    if trial.ending != "finished":
        return ENDING_LABELS[trial.ending]
    if not trial.changed_files:
        return "changed nothing"
    if set(trial.changed_files) <= {*trial.protected_edits, *trial.added_tests} - {
        *trial.judged_files
    }:
        return "edited only tests or protected files"
    before = {judge.id: judge for judge in task.baseline}
    failed = [judge for judge in trial.judges if judge.critical and judge.verdict == "failed"]
    if any(judge.type == CHANGE_POLICY for judge in failed):
        return "broke the change policy"
    if any(_broke_tests(judge, before.get(judge.id)) for judge in failed):
        return "broke passing tests"
    for judge in failed:
        if judge.id in before and before[judge.id].verdict == "passed":
            return f"broke {judge.id}"
    return "fixed only a part" if trial.outcome == "critical-failed" else "fixed nothing"


def _broke_tests(judge: JudgeResult, before: JudgeResult | None) -> bool:
    if kept := judge.pass_to_pass:
        # Beside a hidden test that does not compile yet, they did not pass before either.
        untouched = before.pass_to_pass if before else None
        if kept.passed < (untouched.passed if untouched else kept.total):
            return True
    earlier = (before and before.tests) or {}
    return any(
        status == "failed" and earlier.get(test) == "passed"
        for test, status in (judge.tests or {}).items()
    )
