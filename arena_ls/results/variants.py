"""What a run knew about each variant before it spent anything."""

from typing import Literal

from arena_ls.results.evidence import Record

Tier = Literal["supported", "experimental", "scripted", "custom", "blocked"]


class Preflight(Record):
    state: Literal["ready", "unverified", "missing", "blocked"]
    """`ready` and `unverified` variants run; the trials of the others are unscored."""
    message: str
    next_step: str | None = None
    version: str | None = None


class VariantLock(Record):
    """The settings that make two trials the same experiment."""

    adapter: str
    version: str | None = None
    provider: str | None = None
    base_url: str | None = None
    model: str | None = None
    reasoning: str | None = None
    permissions: str | None = None
    command: list[str] | None = None
    isolated: bool = False
    instructions: dict[str, str] = {}
    """A hash of each instruction file and skill in force, by its path from the repository or ~."""


class VariantRecord(Record):
    agent: str
    tier: Tier
    preflight: Preflight
    lock: VariantLock
