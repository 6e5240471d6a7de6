"""What each name in a design means.

Stored runs are concluded again whenever they are opened, so a name never changes its meaning.
A new rule gets a new name.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN, Design
from arena_ls.results.records.run import Run, RunState, Trial
from arena_ls.results.statistics.binomial import fisher_exact, holm, sign_test
from arena_ls.text.phrases import listed


class PlannedTrial(NamedTuple):
    task: str
    agent: str
    repeat: int


def _full_factorial(
    tasks: Sequence[str], agents: Sequence[str], repeats: int
) -> list[PlannedTrial]:
    """The order alternates, so that no variant always goes first or meets the warmer cache."""
    return [
        PlannedTrial(task, agent, repeat)
        for position, task in enumerate(tasks)
        for repeat in range(1, repeats + 1)
        for agent in (agents if (repeat + position) % 2 else agents[::-1])
    ]


def _rounds(tasks: Sequence[str], agents: Sequence[str], repeats: int) -> list[PlannedTrial]:
    """A round starts with the task that the last one ended on, whose workspace is still ready."""
    places = list(enumerate(tasks))
    return [
        PlannedTrial(task, agent, repeat)
        for repeat in range(1, repeats + 1)
        for position, task in (places if repeat % 2 else places[::-1])
        for agent in (agents if (repeat + position) % 2 else agents[::-1])
    ]


def _fixed_size(state: RunState, ended: int, planned: int) -> bool:
    """A user could stop a run at a lucky moment. A cost limit is set before any result is seen."""
    return state in ("complete", "cost-limit") or ended >= planned


def _planned_size(state: RunState, ended: int, planned: int) -> bool:
    """For a run whose cost limit was changed with results in sight."""
    return state == "complete" or ended >= planned


def _never(state: RunState, ended: int, planned: int) -> bool:
    return False


UNTIL_DECIDED = "until-decided"
EXACT = "stratified-exact"
BETTING = "paired-betting"
DEFAULT_ROUNDS = 10

PLANS = {"full-factorial": _full_factorial, "rounds": _rounds}
STOPPING_RULES = {
    "fixed-size": _fixed_size,
    "planned-size": _planned_size,
    "extended": _never,
    UNTIL_DECIDED: _never,
}
"""Each says whether a run that has got this far may be given the tests for a fixed size."""
DECISION_TESTS = (EXACT, BETTING)
TASK_TESTS: dict[str, Callable[[int, int, int, int], float]] = {"fisher-exact": fisher_exact}
SUITE_TESTS = {"paired-sign": sign_test}
CORRECTIONS = {"holm": holm}


def default_design() -> Design:
    """The design of a new run. Stored runs do not depend on it."""
    return FIRST_RELEASE_DESIGN


def until_decided(design: Design) -> Design:
    rules = {"plan": "rounds", "stopping_rule": UNTIL_DECIDED, "decision_test": BETTING}
    return design.model_copy(update=rules)


def extended(design: Design) -> Design:
    """The new size is chosen with results in sight, so only a test for any size holds.

    That test allows for every later extension, so only the first is another look.
    """
    if not is_fixed_size(design):
        return design
    rules = {"plan": "rounds", "stopping_rule": "extended", "decision_test": BETTING}
    return design.model_copy(update={**rules, "earlier_looks": design.earlier_looks + 1})


def under_new_cost_limit(run: Run) -> Design:
    """Its planned size was still chosen beforehand, so it is tested there, and only there."""
    if run.design.stopping_rule != "fixed-size" or not run.trials or run.state == "complete":
        return run.design
    looks = run.design.earlier_looks + (run.state == "cost-limit")
    return run.design.model_copy(update={"stopping_rule": "planned-size", "earlier_looks": looks})


def afresh(design: Design) -> Design:
    """For a rerun, which has new trials and so owes nothing to earlier looks."""
    rules: dict[str, object] = {"earlier_looks": 0}
    if design.stopping_rule in ("planned-size", "extended"):
        rules |= {"plan": "full-factorial", "stopping_rule": "fixed-size", "decision_test": EXACT}
    return design.model_copy(update=rules)


def is_fixed_size(design: Design) -> bool:
    return STOPPING_RULES.get(design.stopping_rule) is not _never


def is_settled(run: Run) -> bool:
    """Whether it has stopped at its decision, after which it plans no more trials."""
    decided = run.decision is not None and run.decision.choice is not None
    return decided and run.design.stopping_rule == UNTIL_DECIDED


def may_test_at_fixed_size(run: Run, trials: Sequence[Trial], planned: int) -> bool:
    may_test = STOPPING_RULES.get(run.design.stopping_rule, _never)
    return may_test(run.state, sum(trial.outcome != "cancelled" for trial in trials), planned)


def level_that_holds(design: Design) -> float:
    """Each look has had its own chance to be wrong."""
    return min(1.0, round(design.level * (1 + design.earlier_looks), 12))


def plan_trials(
    design: Design, tasks: Sequence[str], agents: Sequence[str], repeats: int
) -> list[PlannedTrial]:
    """In the order in which they run."""
    return PLANS[design.plan](tasks, agents, repeats)


def planned_trials(run: Run, task: str | None = None) -> list[PlannedTrial]:
    """Less those that its decision has made needless.

    Under a plan that this version does not know, only the stored trials can be listed.
    """
    if run.design.plan in PLANS:
        tasks, agents = [each.task for each in run.tasks], [each.agent for each in run.variants]
        planned = plan_trials(run.design, tasks, agents, run.settings.repeat)
    else:
        planned = [PlannedTrial(trial.task, trial.agent, trial.repeat) for trial in run.trials]
    if run.design.stopping_rule == UNTIL_DECIDED and run.decision:
        last = run.decision.rounds if run.decision.choice else run.settings.repeat
        dropped = {each.agent: each.round for each in run.decision.dropped}
        ran = {(trial.task, trial.agent, trial.repeat) for trial in run.trials}
        planned = [t for t in planned if t.repeat <= dropped.get(t.agent, last) or t in ran]
    return [trial for trial in planned if task in (None, trial.task)]


def unknown_rules(design: Design) -> str:
    """A sentence naming what this version cannot follow. Empty if it knows the whole design."""
    known = {
        f"the plan {design.plan}": design.plan in PLANS,
        f"the stopping rule {design.stopping_rule}": design.stopping_rule in STOPPING_RULES,
        f"the task test {design.task_test}": design.task_test in TASK_TESTS,
        f"the suite test {design.suite_test}": design.suite_test in SUITE_TESTS,
        f"the correction {design.correction}": design.correction in CORRECTIONS,
        f"the level {design.level}": 0 < design.level < 1,
        f"the decision test {design.decision_test}": design.decision_test in DECISION_TESTS,
        f"the margin {design.margin}": design.margin is None or 0 < design.margin < 1,
    }
    unknown = [rule for rule, is_known in known.items() if not is_known]
    unknown += [f"the setting {key}" for key in design.model_extra or ()]
    if not unknown:
        return ""
    return f"The run's design has {listed(unknown)}, which this version of arena-ls does not know."


def require_known_design(run: Run) -> None:
    """Trials that run by other rules than the design's would not be the same experiment."""
    if unknown := unknown_rules(run.design):
        raise ArenaError(f"{unknown} Upgrade arena-ls, or start a new run.")
