"""A run boiled down for reading: whatever happened several times is said once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_ls.results.records.evidence import Caveat, JudgeResult
from arena_ls.results.records.run import Trial
from arena_ls.text.phrases import counted, listed

_MOST_TASKS_NAMED = 3
_MOST_FILES_NAMED = 8


@dataclass(frozen=True)
class JudgeFailure:
    """One judge failing in one way, and the trials in which it did."""

    judge: JudgeResult
    trials: list[Trial]


def group_failures(trials: Sequence[Trial]) -> list[JudgeFailure]:
    """The failed and broken judges of one task's trials: critical ones first, in pack order."""
    groups: dict[object, JudgeFailure] = {}
    places: dict[str, int] = {}
    for trial in trials:
        for place, judge in enumerate(trial.judges):
            if judge.verdict in ("failed", "error"):
                places[judge.id] = place
                groups.setdefault(_likeness(judge), JudgeFailure(judge, [])).trials.append(trial)
    return sorted(groups.values(), key=lambda f: (not f.judge.critical, places[f.judge.id]))


def who(some: Sequence[Trial], trials: Sequence[Trial]) -> str:
    """`a and b`, or with repeats `a (2 of 5 trials)`."""
    names = []
    for agent in dict.fromkeys(trial.agent for trial in some):
        own = [trial for trial in some if trial.agent == agent]
        total = sum(trial.agent == agent for trial in trials)
        if total == 1:
            names.append(agent)
        elif len(own) == 1:
            names.append(f"{agent} (trial {own[0].repeat} of {total})")
        else:
            names.append(f"{agent} ({len(own)} of {total} trials)")
    return listed(names)


def unjudged_edits(trial: Trial) -> str:
    """For beside a diff, which shows these edits with the rest. Empty if there are none."""
    paths = sorted({*trial.protected_edits, *trial.added_tests})
    return f"Left out of judging: {listed(paths, _MOST_FILES_NAMED)}." if paths else ""


def merge_caveats(caveats: Sequence[Caveat], task_count: int = 1) -> list[Caveat]:
    """Joins caveats that differ only in their agent or task. In a suite, each names its tasks."""
    by_words: dict[tuple[str, str | None, bool, str], list[Caveat]] = {}
    for caveat in caveats:
        opens_with_agent = caveat.message.startswith(f"{caveat.agent} ")
        words = caveat.message.removeprefix(caveat.agent or "" if opens_with_agent else "")
        by_words.setdefault((caveat.code, caveat.task, opens_with_agent, words), []).append(caveat)
    by_message: dict[tuple[str, str], list[Caveat]] = {}
    for (code, _, opens_with_agent, words), group in by_words.items():
        agents = listed([caveat.agent or "" for caveat in group]) if opens_with_agent else ""
        by_message.setdefault((code, agents + words), []).append(group[0])
    return [
        group[0].model_copy(update={"message": _on_tasks(group, task_count) + message})
        for (_, message), group in by_message.items()
    ]


def short_path(path: str | Path) -> str:
    """From the current folder where it lies inside that."""
    try:
        return str(Path(path).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def _on_tasks(group: Sequence[Caveat], task_count: int) -> str:
    tasks = [caveat.task for caveat in group if caveat.task]
    if task_count == 1 or not tasks:
        return ""
    if len(tasks) == task_count:
        return f"All {counted(task_count, 'task')}: "
    return f"{listed(tasks, _MOST_TASKS_NAMED)}: "


def _likeness(judge: JudgeResult) -> object:
    """Timings, addresses and temporary names differ between two runs of the same failure."""
    texts = [judge.message]
    for evidence in judge.evidence:
        texts += [evidence.message, evidence.path or ""]
        # A test's detail is its traceback, whose lines move with every patch.
        texts.append("" if evidence.kind == "test" else evidence.detail)
    noise = r"<temp>\S*|0x[0-9a-f]+|\b\d+(\.\d+)? ?m?s\b"
    return judge.id, judge.verdict, re.sub(noise, "", "\0".join(texts))
