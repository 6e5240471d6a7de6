"""Seeded runs of variants whose chances are known, weighed by the product's own rules."""

import random
from typing import NamedTuple

from arena_ls.results import design as rules
from arena_ls.results.decision.weighing import weigh

FIXED = rules.default_design()
SEQUENTIAL = rules.until_decided(FIXED)


class Simulated(NamedTuple):
    finding: str
    choice: str | None
    trials: int
    told_apart: set[frozenset[str]]


def against(design, baseline, margin=None):
    return design.model_copy(update={"baseline": baseline, "margin": margin})


def simulate(design, chances, rounds, runs, *, lose=None, first_look=None, seed=1):
    """`chances` has each variant's chance of success on each task.

    `lose(agent, success)` is the chance that a trial goes unscored. With `first_look`, a run of
    that size is extended by one round at a time until it is decided.
    """
    dice = random.Random(seed)

    def trial(agent, chance):
        success = dice.random() < chance
        return None if lose and dice.random() < lose(agent, success) else success

    simulated = []
    for _ in range(runs):
        results = {
            agent: [[trial(agent, chance) for chance in own] for _ in range(rounds)]
            for agent, own in chances.items()
        }
        simulated.append(_run(design, results, first_look or rounds, rounds))
    return simulated


def share(simulated, holds):
    return sum(map(holds, simulated)) / len(simulated)


def _run(design, results, first_size, last_size):
    told_apart = set()
    for size in range(first_size, last_size + 1):
        weighing = weigh(design, {agent: own[:size] for agent, own in results.items()})
        shown = (c for c in (*weighing.beaten.values(), *weighing.claims) if c.shown)
        told_apart |= {frozenset((c.agent, c.rival)) for c in shown if c.finding == "better"}
        if weighing.choice:
            break
        design = rules.extended(design)
    rounds = dict.fromkeys(results, weighing.rounds)
    if design.stopping_rule == rules.UNTIL_DECIDED:
        rounds |= {agent: claim.rounds for agent, claim in weighing.beaten.items()}
    trials = sum(count * len(results[agent][0]) for agent, count in rounds.items())
    return Simulated(weighing.finding, weighing.choice, trials, told_apart)
