"""The stored record of a run. The runner writes the facts; `conclude` derives the rest."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from arena_ls.results.records.audit import Mark, UnstatedExpectation
from arena_ls.results.records.conclusions import ScoreBreakdown, SuiteStatistics, TaskStatistics
from arena_ls.results.records.decision import Decision
from arena_ls.results.records.design import FIRST_RELEASE_DESIGN, Design
from arena_ls.results.records.evidence import Caveat, Judgement, JudgeResult, Record
from arena_ls.results.records.images import ImageRecord
from arena_ls.results.records.variants import VariantRecord
from arena_ls.results.usage import Cost, Tokens

Outcome = Literal["passed", "partial", "critical-failed", "failed", "unscored", "cancelled"]
ScoreMode = Literal[
    "practical",
    "balanced",
    "issue-resolution",
    "efficiency-first",
    "rotating-tasks",
    "comprehensive",
]
NetworkMode = Literal["open", "sealed"]
RunState = Literal["running", "complete", "cancelled", "interrupted", "cost-limit"]
Ending = Literal[
    "finished",
    # Caused by the agent, and still judged.
    "crashed",
    "timed-out",
    "out-of-turns",
    # Not caused by the agent, and never scored.
    "preflight",
    "login",
    "rate-limit",
    "outage",
    "machine",
    "agent-changed",
    "cancelled",
]
LastingError = Literal["login", "billing", "usage-limit", "unknown-model"]

SUCCESSES: frozenset[Outcome] = frozenset({"passed", "partial"})
JUDGED_ENDINGS: frozenset[Ending] = frozenset({"finished", "crashed", "timed-out", "out-of-turns"})


class Trial(Judgement):
    """One repeat of a variant on a task. After retries, it holds the last attempt's verdicts."""

    task: str
    agent: str
    adapter: str
    repeat: int
    retries: int = 0
    started_at: datetime
    ending: Ending
    message: str = ""
    """Why the agent ended as it did, where it did not simply finish; or what held it back."""
    lasting_error: LastingError | None = None
    """A refusal by the provider that will not pass by itself, and so stops the variant."""
    duration_ms: int | None = None
    """The agent's own time, over all attempts. None if it never started."""
    tokens: Tokens = Tokens()
    cost: Cost = Cost()
    replaced_usd: float = 0
    """What was spent on it before it was cancelled or lost, and run again."""
    model: str | None = None
    """The model that the agent itself reported."""
    key_source: str | None = None
    """Where the CLI said that it took an API key from. Only Claude Code says."""
    usage_problem: str = ""
    """Why what the agent reported of its spending could not be used."""
    variant_files_edited: list[str] = []
    """The variant's own files in which the agent's edits were left out of the patch."""
    left_workspace: bool = False
    upstream_fetch: str = ""
    """The first of its commands that asked for the task's upstream, and may have got it."""
    patch_digest: str | None = None
    """The SHA-256 of the trial's `patch.diff`, for detecting damage to it."""
    mark: Mark | None = None
    """What a person said of the answer. The outcome and the score stay the judges' own."""
    outcome: Outcome
    score: float | None = None
    breakdown: ScoreBreakdown | None = None
    caveats: list[Caveat] = []


def spent_usd(trials: Iterable[Trial]) -> float:
    """As far as it is known."""
    return sum((trial.cost.usd or 0) + trial.replaced_usd for trial in trials)


class Upstream(Record):
    """Where the answer to a task from the repository's history may be published."""

    remotes: list[str] = []
    """Each as `host/path`, with no login."""
    packages: list[str] = []
    """The names under which the project is released."""


class TaskRecord(Record):
    task: str
    title: str
    pack_path: str
    judge_lines: dict[str, int] = {}
    """Each judge's line in the pack as it ran, counted from 1."""
    identity: str
    """A hash of the pack's meaning, its prompt, its hidden files and its snapshot."""
    pack_hash: str
    snapshot_hash: str
    base_commit: str | None = None
    image: ImageRecord | None = None
    own_repository: bool = False
    """Whether the pack brings its repository (`builtin://`), which changes only with the pack."""
    upstream: Upstream | None = None
    """Only for a task that was mined."""
    scoped: bool
    """Whether the pack names expected or allowed paths."""
    basic_checks: bool = False
    draft_prompt: bool = False
    unstated_expectations: list[UnstatedExpectation] = []
    token_budget: float | None = None
    proof: Literal["proven", "disproven", "stale", "none"] = "none"
    flaky_in_proof: list[str] = []
    """Ids of the judges that the current proof saw change their verdict."""
    surviving_mutants: list[str] = []
    """Where changes to the reference passed every judge, as `path:line`. No code is given away."""
    baseline: list[JudgeResult]
    red_on_reference: list[str] = []
    """Ids of the judges that fail in the baseline and on the reference solution too."""
    ranking: list[str] = []
    winner: str | None = None
    statistics: TaskStatistics | None = None


class RunSettings(Record):
    repeat: int = 1
    retries: int = 0
    score_mode: ScoreMode = "practical"
    agent_timeout_ms: int = 15 * 60 * 1000
    max_concurrency: int = 1
    max_cost_usd: float | None = None
    sandboxed: bool = False
    sandbox_note: str = ""
    """Why there was no sandbox."""
    network: NetworkMode = "open"
    allowed_hosts: list[str] = []
    """What a sealed run may reach besides each variant's model."""
    policy_relaxations: list[str] = []
    cluster: str | None = None


class Run(Record):
    """One comparison."""

    schema_version: Literal["arena.run/v1"] = "arena.run/v1"
    run_id: str
    created_at: datetime
    arena_version: str
    state: RunState = "running"
    repository: str
    rerun_of: str | None = None
    lock_differences: list[str] = []
    """For a rerun or a rejudging, what differs from the lock of the earlier run."""
    rejudge_of: str | None = None
    settings: RunSettings
    design: Design = FIRST_RELEASE_DESIGN
    variants: list[VariantRecord]
    tasks: list[TaskRecord]
    trials: list[Trial] = []
    caveats: list[Caveat] = []
    statistics: SuiteStatistics | None = None
    decision: Decision | None = None
    """None only until the run is concluded."""
    damaged: list[str] = []
    """Files of this run that could not be read, each with the cause."""
