"""A run's decision, with what a reader needs to check it."""

from collections.abc import Mapping, Sequence

from arena_ls.results.decision import sentences
from arena_ls.results.decision.rounds import (
    Results,
    complete_rounds,
    deciding_tasks,
    pairs_of,
    results_of,
    scored_count,
    success_rate,
    successes_by_task,
)
from arena_ls.results.decision.weighing import Weighed, Weighing, betting_threshold, weigh
from arena_ls.results.design import (
    EXACT,
    UNTIL_DECIDED,
    level_that_holds,
    may_test_at_fixed_size,
    unknown_rules,
)
from arena_ls.results.records.decision import Claim, Decision, DroppedVariant, Gap, Obstacle
from arena_ls.results.records.design import Design
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.results.statistics.binomial import sizes_above
from arena_ls.results.statistics.paired import betting_evidence
from arena_ls.results.stops import withheld_trials

Rounds = Mapping[str, Sequence[Sequence[Trial]]]


def decide(run: Run) -> Decision:
    """Takes a run whose trials have their outcomes."""
    design = run.design
    decision = Decision(
        finding="undecided",
        headline="",
        sentence="",
        obstacle=_obstacle_to_weighing(run),
        test=design.decision_test,
        level=level_that_holds(design),
        second_look=design.earlier_looks > 0,
        exploratory=run.rejudge_of is not None,
        baseline=design.baseline,
        margin=design.margin,
        tasks=deciding_tasks(run),
    )
    if decision.obstacle is None:
        decision = decision.model_copy(update=_weighed(run))
    words = {
        "headline": sentences.headline(decision),
        "sentence": sentences.sentence(run, decision),
        "remarks": sentences.remarks(run, decision),
    }
    return decision.model_copy(update=words)


def _obstacle_to_weighing(run: Run) -> Obstacle | None:
    if not deciding_tasks(run):
        return "passes-untouched"
    if len(run.variants) == 1:
        return "no-rival"
    if unknown_rules(run.design) or run.design.baseline not in (
        None,
        *(variant.agent for variant in run.variants),
    ):
        return "unknown-design"
    if run.design.decision_test == EXACT:
        planned = len(run.tasks) * len(run.variants) * run.settings.repeat
        if not may_test_at_fixed_size(run, run.trials, planned - len(withheld_trials(run))):
            return "unfinished"
    return None


def _weighed(run: Run) -> dict[str, object]:
    design, trials = run.design, complete_rounds(run)
    results = results_of(trials)
    weighing = weigh(design, results)
    if not weighing.rounds:
        return {"obstacle": "unfinished"}
    claims = _claims_in_order(design, results, weighing)
    counted = {
        agent: own[: weighing.beaten[agent].rounds if agent in weighing.beaten else weighing.rounds]
        for agent, own in results.items()
    }
    dropped = weighing.beaten.values() if design.stopping_rule == UNTIL_DECIDED else ()
    obstacle = None if weighing.choice else _obstacle(counted, weighing.contenders)
    return {
        "finding": weighing.finding,
        "choice": weighing.choice,
        "obstacle": obstacle,
        "rounds": weighing.rounds,
        "unscored": sum(each.count(None) for own in counted.values() for each in own),
        "gap": _gap(deciding_tasks(run), trials, results, claims[0]),
        "claims": [Claim.model_validate(claim._asdict()) for claim in claims],
        "dropped": [
            DroppedVariant(agent=c.rival, beaten_by=c.agent, round=c.rounds) for c in dropped
        ],
        "repeats_to_decide": (
            _repeats_to_decide(design, results, weighing, claims)
            if obstacle in ("too-close", "unscored")
            else None
        ),
    }


def _obstacle(results: Results, contenders: Sequence[str]) -> Obstacle:
    seen = {result for agent in contenders for each in results[agent] for result in each}
    if seen == {None}:
        return "no-evidence"
    if None in seen:
        return "unscored"
    return "too-close" if True in seen else "no-success"


def _claims_in_order(design: Design, results: Results, weighing: Weighing) -> list[Weighed]:
    """First the claim that decided it, or on which it now hangs."""
    settled = sorted(
        weighing.beaten.values(),
        key=lambda claim: (claim.agent != weighing.choice, -claim.rounds, claim.evidence),
    )
    if design.baseline is None:
        rates = {agent: success_rate(own[: weighing.rounds]) for agent, own in results.items()}
        leader = max(weighing.contenders, key=rates.__getitem__)
        own = (claim for claim in weighing.claims if claim.agent == leader)
        # Few trials give no evidence against any rival, and then the closest is the best of them.
        return [*sorted(own, key=lambda claim: (claim.progress, -rates[claim.rival])), *settled]

    def precedence(claim: Weighed) -> tuple[bool, float, bool]:
        decided = (claim.agent, claim.finding) == (weighing.choice, weighing.finding)
        return not decided, -claim.progress, claim.agent == design.baseline

    return [*sorted(weighing.claims, key=precedence), *settled]


def _gap(tasks: Sequence[str], trials: Rounds, results: Results, claim: Weighed) -> Gap:
    own, rivals = (results[agent][: claim.rounds] for agent in (claim.agent, claim.rival))
    leads = dict.fromkeys(tasks, 0)
    for one, other in zip(own, rivals, strict=True):
        for task, mine, theirs in zip(tasks, one, other, strict=True):
            leads[task] += 0 if mine is None or theirs is None else mine - theirs
    widest_first = sorted(tasks, key=lambda task: -abs(leads[task]))
    return Gap(
        agent=claim.agent,
        rival=claim.rival,
        successes=sum(successes_by_task(own)),
        scored=scored_count(own),
        rival_successes=sum(successes_by_task(rivals)),
        rival_scored=scored_count(rivals),
        ahead_on=[task for task in widest_first if leads[task] > 0],
        behind_on=[task for task in widest_first if leads[task] < 0],
        cost_ratio=_cost_ratio(trials, claim),
    )


def _cost_ratio(trials: Rounds, claim: Weighed) -> float | None:
    """Over the pairs in which both were scored. An estimate is not compared with a bill."""
    own, rivals = (
        [trial for each in trials[agent][: claim.rounds] for trial in each]
        for agent in (claim.agent, claim.rival)
    )
    costs = [
        (mine.cost, theirs.cost)
        for mine, theirs in zip(own, rivals, strict=True)
        if mine.outcome in SCORED and theirs.outcome in SCORED
    ]
    qualities = {"unavailable" if c.usd is None else c.quality for pair in costs for c in pair}
    if qualities not in ({"known"}, {"estimated"}):
        return None
    spent, rival_spent = (sum(cost.usd or 0 for cost in side) for side in zip(*costs, strict=True))
    return spent / rival_spent if rival_spent else None


def _repeats_to_decide(
    design: Design, results: Results, weighing: Weighing, claims: Sequence[Weighed]
) -> int | None:
    """By the betting test, since that is what decides an extended run."""
    have = weighing.rounds
    threshold = betting_threshold(design, len(results), any_beaten=bool(weighing.beaten))

    def needs(claim: Weighed) -> float:
        pairs = pairs_of(results[claim.agent][:have], results[claim.rival][:have])
        margin, goal = 0.0, threshold
        if claim.finding == "as-good":
            margin, goal = design.margin or 0, claim.threshold
        elif claim.agent == design.baseline and pairs.won - pairs.lost <= (
            design.margin or 0
        ) * sum(pairs):
            return float("inf")
        for size in sizes_above(have):
            won, lost, tied = (count * size / have for count in pairs)
            if betting_evidence(won, lost, tied, margin) >= goal:
                return size
        return float("inf")

    unsettled = [claim for claim in claims if claim.rival in weighing.contenders]
    # All claims of the leader or the baseline must be shown, but one of a challenger's will do.
    leader = design.baseline or unsettled[0].agent
    ways = [max(needs(claim) for claim in unsettled if claim.agent == leader)]
    ways += [needs(claim) for claim in unsettled if claim.agent != leader]
    return None if min(ways) == float("inf") else int(min(ways))
