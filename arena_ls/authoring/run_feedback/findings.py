"""Failed judges, caveats and the proof's problems, each on the line that it concerns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from arena_ls.authoring.analysis import Analysis
from arena_ls.authoring.run_feedback.matching import Match, Matched
from arena_ls.authoring.run_feedback.phrases import by_agent, record, who_did
from arena_ls.authoring.run_feedback.results import Citation, CitedResult, LastRun
from arena_ls.authoring.run_feedback.solution_findings import solution_problems
from arena_ls.pack.findings import Span, Spanned
from arena_ls.reports.view.caveats import followed_by, merge_caveats
from arena_ls.results import wording
from arena_ls.results.caveats.catalogue import CODES
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS
from arena_ls.text.phrases import listed

ResultSeverity = Literal["error", "warning", "info", "hint"]

# Each of these caveats puts the verdicts themselves in doubt. The rest limit a comparison.
_GRAVE = frozenset({*CODES[: CODES.index("unscored-trials") + 1], "test-not-run"})
# Where a pack lacks the key that a caveat concerns, the next best line.
_INSTEAD = {
    "expectedChangedPaths": ("prompt",),
    "protectedPaths": ("hiddenFiles", "judges"),
    "referenceSolution": ("judges",),
    "wrongSolutions": ("referenceSolution", "judges"),
    "judges": ("successCommands",),
    "baseCommit": ("repoSource",),
}
# The pack's own warnings say these of the prompt as it is now.
_CHECKED_AS_TYPED = ("unstated-expectation", "draft-prompt")
_EARLY_ENDINGS = JUDGED_ENDINGS - {"finished"}
_MOST_CAUSES = 3


class ResultFinding(NamedTuple):
    code: str
    severity: ResultSeverity
    message: str
    start: int
    end: int
    citations: Sequence[Citation] = ()
    survivor: str | None = None
    """The id of the mutant that it is about."""


def result_findings(matched: Matched) -> list[ResultFinding]:
    found = [*_of_run(matched), *_of_working_tree(matched)]
    said = {(finding.code, finding.start) for finding in found}
    found += [each for each in _of_proof(matched) if (each.code, each.start) not in said]
    if matched.strength:
        # Each survivor is shown in place of a count, which may be out of date.
        found = [each for each in found if each.code != "weak-judges"]
    return [*found, *_of_mutants(matched)]


def _of_mutants(matched: Matched) -> Iterator[ResultFinding]:
    if strength := matched.strength:
        match = matched.in_proof.get(strength.judge or "")
        where = match.current.head if match else _key(matched.analysis, "judges")
        for each in strength.survivors:
            message = f"Every judge passes mutant {each.id}: at {each.place}, {each.change}."
            yield _at(where, "weak-judges", "warning", message)._replace(survivor=each.id)


def _of_run(matched: Matched) -> Iterator[ResultFinding]:
    if unreadable := matched.results.unreadable_run:
        message = (
            f"No results are shown. {unreadable.cause} "
            "Run the pack again, or delete that run's folder to see the run before it."
        )
        yield _at(_key(matched.analysis, "id"), "run-damaged", "warning", message)
    last = matched.results.last_run
    if last is None:
        return
    for judge_id in _failed_judges(last):
        if match := matched.in_run.get(judge_id):
            yield from _failure(by_agent(last.verdicts[judge_id]), match)
    yield from _early_endings(matched, last)

    proof = matched.results.last_proof
    proven_since = proof and proof.proof.proven and not matched.proof_is_stale
    for caveat in _explained_caveats(last):
        if caveat.code in _CHECKED_AS_TYPED:
            continue
        if not (caveat.code == "unproven" and proven_since and not matched.run_is_stale):
            for found in _caveat(
                matched.analysis, matched.in_run, caveat, stale=matched.run_is_stale
            ):
                yield found._replace(citations=_suspicions(last, caveat))


def _suspicions(last: LastRun, caveat: Caveat) -> list[Citation]:
    if caveat.code != "suspicious-patch":
        return []
    agents = [agent for agent in last.suspicions if caveat.agent in (None, agent)]
    return [citation for agent in agents for citation in last.suspicions[agent]]


@lru_cache(maxsize=8)
def _failed_judges(last: LastRun) -> list[str]:
    return [
        judge_id
        for judge_id, verdicts in last.verdicts.items()
        if any(verdict.result.verdict == "failed" for verdict in verdicts)
    ]


@lru_cache(maxsize=8)
def _explained_caveats(last: LastRun) -> list[Caveat]:
    own = (caveat for caveat in last.run.caveats if caveat.task in (None, last.task.task))
    return merge_caveats([followed_by(caveat, _cause(last, caveat)) for caveat in own])


def _failure(
    verdicts: Mapping[str, Sequence[CitedResult]], match: Match
) -> Iterator[ResultFinding]:
    """One finding for all agents, since an editor has room for one message beside a line."""
    failed = {
        agent: failures
        for agent, own in verdicts.items()
        if (failures := [verdict for verdict in own if verdict.result.verdict == "failed"])
    }
    if not failed:
        return
    failures = [verdict for own in failed.values() for verdict in own]
    causes = {agent: [each.result.message for each in own] for agent, own in failed.items()}
    remedies = dict.fromkeys(filter(None, (each.result.remedy for each in failures)))
    headline = who_did({agent: record(verdicts[agent]) for agent in failed})
    message = "\n".join([_with_causes(headline, causes), *remedies])
    citations = [citation for verdict in failures for citation in verdict.citations]
    severity: ResultSeverity = "error" if failures[0].result.critical else "warning"
    if match.stale:
        severity, message = "info", f"Stale, as {match.change} has changed since. {message}"
    yield _at(match.current.head, "judge-failed", severity, message, citations)


def _early_endings(matched: Matched, last: LastRun) -> Iterator[ResultFinding]:
    """An agent that crashed has failed even where every judge passes."""
    outcomes, causes = {}, {}
    trials = [trial for trial in last.trials if trial.ending != "cancelled"]
    for agent, total in Counter(trial.agent for trial in trials).items():
        early = [each for each in trials if each.agent == agent and each.ending in _EARLY_ENDINGS]
        if early:
            endings = [
                wording.ENDING_LABELS[ending] + f" in {count} of {total}" * (total > 1)
                for ending, count in Counter(trial.ending for trial in early).items()
            ]
            outcomes[agent] = listed(endings)
            causes[agent] = [trial.message for trial in early if trial.message]
    if outcomes:
        message = _with_causes(who_did(outcomes), causes)
        severity: ResultSeverity = "warning"
        if matched.run_is_stale:
            severity, message = "info", f"Before the pack changed: {message}"
        yield _at(_key(matched.analysis, "prompt"), "agent-failed", severity, message)


def _with_causes(headline: str, causes: Mapping[str, Sequence[str]]) -> str:
    """Gives each cause once, and names its agents unless all of them share it."""
    agents_by_cause: dict[str, list[str]] = {}
    for agent, own in causes.items():
        for cause in list(dict.fromkeys(own))[:_MOST_CAUSES]:
            agents_by_cause.setdefault(cause, []).append(agent)
    if not agents_by_cause:
        return f"{headline}."
    if all(len(agents) == len(causes) for agents in agents_by_cause.values()):
        return f"{headline}: " + "\nIn another trial: ".join(agents_by_cause)
    lines = (f"{listed(agents)}: {cause}" for cause, agents in agents_by_cause.items())
    return f"{headline}. " + "\n".join(lines)


def _cause(last: LastRun, caveat: Caveat) -> str:
    """A report shows the cause elsewhere on the page. A diagnostic has to include it."""
    trials = [trial for trial in last.trials if trial.agent == caveat.agent]
    causes: list[str | None] = []
    if caveat.code == "unscored-trials":
        causes = [trial.message for trial in trials if trial.outcome == "unscored"]
        if any(trial.ending == "preflight" for trial in trials):
            [variant] = (each for each in last.run.variants if each.agent == caveat.agent)
            causes += [variant.preflight.message, variant.preflight.next_step]
    elif caveat.code == "judge-error":
        results = (judge for trial in trials for judge in trial.judges if judge.id == caveat.judge)
        causes = [text for j in results if j.verdict == "error" for text in (j.message, j.remedy)]
    text = ""
    for cause in filter(None, causes[:4]):
        text += "" if cause in text else f"\n{cause}"
    return text


def _caveat(
    analysis: Analysis, matches: dict[str, Match], caveat: Caveat, *, stale: bool
) -> Iterator[ResultFinding]:
    if any(finding.code == caveat.code for finding in analysis.findings):
        return
    if caveat.judge is None:
        where = _key(analysis, caveat.key)
    elif match := matches.get(caveat.judge):
        where, stale = match.current.head, match.stale
    else:
        return
    severity: ResultSeverity = "warning" if caveat.code in _GRAVE and not stale else "info"
    message = f"Before the pack changed: {caveat.message}" if stale else caveat.message
    yield _at(where, caveat.code, "hint" if caveat.routine else severity, message)


def _of_working_tree(matched: Matched) -> Iterator[ResultFinding]:
    for judge_id, match in matched.in_working_tree.items():
        verdict = matched.results.working_tree[judge_id]
        if match.stale:
            continue
        if verdict.result.verdict == "error":
            cause = "\n".join(filter(None, [verdict.result.message, verdict.result.remedy]))
            message = f"This judge could not run on the working tree: {cause}"
            yield _at(match.current.head, "judge-error", "warning", message, verdict.citations)
        yield from _failure({"The working tree": [verdict]}, match)


def _of_proof(matched: Matched) -> Iterator[ResultFinding]:
    last = matched.results.last_proof
    if last is None or matched.proof_is_stale:
        return
    analysis, proof = matched.analysis, last.proof
    reference = _key(analysis, "referenceSolution")
    if proof.problems:
        message = " ".join(["The pack is not proven.", *proof.problems])
        yield _at(reference, "proof-failed", "warning", message)
    for where, message in solution_problems(analysis, proof):
        yield _at(where, "proof-failed", "warning", message)
    for judge in proof.judges:
        match = matched.in_proof.get(judge.id)
        if match and judge.worth == "fails even on the reference":
            message = f"This judge fails even on the reference solution: {judge.message}"
            yield _at(match.current.head, "proof-failed", "warning", message)
    for hunk in proof.ablation or ():
        if not hunk.missed_by:
            message = (
                f"No judge misses the reference solution's change at {hunk.path}:{hunk.line}, "
                f"so an agent could leave it out.\n{hunk.text}"
            )
            yield _at(reference, "hunk-unjudged", "info", message.rstrip())
    for caveat in proof.caveats:
        if not (caveat.code == "unproven" and proof.problems):
            yield from _caveat(analysis, matched.in_proof, caveat, stale=False)


def _key(analysis: Analysis, key: str | None) -> Spanned:
    """Falls back on the pack's id, which stands for the pack as a whole."""
    for name in (key, *_INSTEAD.get(key or "", ()), "id"):
        if name in analysis.keys:
            return analysis.keys[name].key
    return Span(0, 0)


def _at(
    where: Spanned,
    code: str,
    severity: ResultSeverity,
    message: str,
    citations: Sequence[Citation] = (),
) -> ResultFinding:
    return ResultFinding(code, severity, message, where.start, where.end, citations)
