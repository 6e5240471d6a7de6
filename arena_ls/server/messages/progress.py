"""The runner's events, as the lines and the percentage of a progress bar."""

from arena_ls.runner.events import (
    CommitTried,
    Event,
    RoundEnded,
    RunStarted,
    Stage,
    TrialEnded,
    TrialStarted,
)


class JobProgress:
    def __init__(self) -> None:
        self._planned = 0
        self._started = 0
        self._ended = 0
        self._evidence = ""

    @property
    def percentage(self) -> int | None:
        return min(100, 100 * self._ended // self._planned) if self._planned else None

    def advance(self, event: Event) -> str | None:
        match event:
            case Stage():
                return event.message
            case RunStarted():
                self._planned = event.planned_trials
            case TrialStarted():
                self._started += 1
                count = f"trial {self._started} of {max(self._started, self._planned)}"
                return f"{event.agent} on {event.task} ({count}){self._evidence}"
            case TrialEnded(trial):
                self._ended += 1
                return f"{trial.agent} on {trial.task}: {trial.outcome}{self._evidence}"
            case RoundEnded():
                self._planned = event.planned_trials
                self._evidence = f". {event.message}"
                return event.message
            case CommitTried():
                self._ended, self._planned = event.proven, event.wanted
                outcome = event.reason or "proven"
                return f"{event.proven}/{event.wanted} proven. {event.commit[:7]}: {outcome}"
        return None
