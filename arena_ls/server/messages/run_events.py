"""The runner's events, as lines of progress and as `arena/runEvent` notifications."""

from typing import Any

from arena_ls.runner.events import (
    AgentActed,
    Event,
    Notice,
    RunStarted,
    Stage,
    TrialEnded,
    TrialStarted,
)


class Narrator:
    def __init__(self) -> None:
        self._planned = 0
        self._started = 0
        self._ended = 0

    @property
    def percentage(self) -> int | None:
        return min(100, 100 * self._ended // self._planned) if self._planned else None

    def tell(self, event: Event) -> str | None:
        match event:
            case Stage():
                return event.message
            case RunStarted():
                self._planned = event.planned_trials
            case TrialStarted():
                self._started += 1
                return f"{event.agent} on {event.task} (trial {self._started} of {self._planned})"
            case TrialEnded(trial):
                self._ended += 1
                return f"{trial.agent} on {trial.task}: {trial.outcome}"
        return None


def to_json(event: Event) -> dict[str, Any]:
    match event:
        case Stage():
            return {"kind": "stage", "message": event.message}
        case Notice():
            return {"kind": "notice", "message": event.message}
        case RunStarted():
            run = str(event.stored.folder)
            return {"kind": "runStarted", "run": run, "plannedTrials": event.planned_trials}
        case TrialStarted():
            return {"kind": "trialStarted", **_which(event)}
        case AgentActed():
            activity = event.event.model_dump(mode="json", exclude_none=True)
            return {"kind": "agentActed", **_which(event.trial), "event": activity}
        case TrialEnded(trial):
            which = _which(TrialStarted(trial.task, trial.agent, trial.repeat))
            return {"kind": "trialEnded", **which, "trial": trial.model_dump(mode="json")}


def _which(trial: TrialStarted) -> dict[str, Any]:
    return {"task": trial.task, "agent": trial.agent, "repeat": trial.repeat}
