"""Variants that their provider has stopped, by an error that will not pass by itself."""

from collections.abc import Collection

from arena_ls.results.design import PlannedTrial, is_fixed_size, planned_trials
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.wording import LASTING_ERROR_STEPS
from arena_ls.text.phrases import counted

VARIANT_STOPPED = "variant-stopped"


def stopping_trials(run: Run) -> dict[str, Trial]:
    """By variant. One that its rivals had already beaten has nothing left to stop."""
    contenders = _contenders(run)
    return {t.agent: t for t in run.trials if t.lasting_error and t.agent in contenders}


def withheld_trials(run: Run) -> list[PlannedTrial]:
    """Those of the stopped variants that have not ended."""
    stopped = stopping_trials(run)
    ended = {(t.task, t.agent, t.repeat) for t in run.trials if t.outcome != "cancelled"}
    return [each for each in planned_trials(run) if each.agent in stopped and each not in ended]


def refused_trials(run: Run) -> list[Trial]:
    """What the stopped variants lost to their providers. Any resume runs these again."""
    stopped = stopping_trials(run)
    return [
        trial
        for trial in run.trials
        if trial.agent in stopped
        if trial.lasting_error or trial.ending in ("login", "rate-limit", "outage")
    ]


def is_worth_running_without(run: Run, absent: Collection[str]) -> bool:
    """Whether the other variants' trials could still answer what the run asks."""
    contenders = _contenders(run)
    others = contenders.difference(absent)
    if others == contenders:
        return True
    if run.design.baseline is not None:
        return run.design.baseline in others and len(others) > 1
    # No variant is shown to be the best while another is missing, but a rate is still a result.
    return is_fixed_size(run.design)


def stop_reason(trial: Trial) -> str:
    """Why the variant was stopped at this trial, and what to do first."""
    assert trial.lasting_error is not None
    cause = trial.message if trial.message.endswith((".", "!", "?")) else f"{trial.message}."
    return f"{cause} {LASTING_ERROR_STEPS[trial.lasting_error]}"


def stop_sentences(run: Run) -> dict[str, str]:
    """By variant."""
    sentences = {}
    for agent, trial in stopping_trials(run).items():
        count = sum(each.agent == agent for each in withheld_trials(run))
        left = f", with {counted(count, 'trial')} not run" if count else ""
        way_on = "Then resume the run"
        if trial.lasting_error == "unknown-model":
            way_on += ", or start a new one if you change the model"
        way_on = "" if run.rejudge_of else f" {way_on}."
        sentences[agent] = f"{agent} was stopped{left}. {stop_reason(trial)}{way_on}"
    return sentences


def _contenders(run: Run) -> set[str]:
    dropped = {each.agent for each in run.decision.dropped} if run.decision else set()
    return {variant.agent for variant in run.variants} - dropped
