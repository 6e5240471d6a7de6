"""The line of actions and results over a pack, and over each of its judges."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from arena_ls.authoring.run_feedback.matching import CurrentJudge, Matched
from arena_ls.authoring.run_feedback.phrases import by_agent, ranking, tally
from arena_ls.pack.drafts import is_draft
from arena_ls.reports.view.run import RunView
from arena_ls.text.phrases import counted

LensAction = Literal[
    "run",
    "prove",
    "mutate",
    "improve",
    "survivors",
    "judge",
    "cancel",
    "resume",
    "extend",
    "rerun",
    "rejudge",
]
Information = Literal["ranking", "proof", "verdicts", "worth", "workingTree"]

_STALE = "Stale: "


class Lens(NamedTuple):
    offset: int
    title: str
    kind: LensAction | Information
    judge: str | None = None
    """For `judge`, the id that the judge has now. Otherwise, the one in the stored result."""


def lenses(matched: Matched, *, busy: bool = False) -> list[Lens]:
    """`busy` says that a job on this pack is under way."""
    found = list(_over_pack(matched, busy=busy))
    if matched.analysis.pack:
        found += [
            _over(current, "Run this judge", "judge", current.id)
            for current in matched.current_judges
            if current.label is not None
        ]
    found += [
        *_verdicts(matched),
        *_worth(matched),
        *_mutants(matched, busy=busy),
        *_improving(matched, busy=busy),
        *_working_tree(matched),
    ]
    return sorted(found, key=lambda lens: lens.offset)


def _over_pack(matched: Matched, *, busy: bool) -> Iterator[Lens]:
    if busy:
        yield Lens(0, "Cancel", "cancel")
    else:
        yield Lens(0, "Run comparison", "run")
        yield Lens(0, "Prove pack", "prove")
    if state := _proof_state(matched):
        yield Lens(0, state, "proof")
    if last := matched.results.last_run:
        yield Lens(0, _STALE * matched.run_is_stale + ranking(last), "ranking")
        view = RunView(last.run)
        if not busy and view.extension and view.extension.is_advised:
            yield Lens(0, "Extend", "extend")
        for action in () if busy else view.actions:
            yield Lens(0, action.capitalize(), action)
    elif matched.results.unreadable_run:
        yield Lens(0, "The last run cannot be read", "ranking")


def _proof_state(matched: Matched) -> str | None:
    last = matched.results.last_proof
    if last is None:
        return "No proof yet" if matched.results.proof_known else None
    if matched.proof_is_stale:
        return "Proof is stale"
    if not last.proof.proven:
        return f"✗ Proof failed: {counted(len(last.proof.problems), 'problem')}"
    weak = sum(not hunk.missed_by for hunk in last.proof.ablation or ())
    return f"✓ Proven, with {counted(weak, 'hunk')} that no judge misses" if weak else "✓ Proven"


def _verdicts(matched: Matched) -> Iterator[Lens]:
    last = matched.results.last_run
    for judge_id, match in matched.in_run.items():
        if last and (verdicts := last.verdicts.get(judge_id)):
            tallies = (tally(agent, own) for agent, own in by_agent(verdicts).items())
            title = _STALE * match.stale + " · ".join(tallies)
            yield _over(match.current, title, "verdicts", judge_id)


def _worth(matched: Matched) -> Iterator[Lens]:
    last = matched.results.last_proof
    for judge in last.proof.judges if last else ():
        if judge.worth and (match := matched.in_proof.get(judge.id)):
            title = _STALE * matched.proof_is_stale + judge.worth
            yield _over(match.current, title, "worth", judge.id)


def _mutants(matched: Matched, *, busy: bool) -> Iterator[Lens]:
    last, strength = matched.results.last_proof, matched.strength
    if strength and (match := matched.in_proof.get(strength.judge or "")):
        count = len(strength.survivors)
        title = f"{counted(count, 'survivor')} of {counted(strength.mutants, 'mutant')}"
        if not strength.mutants:
            title = "strength unknown: no mutants"
        yield _over(match.current, title, "survivors" if count else "worth", match.current.id)
    elif last and last.proof.proven and not (busy or matched.proof_is_stale):
        yield Lens(0, "Prove with mutants", "mutate")


def _improving(matched: Matched, *, busy: bool) -> Iterator[Lens]:
    """Only where something is known to be amiss, since it costs money."""
    pack, last = matched.analysis.pack, matched.results.last_proof
    if pack and pack.reference_solution and not busy:
        wrong = last.proof.wrong_solutions if last and not matched.proof_is_stale else []
        is_weak = any(each.applies and not each.rejected_by for each in wrong)
        is_weak |= bool(matched.strength and matched.strength.survivors)
        if is_weak or is_draft(pack.prompt, pack.drafted_prompt):
            yield Lens(0, "Improve pack", "improve")


def _working_tree(matched: Matched) -> Iterator[Lens]:
    for judge_id, match in matched.in_working_tree.items():
        verdict = tally("working tree", [matched.results.working_tree[judge_id]])
        yield _over(match.current, _STALE * match.stale + verdict, "workingTree", judge_id)


def _over(current: CurrentJudge, title: str, kind: LensAction | Information, judge: str) -> Lens:
    return Lens(current.head.start, title, kind, judge)
