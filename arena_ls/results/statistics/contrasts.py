"""Whether one variant really did better on one task, said in a plain sentence."""

from collections.abc import Sequence
from itertools import combinations

from arena_ls.results.design import CORRECTIONS, TASK_TESTS, unknown_rules
from arena_ls.results.records.conclusions import (
    Contrast,
    Standing,
    StatisticalFinding,
    TaskStatistics,
)
from arena_ls.results.records.design import Design
from arena_ls.results.records.run import TaskRecord, Trial
from arena_ls.results.scoring.outcomes import passes_untouched
from arena_ls.results.statistics.binomial import MOST_SUGGESTED, trials_to_settle
from arena_ls.results.statistics.standings import flakiness, rank_variants
from arena_ls.results.wording import UPGRADE, after_retries, p_value, second_look, untested
from arena_ls.text.phrases import counted, listed


def task_statistics(
    task: TaskRecord,
    agents: Sequence[str],
    trials: Sequence[Trial],
    scripted: frozenset[str],
    design: Design,
    *,
    unfinished: bool = False,
    among: int = 1,
) -> TaskStatistics:
    """`among` is the number of tasks in the run."""
    standings = rank_variants(agents, trials)
    ranked = [standing for standing in standings if standing.scored]
    absent = [standing.agent for standing in standings if not standing.scored]
    untouched = passes_untouched(task.baseline)
    unknown = unknown_rules(design)
    contrasts = [] if untouched or unfinished or unknown else _contrasts(ranked, design)
    more_trials = None
    finding: StatisticalFinding
    if not ranked:
        finding, judgement = "no-evidence", "No trial was scored, so there is nothing to compare."
    elif untouched:
        finding = "passes-untouched"
        judgement = "No winner: the untouched repository passes, so a success shows nothing."
    elif len(agents) == 1:
        finding, judgement = "no-rival", "There is no rival to compare it with."
    elif unknown:
        finding, judgement = "unknown-design", f"{unknown} {UPGRADE}"
    elif unfinished:
        finding, judgement = "inconclusive", untested(design)
    elif len(ranked) == 1:
        finding, judgement = "no-rival", "No winner: no rival was scored."
    else:
        finding, judgement, more_trials = _weigh(ranked, absent, contrasts, among, design)
        if finding == "winner":
            judgement = f"{judgement} {second_look(design)}".strip()
    return TaskStatistics(
        finding=finding,
        sentence=f"{_who_passed(ranked, absent)} {judgement}" if ranked else judgement,
        standings=standings,
        test=design.task_test,
        level=design.level,
        contrasts=contrasts,
        more_trials=more_trials,
        flakiness=flakiness(trials, scripted),
    )


def _contrasts(ranked: Sequence[Standing], design: Design) -> list[Contrast]:
    pairs = list(combinations(ranked, 2))
    test, correct = TASK_TESTS[design.task_test], CORRECTIONS[design.correction]
    p_values = [test(a.successes, a.scored, b.successes, b.scored) for a, b in pairs]
    return [
        Contrast(
            first=first.agent,
            second=second.agent,
            p_value=p,
            adjusted_p_value=adjusted,
            told_apart=adjusted <= design.level,
        )
        for (first, second), p, adjusted in zip(pairs, p_values, correct(p_values), strict=True)
    ]


def _weigh(
    ranked: Sequence[Standing],
    absent: Sequence[str],
    contrasts: Sequence[Contrast],
    among: int,
    design: Design,
) -> tuple[StatisticalFinding, str, int | None]:
    leader = ranked[0]
    own = [contrast for contrast in contrasts if contrast.first == leader.agent]
    beaten = [contrast.second for contrast in own if contrast.told_apart]
    rivals = [standing for standing in ranked[1:] if standing.agent not in beaten]
    if not rivals:
        highest = max(contrast.adjusted_p_value for contrast in own)
        p = p_value(highest)
        if absent:
            ahead = f"{leader.agent} beats {listed(beaten)} ({p})"
            return "inconclusive", f"{ahead}, but there is no winner until all are scored.", None
        if highest * among > design.level:
            doubt = f"but among {among} tasks one such gap may be chance"
            return "winner", f"{leader.agent} wins on this task ({p}), {doubt}.", None
        return "winner", f"{leader.agent} wins: the gap is unlikely to be chance ({p}).", None
    if not leader.successes:
        return "inconclusive", "No winner: nobody did the task.", None
    lead = f"{leader.agent} beats {listed(beaten)}. " if beaten else ""
    tied = [rival.agent for rival in rivals if rival.success_rate == leader.success_rate]
    if tied:
        tie = f"No winner: {listed([leader.agent, *tied])} succeeded equally often."
        return "inconclusive", lead + tie, None
    have = min(standing.scored for standing in (leader, *rivals))
    needs = [
        trials_to_settle(
            TASK_TESTS[design.task_test],
            leader.successes / leader.scored,
            rival.successes / rival.scored,
            have,
            design.level / len(contrasts),
        )
        for rival in rivals
    ]
    if None in needs:
        gap = f"a gap this small would take over {MOST_SUGGESTED} more trials each to confirm"
        return "inconclusive", f"{lead}No winner: {gap}.", None
    more = max(filter(None, needs))
    # An extended run has another test, for which the decision gives the number.
    trials = f"{counted(more, 'more trial')} each ({have + more} repeats)"
    advice = f"a new run with about {trials} would settle it, if these rates hold"
    return "inconclusive", f"{lead}No winner yet: {advice}.", more


def _who_passed(ranked: Sequence[Standing], absent: Sequence[str]) -> str:
    groups: dict[str, list[str]] = {}
    once = all(standing.scored == 1 for standing in ranked)
    for standing in ranked:
        did = _did_once(standing) if once else _did(standing)
        groups.setdefault(did + after_retries(standing), []).append(standing.agent)
    parts = [f"{listed(agents)} {did}" for did, agents in groups.items()]
    if absent:
        parts.append(f"{listed(absent)} had no scored trial")
    return "; ".join(parts) + "."


def _did_once(standing: Standing) -> str:
    if "passed" in standing.outcomes:
        return "passed"
    return "passed in part" if standing.successes else "failed"


def _did(standing: Standing) -> str:
    return f"succeeded in {standing.successes} of {counted(standing.scored, 'trial')}"
