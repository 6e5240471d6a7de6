"""Naming, grouping and sampling the trials of a task."""

from collections.abc import Sequence
from typing import NamedTuple

from arena_ls.results import wording
from arena_ls.results.caveats.audit import disagrees
from arena_ls.results.records.conclusions import ScoreComponent
from arena_ls.results.records.run import Trial
from arena_ls.results.records.variants import VariantRecord
from arena_ls.text.phrases import listed

_MOST_FILES_NAMED = 8


class EarlyEnding(NamedTuple):
    """The trials in which one agent failed to finish in the same way."""

    first: Trial
    who: str
    how: str
    next_step: str | None


class ComponentRow(NamedTuple):
    label: str
    value: str
    weight: str
    points: str


def who(some: Sequence[Trial], trials: Sequence[Trial], *, numbered: bool = True) -> str:
    """`a and b`, or with repeats `a (2 of 5 trials)`. A trial has a number only within its task."""
    names = []
    for agent in dict.fromkeys(trial.agent for trial in some):
        own = [trial for trial in some if trial.agent == agent]
        total = sum(trial.agent == agent for trial in trials)
        if total == 1:
            names.append(agent)
        elif len(own) == 1 and numbered:
            names.append(f"{agent} (trial {own[0].repeat} of {total})")
        else:
            names.append(f"{agent} ({len(own)} of {total} trials)")
    return listed(names)


def marked_result(trial: Trial) -> str:
    """The judges' result, and what a person said of the answer."""
    if trial.mark is None:
        return wording.trial_result(trial)
    link = "but" if disagrees(trial) else "and"
    return f"{wording.trial_result(trial)}, {link} marked {trial.mark}"


def suspicions(trial: Trial) -> list[str]:
    return [f"Read {each.path}:{each.line}. {each.reason}" for each in trial.suspicious_lines]


def unjudged_edits(trial: Trial) -> str:
    """A note for a diff, which shows unjudged edits too. Empty if there are none."""
    paths = sorted({*trial.protected_edits, *trial.added_tests})
    return f"Left out of judging: {listed(paths, _MOST_FILES_NAMED)}." if paths else ""


def missing_patch(trial: Trial) -> str:
    changed = listed(trial.changed_files, _MOST_FILES_NAMED)
    return f"The patch is no longer stored. It changed {changed}."


def one_of_each_outcome(trials: Sequence[Trial]) -> list[Trial]:
    """Each variant's first trial with each outcome, on each task, and those that are in doubt."""
    first: dict[object, Trial] = {}
    for trial in trials:
        doubts = (trial.mark, *trial.suspicious_lines)
        first.setdefault((trial.task, trial.agent, trial.outcome, doubts), trial)
    return list(first.values())


def early_endings(
    trials: Sequence[Trial], variants: Sequence[VariantRecord], *, numbered: bool = True
) -> list[EarlyEnding]:
    groups: dict[tuple[str, str, str], list[Trial]] = {}
    for trial in trials:
        if trial.ending not in ("finished", "cancelled"):
            groups.setdefault((trial.agent, trial.ending, trial.message), []).append(trial)
    next_steps = {variant.agent: variant.preflight.next_step for variant in variants}
    endings = []
    for group in groups.values():
        first = group[0]
        step = next_steps[first.agent] if first.ending in ("preflight", "login") else None
        step = step if step and step not in first.message else None
        how = wording.ending_label(first)
        endings.append(EarlyEnding(first, who(group, trials, numbered=numbered), how, step))
    return endings


def component_row(part: ScoreComponent) -> ComponentRow:
    return ComponentRow(
        wording.COMPONENT_LABELS[part.name],
        wording.UNKNOWN if part.value is None else f"{part.value:.2f}",
        f"{part.weight:.1%}",
        "not in C" if part.points is None else f"{part.points:.1f}",
    )
