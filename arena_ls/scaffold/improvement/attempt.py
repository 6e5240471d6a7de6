"""The go in which the agent sees only the prompt, as it would in a trial."""

from collections.abc import Collection, Sequence
from pathlib import Path

from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.improvement import BlindAttempt
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.assistant import Assistant
from arena_ls.runner.control import judge_answer
from arena_ls.runner.protection.cheating import suspicious_lines
from arena_ls.runner.trial.testbed import Testbed

_MOST_FAILURES = 10


def attempt_task(
    assistant: Assistant,
    testbed: Testbed,
    baseline: Sequence[JudgeResult],
    drafted: Collection[str],
    patch: Path,
) -> BlindAttempt:
    """`drafted` are the ids of the new tests. The answer is saved as `patch`."""
    edits, content = assistant.solve(testbed)
    if not edits:
        return BlindAttempt(solved=False, reason="It changed nothing.")
    write_atomically(patch, content)
    results = judge_answer(testbed, edits, baseline=baseline).judges
    unmet = [each for each in results if each.critical and each.verdict in ("failed", "error")]
    failed = [each for each in unmet if each.verdict == "failed"]
    if not unmet:
        reason = "It passes every critical judge."
        if lines := suspicious_lines(testbed, edits):
            reason += f" Read {lines[0].path}:{lines[0].line}, which is suspicious."
        return BlindAttempt(solved=True, reason=reason, patch=str(patch))
    if not failed:
        reason = f"The judge {unmet[0].id} could not run. {unmet[0].message}"
        return BlindAttempt(solved=None, reason=reason, patch=str(patch))
    reason = f"It fails the judge {failed[0].id}. {failed[0].message}"
    tests = {name for each in failed for name, s in (each.tests or {}).items() if s == "failed"}
    if tests and all(name in drafted for name in tests):
        reason += " Only drafted tests fail it: check that the prompt states what they assert."
    failures = [item.message for each in failed for item in each.evidence if item.kind != "output"]
    return BlindAttempt(
        solved=False, reason=reason, failures=failures[:_MOST_FAILURES], patch=str(patch)
    )
