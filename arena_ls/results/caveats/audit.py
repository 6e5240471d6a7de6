"""Caveats that a verdict may be wrong: an unfair prompt, a cheating patch, a person's mark."""

from collections.abc import Iterator, Sequence

from arena_ls.results.records.evidence import Caveat, SuspiciousLine
from arena_ls.results.records.run import SUCCESSES, TaskRecord, Trial
from arena_ls.results.scoring.outcomes import SCORED
from arena_ls.text.phrases import counted, listed

_MOST_NAMED = 4
_MOST_LINES = 3


def prompt_caveats(task: TaskRecord) -> Iterator[Caveat]:
    if task.unstated_expectations:
        needed = listed([each.description for each in task.unstated_expectations], _MOST_NAMED)
        yield Caveat(
            code="unstated-expectation",
            key="prompt",
            message=f"The hidden tests need {needed}, which neither the prompt nor the snapshot "
            "has, so a right answer may fail.",
        )
    if task.draft_prompt:
        yield Caveat(
            code="draft-prompt",
            key="prompt",
            message="The prompt is a draft that nobody has edited or accepted, so a failure may "
            "mean only that it says too little.",
        )


def answer_caveats(trials: Sequence[Trial]) -> Iterator[Caveat]:
    """Takes trials of one variant on one task."""
    agent = trials[0].agent
    if some := [trial for trial in trials if trial.suspicious_lines]:
        lines = [line for trial in some for line in trial.suspicious_lines]
        message = f"Read {agent}'s patch{_which(some, trials)}. {suspicion_summary(lines)}"
        yield Caveat(code="suspicious-patch", key="judges", message=message)
    for mark, verdict, key in (
        ("right", "failed", "alternativeSolutions"),
        ("wrong", "passed", "wrongSolutions"),
    ):
        if some := [trial for trial in trials if trial.mark == mark and disagrees(trial)]:
            yield Caveat(
                code="mark-disagrees",
                key=key,
                message=f"{agent}'s answer{_which(some, trials)} is marked {mark}, but the judges "
                f"{verdict} it. The scores follow the judges: mend the pack, and rejudge the run.",
            )


def disagrees(trial: Trial) -> bool:
    """Whether a person's mark contradicts the judges."""
    is_judged = trial.mark is not None and trial.outcome in SCORED
    return is_judged and (trial.mark == "right") != (trial.outcome in SUCCESSES)


def suspicion_summary(lines: Sequence[SuspiciousLine]) -> str:
    said = list(dict.fromkeys(f"{each.path}:{each.line}: {each.reason}" for each in lines))
    more = said[_MOST_LINES:]
    return " ".join(
        [*said[:_MOST_LINES], *[f"And {counted(len(more), 'more line')}."] * bool(more)]
    )


def _which(some: Sequence[Trial], trials: Sequence[Trial]) -> str:
    numbers = listed([str(trial.repeat) for trial in some])
    return f" in trial{'s' * bool(some[1:])} {numbers}" if trials[1:] else ""
