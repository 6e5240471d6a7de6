"""What each name in a design means.

Stored runs are concluded again whenever they are opened, so a name never changes its meaning.
A new rule gets a new name.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN, Design
from arena_ls.results.records.run import Run, RunState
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


def _fixed_size(state: RunState, ended: int, planned: int) -> bool:
    """A user could stop a run at a lucky moment. A cost limit is set before any result is seen."""
    return state in ("complete", "cost-limit") or ended >= planned


PLANS = {"full-factorial": _full_factorial}
STOPPING_RULES = {"fixed-size": _fixed_size}
"""Each says whether a run that has got this far may be tested."""
TASK_TESTS: dict[str, Callable[[int, int, int, int], float]] = {"fisher-exact": fisher_exact}
SUITE_TESTS = {"paired-sign": sign_test}
CORRECTIONS = {"holm": holm}


def default_design() -> Design:
    """The design of a new run. Stored runs do not depend on it."""
    return FIRST_RELEASE_DESIGN


def plan_trials(
    design: Design, tasks: Sequence[str], agents: Sequence[str], repeats: int
) -> list[PlannedTrial]:
    """In the order in which they run."""
    return PLANS[design.plan](tasks, agents, repeats)


def planned_trials(run: Run, task: str | None = None) -> list[PlannedTrial]:
    """Under a plan that this version does not know, only the stored trials can be listed."""
    if run.design.plan in PLANS:
        tasks, agents = [each.task for each in run.tasks], [each.agent for each in run.variants]
        planned = plan_trials(run.design, tasks, agents, run.settings.repeat)
    else:
        planned = [PlannedTrial(trial.task, trial.agent, trial.repeat) for trial in run.trials]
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
