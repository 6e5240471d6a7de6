"""A decision in words. They reach the editor too, so they name no flag."""

from arena_ls.results.design import EXACT, UNTIL_DECIDED, unknown_rules
from arena_ls.results.records.decision import Claim, Decision, Gap, Obstacle
from arena_ls.results.records.run import JUDGED_ENDINGS, SUCCESSES, Run
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.results.wording import percent, points, trials_done
from arena_ls.text.phrases import counted, listed

_HEADLINES: dict[Obstacle | None, str] = {
    "no-rival": "Nothing to decide: only one variant ran",
    "no-evidence": "Undecided: nothing was scored",
    "passes-untouched": "Undecided: the judges pass with no work done",
    "unknown-design": "Undecided: this version does not know the run's design",
    "unfinished": "Undecided: the run is not finished",
    "unscored": "Undecided: some trials are unscored",
    "no-success": "Undecided: no trial succeeded",
    "too-close": "Undecided: the evidence is not enough",
}
_SAME_COST = 0.05
"""Costs within this share of each other are not called different."""


def headline(decision: Decision) -> str:
    if decision.choice is None:
        return _HEADLINES[decision.obstacle]
    if decision.finding == "as-good":
        words = f"{decision.choice} is as good, within {points(decision.margin or 0)}"
    elif decision.choice == decision.baseline:
        words = f"The baseline {decision.choice} is better"
    else:
        words = f"{decision.choice} is better"
    return f"{words} (exploratory)" if decision.exploratory else words


def sentence(run: Run, decision: Decision) -> str:
    """It is often quoted alone, so it says itself if the usual level does not hold."""
    gap = decision.gap
    if gap is None:
        return _unweighed(run, decision)
    words = _decided(run, decision, gap) if decision.choice else _undecided(decision, gap)
    if decision.exploratory:
        return f"{words} (exploratory)."
    if decision.second_look:
        look = "second" if run.design.earlier_looks == 1 else "further"
        return f"{words} (a {look} look, so the level is {decision.level * 100:g}%)."
    return f"{words}."


def remarks(run: Run, decision: Decision) -> list[str]:
    if decision.gap is None:
        return []
    parts = [_left_out(run, decision)]
    if not decision.choice:
        parts += [_beaten(decision), _unscored(run, decision), _way_on(run, decision)]
    return list(filter(None, parts))


def standing(decision: Decision) -> str:
    """The evidence so far against what it takes, for a line of progress."""
    if not decision.claims:
        return "no evidence yet"
    claim = decision.claims[0]
    relation = "better than" if claim.finding == "better" else "as good as"
    return f"evidence that {claim.agent} is {relation} {claim.rival}: {evidence_figures(claim)}"


def evidence_figures(claim: Claim) -> str:
    so_far = _figure(claim.evidence) + (", past" if claim.evidence >= claim.threshold else " of")
    return f"{so_far} the {_figure(claim.threshold)} needed"


def _figure(value: float) -> str:
    """Rounded down, so that evidence never seems to have reached a threshold that it has not."""
    value += 1e-9
    return f"{int(value):,}" if value >= 10 else f"{int(value * 10) / 10:g}"


def _unweighed(run: Run, decision: Decision) -> str:
    if decision.obstacle == "passes-untouched":
        return "Undecided: the untouched repository passes, so a success shows nothing."
    if decision.obstacle == "unknown-design":
        unknown = unknown_rules(run.design) or "The run's baseline is none of its variants."
        return f"Undecided: {unknown[0].lower()}{unknown[1:]}"
    if decision.obstacle == "no-rival":
        scored = [t for t in run.trials if t.outcome in SCORED and t.task in decision.tasks]
        won = sum(trial.outcome in SUCCESSES for trial in scored)
        did = f"succeeded in {won} of {counted(len(scored), 'trial')}"
        did = did if scored else "had no scored trial"
        return f"{run.variants[0].agent} {did}, with no rival to compare it with."
    if decision.test == EXACT:
        return f"Undecided until the run is finished: {trials_done(run)}."
    return f"Undecided until every variant has tried every task: {trials_done(run)}."


def _decided(run: Run, decision: Decision, gap: Gap) -> str:
    where = "on this task" if len(decision.tasks) == 1 else f"on these {len(decision.tasks)} tasks"
    if decision.finding == "as-good":
        claim = f"is at most {points(decision.margin or 0)} worse than {gap.rival}"
    elif decision.baseline not in (None, decision.choice):
        claim = f"is better than {gap.rival}"
    else:
        others = [variant.agent for variant in run.variants if variant.agent != decision.choice]
        claim = f"is better than {listed(others, 3)}"
    who = f"The baseline {gap.agent}" if gap.agent == decision.baseline else gap.agent
    cost = _cost(gap, named=len(run.variants) > 2)
    return f"{who} {claim} {where}{cost}: it {_record(gap)}, and {_carriers(decision, gap)}"


def _undecided(decision: Decision, gap: Gap) -> str:
    if decision.obstacle == "no-evidence":
        return "Undecided: no trial was scored, so there is nothing to compare"
    if decision.obstacle == "no-success":
        return "Undecided: no trial succeeded, so no task carries a gap"
    if not gap.scored or not gap.rival_scored:
        return f"Undecided: {gap.rival if gap.scored else gap.agent} had no scored trial"
    opening = "Undecided"
    if decision.margin:
        challenger = gap.rival if gap.agent == decision.baseline else gap.agent
        opening += f" whether {challenger} is within {points(decision.margin)} of the baseline"
    return f"{opening}: {gap.agent} {_record(gap)}, and {_carriers(decision, gap)}"


def _record(gap: Gap) -> str:
    own = f"{gap.successes} of {counted(gap.scored, 'trial')}"
    return f"succeeded in {own} against {gap.rival}'s {gap.rival_successes} of {gap.rival_scored}"


def _carriers(decision: Decision, gap: Gap) -> str:
    tasks, ahead, behind = len(decision.tasks), len(gap.ahead_on), len(gap.behind_on)
    if not ahead and not behind:
        return "no task carries a gap"
    lead = gap.successes * gap.rival_scored - gap.rival_successes * gap.scored
    if not lead and ahead and behind:
        return (
            f"no gap is left between the {counted(ahead, 'task')} it won and the {behind} it lost"
        )
    if lead < 0 or not ahead:
        ahead, behind = behind, ahead
    carry = f"{ahead} of {counted(tasks, 'task')} {'carries' if ahead == 1 else 'carry'} the gap"
    if not behind:
        return carry
    return f"{carry} while {behind} {'goes' if behind == 1 else 'go'} the other way"


def _cost(gap: Gap, *, named: bool) -> str:
    ratio = gap.cost_ratio
    if ratio is None or abs(ratio - 1) < _SAME_COST:
        return ""
    if ratio < 1:
        than = f" than {gap.rival}" if named else ""
        return f", and cheaper{than} (by {percent(1 - ratio)}, observed and not tested)"
    return f", at {ratio:.1f} times {f'the cost of {gap.rival}' if named else 'the cost'}"


def _left_out(run: Run, decision: Decision) -> str:
    """Why the sentence counts fewer trials than the table does."""
    scored = (t for t in run.trials if t.outcome in SCORED and t.task in decision.tasks)
    if not (later := sum(trial.repeat > decision.rounds for trial in scored)):
        return ""
    rule = "Only complete rounds are weighed"
    if decision.choice and run.design.stopping_rule == UNTIL_DECIDED:
        rule = f"It was decided in round {decision.rounds}"
    return f"{rule}, which leaves out {counted(later, 'later trial')}."


def _beaten(decision: Decision) -> str:
    beaten = [claim.rival for claim in decision.claims if claim.shown]
    if not beaten:
        return ""
    return f"{listed(beaten, 3)} {'is' if len(beaten) == 1 else 'are'} shown to be worse."


def _unscored(run: Run, decision: Decision) -> str:
    if decision.obstacle != "unscored":
        return ""
    rule = f"A decision must hold with {counted(decision.unscored, 'unscored trial')} against it"
    if not _can_redo(run):
        return f"{rule}."
    return f"{rule}, so redo {'that' if decision.unscored == 1 else 'those'} first."


def _can_redo(run: Run) -> bool:
    """A trial that is unscored because its judge broke has had its turn."""
    lost = (trial for trial in run.trials if trial.outcome == "unscored")
    return not run.rejudge_of and any(trial.ending not in JUDGED_ENDINGS for trial in lost)


def _way_on(run: Run, decision: Decision) -> str:
    is_open = decision.obstacle == "too-close" or (
        decision.obstacle == "unscored" and not _can_redo(run)
    )
    if not is_open or decision.exploratory or run.state == "running":
        return ""
    repeats = decision.repeats_to_decide
    if repeats is None:
        margin = "" if decision.margin else "; a baseline with a margin can show one to be as good"
        return f"At these rates, more repeats would not decide it{margin}."
    if run.state == "complete":
        return f"Extend the run to about {repeats} repeats to decide it, if these rates hold."
    if run.design.stopping_rule == UNTIL_DECIDED:
        return f"About {repeats} rounds in all would decide it, if these rates hold."
    return ""
