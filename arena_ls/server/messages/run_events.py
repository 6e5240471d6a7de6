"""`arena/runEvent`: the runner's events, as notifications."""

from typing import Any, Literal

from pydantic import Field

from arena_ls.results.records.decision import Decision
from arena_ls.results.records.run import Trial
from arena_ls.results.usage import TraceEvent
from arena_ls.runner import events
from arena_ls.server.messages.base import Outgoing

JobState = Literal["done", "cancelled", "failed"]


class JobIdentity(Outgoing):
    job: str
    command: str
    uris: list[str] = Field(description="The packs concerned.")


class JobStartedEvent(JobIdentity):
    kind: Literal["jobStarted"] = "jobStarted"
    title: str


class MessageEvent(JobIdentity):
    """A stage is work outside a trial. A notice should still be seen when the job is over."""

    kind: Literal["stage", "notice"]
    message: str


class RunStartedEvent(JobIdentity):
    kind: Literal["runStarted"] = "runStarted"
    run: str = Field(description="Its folder.")
    planned_trials: int


class _TrialEvent(JobIdentity):
    task: str
    agent: str
    repeat: int


class TrialStartedEvent(_TrialEvent):
    kind: Literal["trialStarted"] = "trialStarted"


class AgentActedEvent(_TrialEvent):
    kind: Literal["agentActed"] = "agentActed"
    event: TraceEvent = Field(description="A line of the trial's trace, without its null keys.")

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class TrialEndedEvent(_TrialEvent):
    kind: Literal["trialEnded"] = "trialEnded"
    trial: Trial = Field(description="Its record, whose score waits for the other trials.")


class RoundEndedEvent(JobIdentity):
    """The evidence and the spending so far, in a run until decided or an extension."""

    kind: Literal["roundEnded"] = "roundEnded"
    round: int
    most_rounds: int
    decision: Decision
    spent_usd: float | None = Field(description="Over the whole run, as far as it is known.")
    planned_trials: int = Field(description="Replaces that of `runStarted`, as variants drop out.")
    message: str


class CommitTriedEvent(JobIdentity):
    kind: Literal["commitTried"] = "commitTried"
    commit: str
    subject: str
    pack: str | None = Field(description="The URI of its proven pack.")
    reason: str | None = Field(description="Why it was refused.")
    message: str


class JobEndedEvent(JobIdentity):
    kind: Literal["jobEnded"] = "jobEnded"
    state: JobState


RunEvent = (
    JobStartedEvent
    | MessageEvent
    | RunStartedEvent
    | TrialStartedEvent
    | AgentActedEvent
    | TrialEndedEvent
    | RoundEndedEvent
    | CommitTriedEvent
    | JobEndedEvent
)


def run_event(job: JobIdentity, event: events.Event) -> RunEvent:
    about = dict(job)
    match event:
        case events.Stage():
            return MessageEvent(**about, kind="stage", message=event.message)
        case events.Notice():
            return MessageEvent(**about, kind="notice", message=event.message)
        case events.RunStarted():
            folder = str(event.stored.folder)
            return RunStartedEvent(**about, run=folder, planned_trials=event.planned_trials)
        case events.TrialStarted():
            return TrialStartedEvent(**about, **_trial_keys(event))
        case events.AgentActed():
            return AgentActedEvent(**about, **_trial_keys(event.trial), event=event.event)
        case events.TrialEnded(trial):
            return TrialEndedEvent(**about, **_trial_keys(trial), trial=trial)
        case events.RoundEnded():
            return RoundEndedEvent(**about, **vars(event), message=event.message)
        case events.CommitTried():
            return CommitTriedEvent(
                **about,
                commit=event.commit,
                subject=event.subject,
                pack=event.pack.as_uri() if event.pack else None,
                reason=event.reason,
                message=event.message,
            )


def _trial_keys(trial: events.TrialStarted | Trial) -> dict[str, Any]:
    return {"task": trial.task, "agent": trial.agent, "repeat": trial.repeat}
