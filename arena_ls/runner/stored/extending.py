"""What changes in a stored run that goes on: its size, its limit, and with them its design."""

from collections.abc import Mapping

from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.results import design as rules
from arena_ls.results import wording
from arena_ls.results.decision.rounds import deciding_tasks
from arena_ls.results.records.forecast import Forecast
from arena_ls.results.records.run import Run, spent_usd
from arena_ls.results.store.runs import StoredRun
from arena_ls.runner.comparison.forecast import forecast
from arena_ls.runner.comparison.rounds import trials_ahead
from arena_ls.runner.request import Extension
from arena_ls.settings.project import ProjectSettings
from arena_ls.text.phrases import counted


def continued(
    stored: StoredRun, run: Run, changes: Mapping[str, object], extension: Extension | None
) -> Run:
    """The run as it goes on. Its tasks, judges, baseline and margin never change."""
    if run.rejudge_of and extension:
        raise ArenaError(f"This run only judges. Extend {run.rejudge_of}, and rejudge that.")
    if run.rejudge_of:
        raise ArenaError("This run only judges.", remedy=Remedy("rejudge", run.rejudge_of))
    rules.require_known_design(run)
    settings, design = run.settings.model_copy(update=changes), run.design
    limit = settings.max_cost_usd
    is_spent = limit is not None and spent_usd(run.trials) >= limit
    if extension:
        _refuse_extension(stored, run, extension)
        if rules.is_settled(run):
            return run
        if is_spent:
            raise ArenaError(
                f"The run has spent {wording.dollars(spent_usd(run.trials))}, and its cost limit "
                f"is {wording.dollars(limit)}.",
                remedy=Remedy("raise-cost-limit"),
            )
        settings = settings.model_copy(update={"repeat": extension.repeat})
        design = rules.extended(design)
        if extension.until_decided:
            design = rules.until_decided(design)
    elif limit != run.settings.max_cost_usd and not (run.state == "cost-limit" and is_spent):
        design = rules.under_new_cost_limit(run)
    return run.model_copy(update={"settings": settings, "design": design})


def forecast_rest(
    stored: StoredRun, run: Run, project: ProjectSettings, *, redo_unscored: bool = False
) -> Forecast:
    """For resuming or extending. Takes the run as `continued` returns it."""
    outlook = forecast(
        run.design,
        run.settings,
        len(deciding_tasks(run)),
        [variant.agent for variant in run.variants],
        trials_ahead(run, redo_unscored=redo_unscored),
        runs=stored.folder.parent,
        project=project,
        spent_usd=spent_usd(run.trials),
    )
    decision = run.decision
    if decision and decision.obstacle == "too-close" and decision.repeats_to_decide is None:
        futile = "At the rates so far, more repeats would not decide it."
        return outlook.model_copy(update={"warnings": [futile, *outlook.warnings]})
    return outlook


def forecast_rerun(stored: StoredRun, run: Run, project: ProjectSettings) -> Forecast:
    rules.require_known_design(run)
    design, agents = rules.afresh(run.design), [variant.agent for variant in run.variants]
    tasks = [task.task for task in run.tasks]
    return forecast(
        design,
        run.settings,
        len(deciding_tasks(run)),
        agents,
        rules.plan_trials(design, tasks, agents, run.settings.repeat),
        runs=stored.folder.parent,
        project=project,
    )


def _refuse_extension(stored: StoredRun, run: Run, extension: Extension) -> None:
    if run.state not in ("complete", "cost-limit"):
        raise ArenaError(
            f"Only a finished run can be extended, and this one has {wording.trials_done(run)}.",
            remedy=Remedy("resume", str(stored.folder)),
        )
    if extension.repeat <= run.settings.repeat:
        raise ArenaError(
            f"The run already has {counted(run.settings.repeat, 'repeat')}. Give the new total, "
            f"which must be more than that, not {extension.repeat}."
        )
    if extension.until_decided and len(run.variants) == 1:
        raise ArenaError(f"There is nothing to decide with {run.variants[0].agent} alone.")
