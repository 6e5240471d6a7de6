"""Which caveats concern what, and how those that say the same are merged."""

from collections.abc import Sequence
from typing import NamedTuple

from arena_ls.results.caveats.catalogue import by_weight
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import Run, Trial
from arena_ls.text.phrases import counted, listed

NO_WINNER = "The evidence supports no winner."
_MOST_TASKS_NAMED = 3


class CaveatGroup(NamedTuple):
    code: str
    routine: bool
    messages: list[str]


def caveats_about(run: Run, task: str, agent: str) -> list[Caveat]:
    return [c for c in run.caveats if c.task in (None, task) and c.agent in (None, agent)]


def caveats_on(run: Run, trial: Trial) -> list[Caveat]:
    """The trial's own and the run's, without those caused by the variant's other trials."""
    about = caveats_about(run, trial.task, trial.agent)
    shared = (caveat for caveat in about if caveat.agent is None or caveat.code == "flaky")
    return by_weight([*shared, *trial.caveats])


def followed_by(caveat: Caveat, text: str) -> Caveat:
    predicate = caveat.predicate and caveat.predicate + text
    return caveat.model_copy(update={"message": caveat.message + text, "predicate": predicate})


def merge_caveats(caveats: Sequence[Caveat], task_count: int = 1) -> list[Caveat]:
    """Joins caveats that differ only in their agent or task. In a suite, each names its tasks."""
    by_words: dict[tuple[str, str | None, str], list[Caveat]] = {}
    for caveat in caveats:
        words = caveat.predicate or caveat.message
        by_words.setdefault((caveat.code, caveat.task, words), []).append(caveat)
    by_message: dict[tuple[str, str], list[Caveat]] = {}
    for (code, _, words), group in by_words.items():
        agents = [caveat.agent for caveat in group if caveat.agent and caveat.predicate]
        message = f"{listed(agents)} {words}" if agents else words
        by_message.setdefault((code, message), []).append(group[0])
    return [
        group[0].model_copy(
            update={"message": _on_tasks(group, task_count) + message, "predicate": None}
        )
        for (_, message), group in by_message.items()
    ]


def group_by_code(caveats: Sequence[Caveat]) -> list[CaveatGroup]:
    groups: dict[str, list[Caveat]] = {}
    for caveat in caveats:
        groups.setdefault(caveat.code, []).append(caveat)
    return [
        CaveatGroup(code, all(each.routine for each in group), [each.message for each in group])
        for code, group in groups.items()
    ]


def _on_tasks(group: Sequence[Caveat], task_count: int) -> str:
    tasks = [caveat.task for caveat in group if caveat.task]
    if task_count == 1 or not tasks:
        return ""
    if len(tasks) == task_count:
        return f"All {counted(task_count, 'task')}: "
    return f"{listed(tasks, _MOST_TASKS_NAMED)}: "
