"""Which caveats concern what, and how those that say the same are merged."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena_ls.results.caveats.catalogue import by_weight
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import Run, Trial
from arena_ls.text.phrases import counted, listed

_MOST_TASKS_NAMED = 3
_TITLES = {
    "passes-untouched": "passes with no work done",
    "left-workspace": "an agent left its workspace",
    "upstream-fetched": "an agent fetched the upstream",
    "answer-reachable": "the answer was within reach",
    "hosts-blocked": "refused hosts",
    "setup-skipped": "the seal prevented setup",
    "run-damaged": "damaged run",
    "run-incomplete": "unfinished run",
    "baseline-failing": "a judge was already failing",
    "flaky": "verdicts varied",
    "basic-checks": "only general checks",
    "mode-mismatch": "unsuited score mode",
    "judge-error": "a judge could not run",
    "protected-edited": "edits left out of judging",
    "agent-hindered": "an agent was held back",
    "judge-skipped": "a judge did not apply",
    "lock-differs": "not the same experiment",
    "identity-unknown": "an agent may have changed",
    "confounded": "variants differ in several ways",
    "single-sample": "single trials",
    "demo-agent": "scripted agents",
    "not-sandboxed": "no sandbox",
    "unproven": "unproven packs",
    "capped-failed": "scores capped by failure",
    "capped-critical": "scores capped by failure",
    "concurrent": "trials ran at once",
    "preflight-unverified": "agents not fully checked",
    "cost-estimated": "estimated costs",
    "cost-unavailable": "unknown costs",
    "tokens-unavailable": "unknown token counts",
    "scope-unconstrained": "stray edits not counted",
    "snapshot-unpinned": "unpinned packs",
    "run-local": "not a model benchmark",
    "instructions-leak": "instructions give a fix away",
    "instructions-absent": "today's instructions are absent",
    "leaky-seal": "a way round the seal",
    "login-replaced": "another account is billed",
    "variant-files-edited": "a variant edited its own files",
    "usage-unreadable": "unreadable usage",
    "unstated-expectation": "tests need what the prompt lacks",
    "mark-disagrees": "a person disagrees with the judges",
}
"""For the codes that do not read well as words."""
_MOST_LINES_ALIKE = 3


class CaveatGroup(NamedTuple):
    code: str
    routine: bool
    messages: list[str]

    @property
    def title(self) -> str:
        return caveat_title(self.code)


def caveats_about(run: Run, task: str, agent: str) -> list[Caveat]:
    return [c for c in run.caveats if c.task in (None, task) and c.agent in (None, agent)]


def caveats_on(run: Run, trial: Trial) -> list[Caveat]:
    """The trial's own and the run's, without those caused by the variant's other trials."""
    about = caveats_about(run, trial.task, trial.agent)
    shared = (caveat for caveat in about if caveat.agent is None or caveat.code == "flaky")
    return by_weight([*shared, *trial.caveats])


def caveats_to_show(caveats: Sequence[Caveat], task_count: int = 1) -> list[CaveatGroup]:
    """Merged, and without the one that only repeats the conclusion."""
    kept = [caveat for caveat in caveats if caveat.code != "inconclusive"]
    return group_caveats(merge_caveats(kept, task_count))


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


def group_caveats(caveats: Sequence[Caveat]) -> list[CaveatGroup]:
    """By code. A routine caveat is kept apart, so that it never stands for a serious one."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for caveat in caveats:
        groups.setdefault((caveat.code, caveat.routine), []).append(caveat.message)
    return [CaveatGroup(code, routine, messages) for (code, routine), messages in groups.items()]


def caveat_title(code: str) -> str:
    return _TITLES.get(code, code.replace("-", " "))


def titles(groups: Sequence[CaveatGroup]) -> str:
    return ", ".join(dict.fromkeys(group.title for group in groups))


def _on_tasks(group: Sequence[Caveat], task_count: int) -> str:
    tasks = [caveat.task for caveat in group if caveat.task]
    if task_count == 1 or not tasks:
        return ""
    if len(tasks) == task_count:
        return f"All {counted(task_count, 'task')}: "
    return f"{listed(tasks, _MOST_TASKS_NAMED)}: "


def caveat_lines(caveats: Sequence[Caveat]) -> Iterator[str]:
    """For a confirmation, which has room for only a few of each code."""
    for group in group_caveats(caveats):
        messages = list(dict.fromkeys(group.messages))
        if (more := len(messages) - _MOST_LINES_ALIKE) > 0:
            messages[_MOST_LINES_ALIKE - 1] += f" (and {more} more like it)"
        yield from messages[:_MOST_LINES_ALIKE]
