"""From what the user asks of a comparison to its design, or to why it cannot be asked."""

from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.results import design as rules
from arena_ls.results.decision.rounds import deciding_tasks
from arena_ls.results.records.design import Design
from arena_ls.results.records.run import Run
from arena_ls.results.stops import is_worth_running_without
from arena_ls.runner.request import Comparison
from arena_ls.text.phrases import listed


def design_for(request: Comparison) -> Design:
    agents, baseline, margin = request.agents, request.baseline, request.margin
    if baseline is not None and baseline not in agents:
        raise ArenaError(
            f"The baseline {baseline} is not among the agents, which are {listed(agents)}."
        )
    if len(agents) == 1 and (baseline is not None or request.until_decided):
        raise ArenaError(f"There is nothing to decide with {agents[0]} alone. Add another agent.")
    if margin is not None and baseline is None:
        raise ArenaError(
            "A margin needs a baseline to be measured from.", remedy=Remedy("baseline")
        )
    if margin is not None and not 0 < margin < 1:
        raise ArenaError(
            f"The margin {margin:g} must be above 0 and below 1. It is a difference in success "
            "rate, so 0.1 is ten points. With none, the question is which is better."
        )
    design = rules.default_design().model_copy(update={"baseline": baseline, "margin": margin})
    return rules.until_decided(design) if request.until_decided else design


def repeats_for(request: Comparison) -> int:
    return request.repeat or (rules.DEFAULT_ROUNDS if request.until_decided else 1)


def refuse_undecidable(run: Run) -> None:
    """A run that was asked for a decision would pay for its trials, and reach none."""
    waits = run.design.stopping_rule == rules.UNTIL_DECIDED
    if waits and not deciding_tasks(run):
        raise ArenaError(
            "Nothing can be decided, because the untouched repository passes every task. "
            "No agent was started.",
            remedy=Remedy("prove"),
        )
    unable = {
        variant.agent: variant.preflight
        for variant in run.variants
        if variant.preflight.state in ("missing", "blocked")
    }
    if unable and (waits or not is_worth_running_without(run, unable)):
        agent = min(unable, key=lambda each: each != run.design.baseline)
        cause = f"{unable[agent].message} {unable[agent].next_step or ''}".strip()
        raise ArenaError(
            f"Nothing can be decided while {agent} cannot run. {cause}\nNo agent was started."
        )
