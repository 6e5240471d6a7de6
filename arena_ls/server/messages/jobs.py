"""The commands that run something. Their answers are the stored records."""

from pydantic import Field

from arena_ls.results.records.improvement import Go, Improvement
from arena_ls.results.records.proofs import Proof
from arena_ls.results.records.run import NetworkMode
from arena_ls.server.messages.base import Arguments, Outgoing

_PACK = "A pack's URI, or `core:<id>`. An open pack counts as it is shown, saved or not."
_REPO = "A URI, or a path from the workspace folder."


class ComparisonArguments(Arguments):
    uri: str | None = Field(None, description=_PACK)
    uris: list[str] = Field([], description="Several packs.")
    agents: list[str] | None = Field(
        None, min_length=1, description="Without them, the server asks for one at a time."
    )
    repeat: int | None = Field(None, ge=1, strict=True)
    repo: str | None = Field(None, description=_REPO)
    retries: int | None = Field(None, ge=0, strict=True)
    score_mode: str | None = None
    max_concurrency: int | None = Field(None, ge=1, strict=True)
    agent_timeout_ms: int | None = Field(None, ge=1, strict=True)
    cluster: str | None = None
    max_cost_usd: float | None = Field(None, ge=0)
    until_decided: bool = Field(
        False, description="Runs in rounds until the evidence decides. `repeat` is then the most."
    )
    baseline: str | None = Field(
        None, description="The agent that the others are measured against."
    )
    margin: float | None = Field(
        None, description="How far a success rate may fall short of the baseline's, such as 0.1."
    )
    network: NetworkMode | None = Field(
        None, description="By default `open`. Sealed agents reach only their model."
    )
    allowed_hosts: list[str] = Field(
        [], description="What they may reach besides: `HOST`, `HOST:PORT` or `*.DOMAIN`."
    )


class SealingOffer(Outgoing):
    obstacle: str | None = Field(description="Why the network cannot be sealed here.")
    risk: str | None = Field(description="What an open network risks with these packs and agents.")
    allowed_hosts: list[str] = Field(description="Those given, as a run records them.")


class ProveArguments(Arguments):
    uri: str = Field(description=_PACK)
    repo: str | None = Field(None, description=_REPO)
    ablate: bool = False
    mutate: bool = Field(False, description="Also judge mutants of the reference solution.")
    max_mutants: int | None = Field(None, ge=1, strict=True)


class SummarisedProof(Proof):
    summary: str
    """Whether the pack is proven, and how strong its judges are, for a notification."""


class ImproveArguments(Arguments):
    uri: str = Field(description="A pack's URI. It must be saved.")
    repo: str | None = Field(None, description=_REPO)
    assist: str | None = Field(None, description="The agent to pay.")
    only: list[Go] = Field([], description="By default, all three goes.")
    rewrite_prompt: bool = Field(False, description="Also replace a prompt that is no draft.")
    max_mutants: int | None = Field(None, ge=0, strict=True)
    max_cost_usd: float | None = Field(None, ge=0, description="No go starts once it is spent.")


class ImprovedPack(Outgoing):
    improvement: Improvement
    report: str | None = Field(description="The URI of a file with the reviews and the diff.")


class JudgeTreeArguments(Arguments):
    uri: str = Field(description=_PACK)
    id: str | None = Field(None, description="One judge. By default, all of them.")
    repo: str | None = Field(None, description=_REPO)


class CancelArguments(Arguments):
    job: str | None = Field(None, description="By default, every job.")


class CancelledJobs(Outgoing):
    cancelled: int
