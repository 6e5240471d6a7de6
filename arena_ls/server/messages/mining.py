"""The command that makes many packs from the history."""

from typing import Literal

from pydantic import Field

from arena_ls.server.messages.base import Outgoing
from arena_ls.server.messages.packs import ContainerArguments, NewPack


class MineArguments(ContainerArguments):
    build: int = Field(ge=1, strict=True, description="How many new packs to make.")
    depth: int | None = Field(None, ge=1, strict=True, description="How many commits to read.")
    test_command: str | None = Field(None, description="By default, it is detected.")
    retry: bool = Field(False, description="Also try the commits that were refused earlier.")
    assist: str | None = Field(None, description="An agent to pay for setups, and to improve.")
    setup_only: bool = Field(False, description="With `assist`: do not improve the packs.")
    max_cost_usd: float | None = Field(None, ge=0, description="With `assist`: when to stop.")


class UnusedCommit(Outgoing):
    commit: str
    subject: str
    reason: str
    message: str


class MinedPacks(Outgoing):
    packs: list[NewPack] = Field(description="Those that let the fewest mutants through first.")
    refused: list[UnusedCommit]
    skipped: list[UnusedCommit] = Field(
        description="As `exists`, `duplicate` or `refused-earlier`."
    )
    ending: Literal["complete", "no-more-candidates", "cost-limit", "cancelled"]
    summary: str = Field(description="The yield and the reasons.")
