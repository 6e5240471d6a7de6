"""Whether one variant really did better over several tasks. A task counts once."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from arena_ls.results.design import CORRECTIONS, SUITE_TESTS, unknown_rules
from arena_ls.results.records.conclusions import (
    StatisticalFinding,
    SuiteContrast,
    SuiteStanding,
    SuiteStatistics,
)
from arena_ls.results.records.design import Design
from arena_ls.results.records.run import TaskRecord
from arena_ls.results.scoring.outcomes import passes_untouched
from arena_ls.results.statistics.binomial import tasks_to_settle
from arena_ls.results.wording import UPGRADE, p_value, second_look, untested
from arena_ls.text.phrases import counted, listed

Rates = Mapping[str, Mapping[str, Fraction]]
"""Success rates, by agent and then by task."""


def suite_statistics(
    tasks: Sequence[TaskRecord], agents: Sequence[str], design: Design, *, unfinished: bool = False
) -> SuiteStatistics:
    """Takes tasks that have their statistics already."""
    left_out = [task.task for task in tasks if passes_untouched(task.baseline)]
    rates: dict[str, dict[str, Fraction]] = {agent: {} for agent in agents}
    for task in tasks:
        for standing in task.statistics.standings if task.statistics else ():
            if standing.scored and task.task not in left_out:
                rates[standing.agent][task.task] = Fraction(standing.successes, standing.scored)
    standings = sorted(
        (_standing(agent, rates[agent]) for agent in agents),
        key=lambda standing: (not standing.tasks, -(standing.success_rate or 0)),
    )
    ranked = [standing.agent for standing in standings if standing.tasks]
    unknown = unknown_rules(design)
    contrasts = [] if unfinished or unknown else _contrasts(ranked, rates, design)
    winner = more_tasks = None
    finding: StatisticalFinding
    if len(left_out) == len(tasks):
        finding, sentence = "passes-untouched", "No winner: every task passes untouched."
    elif not ranked:
        finding, sentence = "no-evidence", "No trial was scored, so there is nothing to compare."
    elif unknown and len(agents) > 1:
        finding, sentence = "unknown-design", f"{unknown} {UPGRADE}"
    elif unfinished and len(agents) > 1:
        finding, sentence = "inconclusive", untested(design)
    elif len(ranked) == 1:
        finding, sentence = "no-rival", _alone(standings[0], rates[ranked[0]], len(agents))
    else:
        absent = [agent for agent in agents if agent not in ranked]
        winner, sentence, more_tasks = _weigh(ranked, absent, contrasts, design)
        finding = "winner" if winner else "inconclusive"
        if winner:
            sentence = f"{sentence} {second_look(design)}".strip()
    if left_out and ranked:
        sentence += f" Left out for passing untouched: {listed(left_out, 3)}."
    return SuiteStatistics(
        finding=finding,
        sentence=sentence,
        winner=winner,
        standings=standings,
        test=design.suite_test,
        level=design.level,
        contrasts=contrasts,
        more_tasks=more_tasks,
        left_out=left_out,
    )


def _standing(agent: str, rates: Mapping[str, Fraction]) -> SuiteStanding:
    return SuiteStanding(
        agent=agent,
        tasks=len(rates),
        solved=sum(rate > 0 for rate in rates.values()),
        success_rate=float(sum(rates.values()) / len(rates)) if rates else None,
    )


def _alone(only: SuiteStanding, rates: Mapping[str, Fraction], variants: int) -> str:
    how = " at least once" if any(0 < rate < 1 for rate in rates.values()) else ""
    rival = "No rival was scored." if variants > 1 else "There is no rival to compare it with."
    return f"{only.agent} succeeded{how} on {only.solved} of {counted(only.tasks, 'task')}. {rival}"


def _contrasts(ranked: Sequence[str], rates: Rates, design: Design) -> list[SuiteContrast]:
    pairs = []
    for first, second in combinations(ranked, 2):
        shared = rates[first].keys() & rates[second].keys()
        gaps = [rates[first][task] - rates[second][task] for task in shared]
        won, lost = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
        names = (first, second) if won >= lost else (second, first)
        pairs.append((*names, max(won, lost), min(won, lost), len(gaps) - won - lost))
    test, correct = SUITE_TESTS[design.suite_test], CORRECTIONS[design.correction]
    p_values = [test(won, lost) for _, _, won, lost, _ in pairs]
    return [
        SuiteContrast(
            first=first,
            second=second,
            won=won,
            lost=lost,
            level=level,
            p_value=p,
            adjusted_p_value=adjusted,
            told_apart=adjusted <= design.level,
        )
        for (first, second, won, lost, level), p, adjusted in zip(
            pairs, p_values, correct(p_values), strict=True
        )
    ]


def _weigh(
    ranked: Sequence[str], absent: Sequence[str], contrasts: Sequence[SuiteContrast], design: Design
) -> tuple[str | None, str, int | None]:
    leader = max(ranked, key=lambda agent: sum(c.first == agent for c in contrasts))
    own = [contrast for contrast in contrasts if leader in (contrast.first, contrast.second)]
    unsettled = [c for c in own if not (c.first == leader and c.told_apart)]
    closest = max(unsettled or own, key=lambda contrast: contrast.p_value)
    record = _record(closest)
    if not unsettled:
        if absent:
            return None, f"{record} No winner while {listed(absent)} went unscored.", None
        p = p_value(closest.adjusted_p_value)
        return leader, f"{record} {leader} wins: the gap is unlikely to be chance ({p}).", None
    test = SUITE_TESTS[design.suite_test]
    needs = [
        tasks_to_settle(
            test, c.won, c.lost, c.won + c.lost + c.level, design.level / len(contrasts)
        )
        if c.first == leader
        else None
        for c in unsettled
    ]
    if None in needs:
        return None, f"{record} No winner: these tasks do not tell them apart.", None
    more = max(filter(None, needs))
    advice = f"about {counted(more, 'more task')} would settle it, if these shares hold"
    return None, f"{record} No winner yet: {advice}.", more


def _record(contrast: SuiteContrast) -> str:
    tasks = contrast.won + contrast.lost + contrast.level
    if not tasks:
        return f"{contrast.first} and {contrast.second} were scored on no task in common."
    if not contrast.won:
        return f"{contrast.first} and {contrast.second} succeeded equally often on each task."
    return (
        f"{contrast.first} did better than {contrast.second} on {contrast.won} of "
        f"{counted(tasks, 'task')}, and worse on {contrast.lost or 'none'}."
    )
