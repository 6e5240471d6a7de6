"""The caveat codes by importance, and the caveats about a task or the sandbox."""

from collections.abc import Iterable, Iterator, Sequence

from arena_ls.results.caveats.audit import prompt_caveats
from arena_ls.results.records.evidence import Caveat, JudgeResult
from arena_ls.results.records.run import SUCCESSES, RunSettings, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import CHANGE_POLICY, SCORED, passes_untouched
from arena_ls.text.phrases import counted, listed

CODES = (
    "passes-untouched",
    "left-workspace",
    "upstream-fetched",
    "instructions-leak",
    "leaky-seal",
    "mark-disagrees",
    "suspicious-patch",
    "failing-tests-edited",
    "run-damaged",
    "variant-stopped",
    "run-incomplete",
    "agent-changed",
    "baseline-failing",
    "flaky",
    "unstated-expectation",
    "draft-prompt",
    "weak-judges",
    "answer-reachable",
    "setup-skipped",
    "basic-checks",
    "mode-mismatch",
    "judge-error",
    "protected-edited",
    "variant-files-edited",
    "agent-hindered",
    "hosts-blocked",
    "instructions-absent",
    "login-replaced",
    "usage-unreadable",
    "unscored-trials",
    "judge-skipped",
    "lock-differs",
    "identity-unknown",
    "confounded",
    "exploratory",
    "second-look",
    "inconclusive",
    "single-sample",
    "demo-agent",
    "experimental-adapter",
    "policy-relaxed",
    "not-sandboxed",
    "unproven",
    "capped-failed",
    "capped-critical",
    "concurrent",
    "preflight-unverified",
    "cost-estimated",
    "cost-unavailable",
    "tokens-unavailable",
    "scope-unconstrained",
    "snapshot-unpinned",
    "run-local",
)
"""Most important first."""

_UNPROVEN = {
    "none": "The pack has no proof that its judges tell right work from wrong. Prove it",
    "stale": "The pack or its repository changed since its last proof. Prove it again",
    "disproven": "The pack failed its last proof, so its verdicts may mislead. Fix and prove it",
}


def by_weight(caveats: Iterable[Caveat]) -> list[Caveat]:
    """Each once, the routine ones last. A code that only proofs have comes first."""
    ranks = {code: rank for rank, code in enumerate(CODES)}
    return sorted(dict.fromkeys(caveats), key=lambda c: (c.routine, ranks.get(c.code, -1)))


def task_caveats(task: TaskRecord, trials: Sequence[Trial] = ()) -> list[Caveat]:
    """The caveats that hold for every verdict on this task."""
    found = (caveat.model_copy(update={"task": task.task}) for caveat in _of_task(task, trials))
    return by_weight(found)


def weak_judges(places: Sequence[str]) -> Caveat:
    return Caveat(
        code="weak-judges",
        key="judges",
        message=f"The judges let through {counted(len(places), 'mutant')} of the "
        f"reference solution, at {listed(list(dict.fromkeys(places)), 3)}, so a wrong answer "
        "may pass too.",
    )


def boundary_caveats(settings: RunSettings) -> list[Caveat]:
    """Which guards were absent."""
    caveats = []
    if settings.policy_relaxations:
        allowed = listed([allowed_by(flag) for flag in settings.policy_relaxations])
        message = f"The command policy was relaxed to allow {allowed}."
        caveats.append(Caveat(code="policy-relaxed", message=message))
    if not settings.sandboxed:
        message = "There was no sandbox, so commands could reach whatever your account can."
        if note := settings.sandbox_note.strip().rstrip("."):
            message += f" {note[0].upper()}{note[1:]}."
        caveats.append(Caveat(code="not-sandboxed", message=message, routine=True))
    return caveats


def allowed_by(relaxation: str) -> str:
    """A run stores each relaxation as its flag, such as `--allow make`."""
    return relaxation.partition(" ")[2] or "inline code"


def _of_task(task: TaskRecord, trials: Sequence[Trial]) -> Iterator[Caveat]:
    if passes_untouched(task.baseline):
        yield Caveat(
            code="passes-untouched",
            key="judges",
            message="No critical judge fails on the untouched repository, so passing does not "
            "show that the task was done. Add one that fails until it is.",
        )
    for judge in task.baseline:
        if cause := _red_outside_the_task(task, judge, trials):
            message = f"{judge.id} was already failing before any agent ran, {cause}."
            yield Caveat(code="baseline-failing", judge=judge.id, message=message)
    for judge_id in task.flaky_in_proof:
        message = f"{judge_id} changed its verdict on the same files when the pack was proven."
        yield Caveat(code="flaky", judge=judge_id, message=message)
    yield from prompt_caveats(task)
    if task.surviving_mutants:
        yield weak_judges(task.surviving_mutants)
    if task.basic_checks:
        yield Caveat(
            code="basic-checks",
            key="judges",
            message="General build, test and lint checks show that the repository is healthy, "
            "not that the requested behaviour is there.",
        )
    if task.proof != "proven":
        yield Caveat(
            code="unproven",
            key="referenceSolution",
            routine=task.proof != "disproven",
            message=f"{_UNPROVEN[task.proof]}.",
        )
    if not task.scoped:
        yield Caveat(
            code="scope-unconstrained",
            key="expectedChangedPaths",
            routine=True,
            message="The pack names no expected or allowed paths, so stray edits cost nothing.",
        )
    if task.base_commit is None and not task.own_repository:
        yield Caveat(
            code="snapshot-unpinned",
            key="baseCommit",
            routine=True,
            message="The pack has no baseCommit, so the task changes when the repository does.",
        )


def _red_outside_the_task(
    task: TaskRecord, judge: JudgeResult, trials: Sequence[Trial]
) -> str | None:
    """A judge that fails in the baseline is usually the task itself. This finds the others."""
    if judge.verdict != "failed" or judge.type == CHANGE_POLICY:
        return None
    if judge.id in task.red_on_reference:
        return "and fails on the reference solution too"
    if task.proof == "proven":
        return None
    scored = [trial for trial in trials if trial.outcome in SCORED]
    if any(j.id == judge.id and j.verdict == "passed" for t in scored for j in t.judges):
        return None
    if task.basic_checks:
        return "and as a general health check it may have nothing to do with the task"
    if not judge.critical and any(trial.outcome in SUCCESSES for trial in scored):
        return "and no trial turned it green, so it may have nothing to do with the task"
    return None
