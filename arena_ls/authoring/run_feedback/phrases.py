"""Results in the few words that a lens, a hover or a message has room for."""

from collections import Counter
from collections.abc import Mapping, Sequence

from arena_ls.authoring.run_feedback.matching import Matched
from arena_ls.authoring.run_feedback.results import CitedResult, LastRun
from arena_ls.results import wording
from arena_ls.results.records.conclusions import Standing
from arena_ls.results.records.evidence import Judgement
from arena_ls.results.records.proofs import Proof
from arena_ls.results.records.run import Run
from arena_ls.text.phrases import counted, listed

_MARKS = {"passed": "✓", "failed": "✗"}
_NO_VERDICT = {"skipped": "skipped", "error": "could not run"}
_UNFINISHED = {
    "running": "still running",
    "cancelled": "cancelled",
    "interrupted": "interrupted",
    "cost-limit": "stopped at the cost limit",
}
_SURELY_SEEN = 80


def by_agent(verdicts: Sequence[CitedResult]) -> dict[str, list[CitedResult]]:
    groups: dict[str, list[CitedResult]] = {}
    for verdict in verdicts:
        groups.setdefault(verdict.trial.agent if verdict.trial else "", []).append(verdict)
    return groups


def tally(name: str, verdicts: Sequence[CitedResult]) -> str:
    """`✓ codex`, or over repeats `✗ codex failed 2 of 3`. The tick means that it never failed."""
    counts = Counter(verdict.result.verdict for verdict in verdicts)
    if not counts["passed"] + counts["failed"]:
        return f"{name}: {_NO_VERDICT['error' if counts['error'] else 'skipped']}"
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


def who_did(deeds: Mapping[str, str]) -> str:
    """`a and b failed 3 of 3; c failed 1 of 3`, from what each agent did."""
    alike: dict[str, list[str]] = {}
    for agent, deed in deeds.items():
        alike.setdefault(deed, []).append(agent)
    return "; ".join(f"{listed(agents)} {deed}" for deed, agents in alike.items())


def ranking(last: LastRun) -> str:
    statistics = last.task.statistics
    standings = statistics.standings if statistics else []
    if last.run.state == "running":
        ended = {trial.agent for trial in last.trials}
        standings = [standing for standing in standings if standing.agent in ended]
    places = " · ".join(_place(standing) for standing in standings)
    parts = [places]
    if last.run.state in _UNFINISHED:
        parts.append(_UNFINISHED[last.run.state])
    elif last.task.winner:
        tasks = len(last.run.tasks)
        # Among many tasks, chance alone gives one a winner.
        parts.append(f"{last.task.winner} wins" + (f" this task of {tasks}" if tasks > 1 else ""))
    elif statistics and statistics.finding == "passes-untouched":
        parts.append("no winner: the untouched repository passes")
    elif len(standings) > 1:
        parts.append("no winner")
    # An editor cuts a long lens off, and a first place must not show without its conclusion.
    return " · ".join(filter(None, parts[::-1] if len(places) > _SURELY_SEEN else parts))


def verdict_lines(matched: Matched, offset: int) -> list[str]:
    """For a hover: what the judge at this offset last said of each agent."""
    last = matched.results.last_run
    for judge_id, (examiner, change) in matched.in_run.items():
        if last and examiner.place.start <= offset <= examiner.place.end:
            lines = [
                f"{tally(agent, own)}: {_most_telling(own).result.message}"
                for agent, own in by_agent(last.verdicts.get(judge_id, ())).items()
            ]
            return [*lines, f"Stale: {change} has changed since."] if change and lines else lines
    return []


def run_summary(run: Run) -> str:
    if run.state in _UNFINISHED:
        done = sum(trial.outcome != "cancelled" for trial in run.trials)
        return f"The run was {_UNFINISHED[run.state]} after {counted(done, 'trial')}."
    statistics = run.statistics or run.tasks[0].statistics
    return statistics.sentence if statistics else "The run has ended."


def proof_summary(proof: Proof) -> str:
    if proof.proven:
        return f"{proof.task} is proven."
    return " ".join([f"{proof.task} is not proven.", *proof.problems])


def judgement_summary(judgement: Judgement) -> str:
    judges = judgement.judges
    if len(judges) == 1:
        verdict = _NO_VERDICT.get(judges[0].verdict, judges[0].verdict)
        return f"{judges[0].label}: {verdict} on the working tree. {judges[0].message}"
    passed = sum(judge.verdict == "passed" for judge in judges)
    return f"{passed} of {counted(len(judges), 'judge')} passed on the working tree."


def _place(standing: Standing) -> str:
    result = wording.standing_result(standing)
    if standing.rank is None or standing.score is None:
        return f"{standing.agent}: {result}"
    return f"{standing.rank}. {standing.agent}: {result} ({wording.score(standing.score.mean)})"


def _most_telling(verdicts: Sequence[CitedResult]) -> CitedResult:
    order = ("failed", "error", "passed", "skipped")
    return min(verdicts, key=lambda verdict: order.index(verdict.result.verdict))
