"""From a run's facts to its outcomes, scores, rankings, statistics, decision and caveats."""

from collections import Counter

from arena_ls.results.caveats.catalogue import by_weight
from arena_ls.results.caveats.run import run_caveats, variant_caveats
from arena_ls.results.caveats.trial import usage_caveats, work_caveats
from arena_ls.results.decision.deciding import decide
from arena_ls.results.design import may_test_at_fixed_size, planned_trials
from arena_ls.results.records.run import Run, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import outcome_of
from arena_ls.results.scoring.scores import score_trials
from arena_ls.results.statistics.contrasts import task_statistics
from arena_ls.results.statistics.suite import suite_statistics


def conclude(run: Run) -> Run:
    """Replaces whatever was concluded before. The trials keep their order."""
    run = run.model_copy(update={"decision": None})
    agents = [variant.agent for variant in run.variants]
    scripted = frozenset(variant.agent for variant in run.variants if variant.tier == "scripted")
    trials = list(run.trials)
    planned = Counter(trial.task for trial in planned_trials(run))
    tasks = []
    for task in run.tasks:
        places = [place for place, trial in enumerate(trials) if trial.task == task.task]
        judged = [_with_outcome(task, trials[place]) for place in places]
        scored = score_trials(task, judged, run.settings.score_mode, scripted)
        for place, trial in zip(places, scored, strict=True):
            trials[place] = _with_caveats(run, task, trial)
        unfinished = not may_test_at_fixed_size(run, scored, planned[task.task])
        statistics = task_statistics(
            task, agents, scored, scripted, run.design, unfinished=unfinished, among=len(run.tasks)
        )
        ranking = [standing.agent for standing in statistics.standings]
        winner = ranking[0] if statistics.finding == "winner" else None
        tasks.append(
            task.model_copy(update={"statistics": statistics, "ranking": ranking, "winner": winner})
        )
    unfinished = not may_test_at_fixed_size(run, trials, planned.total())
    suite = None
    if len(tasks) > 1:
        suite = suite_statistics(tasks, agents, run.design, unfinished=unfinished)
    run = run.model_copy(update={"tasks": tasks, "trials": trials, "statistics": suite})
    run = run.model_copy(update={"decision": decide(run)})
    return run.model_copy(update={"caveats": run_caveats(run)})


def _with_outcome(task: TaskRecord, trial: Trial) -> Trial:
    outcome = outcome_of(trial.ending, trial.judges, task.baseline)
    return trial.model_copy(update={"outcome": outcome})


def _with_caveats(run: Run, task: TaskRecord, trial: Trial) -> Trial:
    caveats = [*work_caveats(task, [trial]), *usage_caveats([trial])]
    for variant in run.variants:
        if variant.agent == trial.agent:
            caveats += variant_caveats(variant, [trial])
    return trial.model_copy(update={"caveats": by_weight(caveats)})
