"""The commands about stored runs."""

from typing import Literal

from pydantic import Field

from arena_ls.reports.view.overview.progress import ExtensionOffer, LiveFigure
from arena_ls.results.records.evidence import Verdict
from arena_ls.results.records.run import RunState
from arena_ls.server.messages.base import Arguments, Outgoing
from arena_ls.server.messages.packs import PlaceArguments

_NONCE = r"^[A-Za-z0-9+/=_-]+$"
_ABOUT_NONCE = "For the page's scripts and styles, under a content security policy."


class StoredRunArguments(Arguments):
    run: str = Field(description="A run's folder, as a URI or a path, or its id.")


class ResumeArguments(StoredRunArguments):
    redo_unscored: bool = False
    max_cost_usd: float | None = Field(None, ge=0)


class ExtendArguments(StoredRunArguments):
    repeat: int | None = Field(
        None,
        ge=1,
        strict=True,
        description="The new total. Without it, the server proposes the heading's `extension`.",
    )
    until_decided: bool = Field(False, description="Stops a run of fixed size at its decision.")
    max_cost_usd: float | None = Field(None, ge=0, description="For the whole run.")


class TrialArguments(StoredRunArguments):
    task: str
    agent: str
    repeat: int = 1


class ListRunsArguments(Arguments):
    limit: int = Field(20, ge=1, strict=True)


class AgentResult(Outgoing):
    agent: str
    result: str


class ResultSummary(Outgoing):
    """How the agents did in a run, or in one of its tasks."""

    brief: str
    standings: list[AgentResult]


class TrialSummary(AgentResult):
    repeat: int


class TaskSummary(ResultSummary):
    agents: list[str] = Field(description="In the order in which to list them.")
    trials: list[TrialSummary]


class CaveatSummary(Outgoing):
    """A run's caveats with one code."""

    code: str
    title: str = Field(description="The code in words.")
    routine: bool
    messages: list[str]


class RunHeading(ResultSummary):
    """A run as a row of a list."""

    uri: str
    run_id: str
    title: str
    created_at: str
    state: RunState
    summary: str
    headline: str
    conclusion: str | None
    packs: dict[str, str] = Field(description="Each pack's URI, by its id.")
    problem: None = None
    actions: list[Literal["resume", "rerun", "rejudge"]]
    extension: ExtensionOffer | None = Field(description="Null if it cannot be extended.")
    live_figures: list[LiveFigure] = Field(description="Empty unless it is running.")
    repeat: int
    max_cost_usd: float | None
    planned_trials: int
    ended_trials: int
    unjudged_trials: int
    kept_trials: int = Field(description="Those of them that only `redoUnscored` runs again.")
    stops: list[str] = Field(description="Why a provider stopped a variant, and what to do.")
    progress: str
    caveats: list[CaveatSummary]
    tasks: dict[str, TaskSummary]


class DamagedRunHeading(Outgoing):
    uri: str
    run_id: str
    title: str
    problem: str


class RunList(Outgoing):
    runs: list[RunHeading | DamagedRunHeading]
    total: int
    folders: list[str] = Field(description="Where runs are stored, for a client to watch.")


class LastResultsArguments(Arguments):
    uris: list[str]


class LastJudgeResult(Outgoing):
    id: str
    state: Verdict
    message: str


class LastResults(Outgoing):
    uri: str
    run_id: str
    created_at: str
    state: RunState
    ended_trials: int
    judges: list[LastJudgeResult]
    failures: list[str] = Field(description="Those of no judge, such as a crash.")


class LastResultsList(Outgoing):
    packs: list[LastResults]


class ReportPageArguments(StoredRunArguments):
    nonce: str | None = Field(None, pattern=_NONCE, description=_ABOUT_NONCE)


class HistoryPageArguments(PlaceArguments):
    nonce: str | None = Field(None, pattern=_NONCE, description=_ABOUT_NONCE)


class CompareRunsArguments(Arguments):
    before: str = Field(description="A run's folder, as a URI or a path, or its id.")
    after: str


class ComparePageArguments(CompareRunsArguments):
    nonce: str | None = Field(None, pattern=_NONCE, description=_ABOUT_NONCE)


class ExportArguments(Arguments):
    runs: list[str] = Field(min_length=1, description="Folders or ids. Only CSV takes several.")
    format: Literal["html", "markdown", "junit", "csv", "atif"]
    redact: bool = Field(
        False, description="Leave out hidden tests, judges' output, diffs and traces."
    )


class ExportedDocument(Outgoing):
    name: str = Field(description="A name for its file.")
    text: str


class HtmlPage(Outgoing):
    html: str
