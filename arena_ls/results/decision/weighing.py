"""From complete rounds to what they show. Stored runs are replayed through these rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Literal, NamedTuple

from arena_ls.results.decision.rounds import Results, pairs_of, success_rate, successes_by_task
from arena_ls.results.design import CORRECTIONS, EXACT, UNTIL_DECIDED
from arena_ls.results.records.decision import Finding
from arena_ls.results.records.design import Design
from arena_ls.results.statistics.paired import MOST_EVIDENCE, betting_evidence, stratified_exact


class Weighed(NamedTuple):
    """A claim, and the evidence for it after some rounds."""

    agent: str
    rival: str
    finding: Literal["better", "as-good"]
    rounds: int
    evidence: float
    threshold: float
    shown: bool

    @property
    def progress(self) -> float:
        return self.evidence / self.threshold


@dataclass
class Weighing:
    contenders: list[str]
    """The variants that nothing has been shown to beat. A baseline always stays."""
    rounds: int = 0
    finding: Finding = "undecided"
    choice: str | None = None
    beaten: dict[str, Weighed] = field(default_factory=dict)
    """For each of the others, the claim that put it out."""
    claims: list[Weighed] = field(default_factory=list)
    """Those between the contenders, in the last round."""


def weigh(design: Design, results: Results) -> Weighing:
    """Takes two variants or more."""
    weighing = Weighing(list(results))
    look = _look_for_best if design.baseline is None else _look_against_baseline

    def rounds_at_hand() -> int:
        return min(len(results[agent]) for agent in weighing.contenders)

    if design.stopping_rule == UNTIL_DECIDED:
        while weighing.choice is None and weighing.rounds < rounds_at_hand():
            weighing.rounds += 1
            look(design, results, weighing)
    elif rounds := rounds_at_hand():
        weighing.rounds = rounds
        look(design, results, weighing)
    return weighing


def betting_threshold(design: Design, variants: int, *, any_beaten: bool) -> float:
    """The level is shared among the ordered pairs of variants that could all be equal.

    Once two variants are known to differ, the most that can be equal are all but one (Shaffer).
    """
    if design.baseline is not None:
        return 2 * (variants - 1) / design.level
    equal = max(2, variants - any_beaten)
    return equal * (equal - 1) / design.level


def _look_for_best(design: Design, results: Results, weighing: Weighing) -> None:
    if design.decision_test == EXACT:
        claims = _exact(design, results, weighing.rounds, list(combinations(results, 2)))
        _put_out(weighing, claims)
    else:
        threshold = None
        while threshold != (
            now := betting_threshold(design, len(results), any_beaten=bool(weighing.beaten))
        ):
            threshold = now
            claims = [
                _bet(results, *pair, weighing.rounds, threshold)
                for pair in permutations(weighing.contenders, 2)
            ]
            _put_out(weighing, claims)
    weighing.claims = _between(weighing.contenders, claims)
    if len(weighing.contenders) == 1:
        weighing.finding, weighing.choice = "better", weighing.contenders[0]


def _look_against_baseline(design: Design, results: Results, weighing: Weighing) -> None:
    baseline, rounds = design.baseline, weighing.rounds
    assert baseline is not None
    challengers = [agent for agent in weighing.contenders if agent != baseline]
    if design.decision_test == EXACT:
        claims = _exact(design, results, rounds, [(agent, baseline) for agent in challengers])
    else:
        threshold = betting_threshold(design, len(results), any_beaten=False)
        claims = [
            _bet(results, *pair, rounds, threshold)
            for agent in challengers
            for pair in ((agent, baseline), (baseline, agent))
        ]
    if margin := design.margin:
        # A variant that is worse by less than the margin is what the user said would do.
        claims = [
            claim._replace(shown=claim.shown and _lead(results, claim) > margin)
            if claim.agent == baseline
            else claim
            for claim in claims
        ]
        threshold = (len(results) - 1) / design.level
        claims += [_bet(results, each, baseline, rounds, threshold, margin) for each in challengers]
    _put_out(weighing, (claim for claim in claims if claim.agent == baseline))
    weighing.claims = _between(weighing.contenders, claims)
    if shown := [claim for claim in weighing.claims if claim.shown]:
        best = max(
            shown, key=lambda c: (c.finding == "better", success_rate(results[c.agent][:rounds]))
        )
        weighing.finding, weighing.choice = best.finding, best.agent
    elif weighing.contenders == [baseline]:
        weighing.finding, weighing.choice = "better", baseline


def _bet(
    results: Results, agent: str, rival: str, rounds: int, threshold: float, margin: float = 0
) -> Weighed:
    own = results[agent][:rounds]
    evidence = betting_evidence(*pairs_of(own, results[rival][:rounds]), margin)
    # Two variants that never succeed are as good as each other, but neither is a choice.
    shown = evidence >= threshold and any(map(any, own))
    finding: Literal["better", "as-good"] = "as-good" if margin else "better"
    return Weighed(agent, rival, finding, rounds, evidence, threshold, shown)


def _exact(
    design: Design, results: Results, rounds: int, pairs: Sequence[tuple[str, str]]
) -> list[Weighed]:
    """Both directions of each pair. At most one of them has a lead to test."""

    def p_value(agent: str, rival: str) -> float:
        own = successes_by_task(results[agent][:rounds])
        rivals = successes_by_task(results[rival][:rounds], unscored_too=True)
        return stratified_exact(own, rivals, rounds)

    both = [{pair: p_value(*pair), pair[::-1]: p_value(*pair[::-1])} for pair in pairs]
    adjusted = CORRECTIONS[design.correction]([min(each.values()) for each in both])
    claims = []
    for directions, corrected in zip(both, adjusted, strict=True):
        for (agent, rival), plain in directions.items():
            p = max(plain, corrected, 1 / MOST_EVIDENCE)
            claims.append(
                Weighed(agent, rival, "better", rounds, 1 / p, 1 / design.level, p <= design.level)
            )
    return claims


def _lead(results: Results, claim: Weighed) -> float:
    pairs = pairs_of(results[claim.agent][: claim.rounds], results[claim.rival][: claim.rounds])
    return (pairs.won - pairs.lost) / sum(pairs)


def _put_out(weighing: Weighing, claims: Iterable[Weighed]) -> None:
    shown = sorted((claim for claim in claims if claim.shown), key=lambda claim: claim.evidence)
    weighing.beaten |= {claim.rival: claim for claim in shown}
    weighing.contenders = [agent for agent in weighing.contenders if agent not in weighing.beaten]


def _between(agents: Sequence[str], claims: Iterable[Weighed]) -> list[Weighed]:
    return [claim for claim in claims if claim.agent in agents and claim.rival in agents]
