"""The commands that list agents and add variants."""

from typing import Any, Literal

from pydantic import Field

from arena_ls.results.records.variants import Preflight, Tier
from arena_ls.server.messages.base import Outgoing
from arena_ls.server.messages.packs import PlaceArguments


class ListAgentsArguments(PlaceArguments):
    preflight: Literal["none", "trusted", "all"] = Field(
        "none", description="Which agents to start, to check them. `all` asks for trust."
    )


class AgentInfo(Outgoing):
    name: str
    adapter: str
    tier: Tier
    description: str
    configured: bool = Field(description="Whether arena.toml names it.")
    preflight: Preflight | None


class AdapterInfo(Outgoing):
    name: str
    tier: Tier
    description: str
    keys: list[str] = Field(description="The keys that its variants may set in arena.toml.")


class AgentList(Outgoing):
    agents: list[AgentInfo]
    adapters: list[AdapterInfo]


class CheckVariantArguments(PlaceArguments):
    name: str = "not-named-yet"
    fields: dict[str, Any]


class VariantCheck(Outgoing):
    problem: str | None


class AddVariantArguments(PlaceArguments):
    name: str
    fields: dict[str, Any] = Field(description="Its keys in arena.toml.")


class AddedVariant(Outgoing):
    uri: str
    line: int = Field(description="Where it starts, counted from 0.")
