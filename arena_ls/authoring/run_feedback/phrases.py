"""Results in the few words that a lens, a hover or a message has room for."""

from collections import Counter
from collections.abc import Mapping, Sequence

from arena_ls.authoring.run_feedback.matching import Matched
from arena_ls.authoring.run_feedback.results import CitedResult, LastRun
from arena_ls.reports.view.judges import VERDICT_LABELS
from arena_ls.reports.view.task import TaskView
from arena_ls.results.caveats.audit import suspicion_summary
from arena_ls.results.records.evidence import Judgement
from arena_ls.results.records.proofs import Proof
from arena_ls.text.phrases import counted, listed

_MARKS = {"passed": "✓", "failed": "✗"}


def by_agent(verdicts: Sequence[CitedResult]) -> dict[str, list[CitedResult]]:
    groups: dict[str, list[CitedResult]] = {}
    for verdict in verdicts:
        groups.setdefault(verdict.trial.agent if verdict.trial else "", []).append(verdict)
    return groups


def tally(name: str, verdicts: Sequence[CitedResult]) -> str:
    """`✓ codex`, or over repeats `✗ codex failed 2 of 3`. The tick means that it never failed."""
    counts = Counter(verdict.result.verdict for verdict in verdicts)
    if not counts["passed"] + counts["failed"]:
        return f"{name}: {VERDICT_LABELS['error' if counts['error'] else 'skipped']}"
    mark = _MARKS["failed" if counts["failed"] else "passed"]
    return f"{mark} {name} {record(verdicts)}" if len(verdicts) > 1 else f"{mark} {name}"


def record(verdicts: Sequence[CitedResult]) -> str:
    """`failed`, `failed 2 of 3` or `passed 3 of 3`. A trial with no verdict is counted apart."""
    counts = Counter(verdict.result.verdict for verdict in verdicts)
    word = "failed" if counts["failed"] else "passed"
    if len(verdicts) == 1:
        return word
    decided = counts["passed"] + counts["failed"]
    rest = f" ({len(verdicts) - decided} with no verdict)" if decided < len(verdicts) else ""
    return f"{word} {counts['failed'] or counts['passed']} of {decided}{rest}"


def who_did(outcomes: Mapping[str, str]) -> str:
    """`a and b failed 3 of 3; c failed 1 of 3`, from each agent's outcome."""
    alike: dict[str, list[str]] = {}
    for agent, outcome in outcomes.items():
        alike.setdefault(outcome, []).append(agent)
    return "; ".join(f"{listed(agents)} {outcome}" for outcome, agents in alike.items())


def ranking(last: LastRun) -> str:
    return TaskView(last.run, last.task).ranking_line


def verdict_lines(matched: Matched, offset: int) -> list[str]:
    """For a hover: what the judge at this offset last said of each agent."""
    last = matched.results.last_run
    for judge_id, (current, change) in matched.in_run.items():
        if last and current.place.start <= offset <= current.place.end:
            lines = [
                f"{tally(agent, own)}: {_worst(own).result.message}"
                for agent, own in by_agent(last.verdicts.get(judge_id, ())).items()
            ]
            return [*lines, f"Stale: {change} has changed since."] if change and lines else lines
    return []


def proof_summary(proof: Proof) -> str:
    if proof.proven:
        return f"{proof.task} is proven. {proof.strength.summary if proof.strength else ''}".strip()
    return " ".join([f"{proof.task} is not proven.", *proof.problems])


def judgement_summary(judgement: Judgement) -> str:
    return f"{_verdict_summary(judgement)} {suspicion_summary(judgement.suspicious_lines)}".strip()


def _verdict_summary(judgement: Judgement) -> str:
    judges = judgement.judges
    if len(judges) == 1:
        verdict = VERDICT_LABELS[judges[0].verdict]
        return f"{judges[0].label}: {verdict} on the working tree. {judges[0].message}"
    passed = sum(judge.verdict == "passed" for judge in judges)
    return f"{passed} of {counted(len(judges), 'judge')} passed on the working tree."


def _worst(verdicts: Sequence[CitedResult]) -> CitedResult:
    order = ("failed", "error", "passed", "skipped")
    return min(verdicts, key=lambda verdict: order.index(verdict.result.verdict))
