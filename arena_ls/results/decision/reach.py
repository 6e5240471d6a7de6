"""What a plan can hope to show, found by weighing the results that it might have."""

from bisect import bisect_left
from collections.abc import Sequence

from arena_ls.results.decision.rounds import Round
from arena_ls.results.decision.weighing import weigh
from arena_ls.results.design import UNTIL_DECIDED
from arena_ls.results.records.design import Design
from arena_ls.results.statistics.binomial import MOST_SUGGESTED
from arena_ls.results.statistics.paired import betting_evidence


def smallest_gap(design: Design, agents: Sequence[str], tasks: int, repeats: int) -> float | None:
    """The lead over all the others that is decided about half of the time. None if none can be.

    It takes success rates around 50%, where chance hides the most.
    """
    gaps = [points / 100 for points in range(1, 101)]
    place = bisect_left(gaps, True, key=lambda gap: _shows(design, agents, tasks, repeats, gap))
    return gaps[place] if place < len(gaps) else None


def fewest_repeats(design: Design, agents: Sequence[str], tasks: int) -> int | None:
    """How many it takes to decide for a variant that always succeeds, if the others never do."""
    sizes = range(1, MOST_SUGGESTED)
    return next((size for size in sizes if _shows(design, agents, tasks, size, 1)), None)


def fewest_repeats_for_margin(design: Design, variants: int, tasks: int) -> int | None:
    """How many it takes to show the margin for a variant that always ties with the baseline."""
    threshold, margin = (variants - 1) / design.level, design.margin or 0
    sizes = range(1, MOST_SUGGESTED)
    return next((n for n in sizes if betting_evidence(0, 0, n * tasks, margin) >= threshold), None)


def _shows(design: Design, agents: Sequence[str], tasks: int, repeats: int, gap: float) -> bool:
    rules: dict[str, object] = {"margin": None}
    if design.stopping_rule == UNTIL_DECIDED:
        # These results come in no fair order, so only their end may be looked at.
        rules["stopping_rule"] = "extended"
    leader = next(agent for agent in agents if agent != design.baseline)
    ahead, behind = _expected_rounds(tasks, repeats, gap)
    results = {agent: ahead if agent == leader else behind for agent in agents}
    return weigh(design.model_copy(update=rules), results).choice == leader


def _expected_rounds(tasks: int, repeats: int, gap: float) -> tuple[list[Round], list[Round]]:
    size = tasks * repeats
    lost = round(size * ((1 - gap) / 2) ** 2)
    won = min(size - lost, lost + int(size * gap + 1e-9))
    both, odd = divmod(size - won - lost, 2)
    pairs = [(True, False)] * won + [(False, True)] * lost
    pairs += [(True, True)] * (both + odd) + [(False, False)] * both
    ahead, behind = zip(*pairs, strict=True)
    starts = range(0, size, tasks)
    return [ahead[at : at + tasks] for at in starts], [behind[at : at + tasks] for at in starts]
