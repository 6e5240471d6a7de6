"""What a run knew about each variant before it spent anything."""

from collections.abc import Iterator, Mapping
from typing import Literal

from arena_ls.results.records.evidence import Caveat, Record
from arena_ls.text.phrases import some_of

Tier = Literal["supported", "experimental", "scripted", "custom", "blocked"]

OWN = "(own) "
"""In a lock's `instructions`, it starts the name of what the variant itself brings."""


class Billing(Record):
    """Who pays for a variant's model calls."""

    kind: Literal["subscription", "api-key", "cloud"]
    source: str
    """The variable, setting or file that decides it. For a stored subscription, its vendor."""
    instead_of: str | None = None
    """The user's stored login, if the source overrides it."""

    @property
    def phrase(self) -> str:
        is_variable = self.source.isupper()
        payer = {
            "subscription": f"the subscription of {self.source}"
            if is_variable
            else f"your {self.source} subscription",
            "api-key": f"the API key from {self.source}",
            "cloud": f"the cloud account that {self.source} selects",
        }[self.kind]
        return f"{payer}, and not {self.instead_of}" if self.instead_of else payer


class Preflight(Record):
    state: Literal["ready", "unverified", "missing", "blocked"]
    """`ready` and `unverified` variants run; the trials of the others are unscored."""
    message: str
    next_step: str | None = None
    version: str | None = None
    billing: Billing | None = None
    """None where it is not known."""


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
    code: dict[str, str] | None = None
    """A hash of each file and package that `command` runs, but for one that `version` hashes.

    None where they were not looked for, as in a run of the first release.
    """
    unpinned: list[str] = []
    """What `command` runs that no hash covers. Empty where the variant declares a version."""
    model_variables: dict[str, str] = {}
    """The user's variables that choose a model, such as `ANTHROPIC_MODEL`."""
    hosts: list[str] = []
    """In a sealed run, each `HOST:PORT` that its model and its login need."""


class EquipmentRecord(Record):
    """The names of what a variant brings. The lock has the hashes, and no content is stored."""

    instructions: list[str] | None = None
    """Its files, in place of the repository's own. None where it keeps those."""
    skills: list[str] = []
    mcp_servers: list[str] = []
    files: list[str] = []
    """Paths in the workspace."""

    @property
    def phrases(self) -> list[str]:
        """Such as `no instructions` and `skills: review`."""
        parts = {
            "instructions": self.instructions,
            "skills": self.skills,
            "MCP servers": self.mcp_servers,
            "files": self.files,
        }
        named = [f"{kind}: {some_of(names)}" for kind, names in parts.items() if names]
        return ["no instructions", *named] if self.instructions == [] else named


class VariantRecord(Record):
    agent: str
    tier: Tier
    preflight: Preflight
    lock: VariantLock
    equipment: EquipmentRecord | None = None
    caveats: list[Caveat] = []
    """What was found about its instructions when the run began."""


def observed_billing(expected: Billing | None, key_source: str | None) -> Billing | None:
    """The CLI's own word on its key outranks what we read in its settings."""
    if not key_source or (expected and expected.kind != "subscription"):
        return expected
    return Billing(
        kind="api-key", source=key_source, instead_of=expected.phrase if expected else None
    )


def billing_caveats(agent: str, billing: Billing | None) -> list[Caveat]:
    if billing is None or not billing.instead_of:
        return []
    return [Caveat.of_agent(agent, f"had to bill {billing.phrase}.", code="login-replaced")]


def lock_changes(before: VariantRecord, now: VariantRecord) -> Iterator[str]:
    """Each way in which a variant is no longer the one that was locked, as a clause."""
    variant, old, new = f"the variant {before.agent}", before.lock, now.lock
    for setting, was in old:
        value = getattr(new, setting)
        # The hosts follow the login, which a user whose limit ran out may change.
        if setting not in ("instructions", "code", "unpinned", "hosts") and value != was:
            yield f"{variant} had the {setting} {was}, and now has {value}"
    if files := changed_names(old.instructions, new.instructions):
        yield f"{variant} has other instructions in {', '.join(files)}"
    if old.code is not None and (files := changed_names(old.code, new.code or {})):
        yield f"{variant} has other code in {', '.join(files)}"


def own_hashes(lock: VariantLock) -> dict[str, str]:
    """Those of what the variant itself brings, such as `instructions` and `skills/review`."""
    return {
        name.removeprefix(OWN): digest
        for name, digest in lock.instructions.items()
        if name.startswith(OWN)
    }


def changed_names(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
