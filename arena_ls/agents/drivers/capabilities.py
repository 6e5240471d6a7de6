"""What each adapter can tell about its agent's work."""

from arena_ls.agents.registry import load_adapter, tier_of
from arena_ls.errors import ArenaError
from arena_ls.results.records.evidence import Record
from arena_ls.results.records.variants import Tier
from arena_ls.results.usage import Quality
from arena_ls.settings.adapters import ADAPTERS, SCRIPTED, added_adapters


class Capabilities(Record):
    """The best that a trial can have."""

    name: str
    tier: Tier
    tokens: Quality = "unavailable"
    cost: Quality = "unavailable"
    trace: str = "unavailable"
    tested_version: str | None = None
    note: str | None = None


def capabilities() -> list[Capabilities]:
    scripted = [Capabilities(name=name, tier="scripted") for name in SCRIPTED]
    return [*map(_of_adapter, (*ADAPTERS, *added_adapters())), *scripted]


def _of_adapter(name: str) -> Capabilities:
    tier = tier_of(name)
    if name == "windsurf":
        return Capabilities(name=name, tier=tier, note=ADAPTERS[name].description)
    if name == "command":
        note = f"{ADAPTERS[name].description} It may report tokens and cost in ARENA_USAGE_FILE."
        return Capabilities(name=name, tier=tier, trace="output lines", note=note)
    try:
        adapter = load_adapter(name)
    except ArenaError as error:
        return Capabilities(name=name, tier="blocked", note=str(error))
    untested = "Written from documentation, and never run against the real program."
    return Capabilities(
        name=name,
        tier=tier,
        tokens="known" if adapter.tokens else "unavailable",
        cost="known" if adapter.cost else "estimated" if adapter.tokens else "unavailable",
        trace=adapter.trace,
        tested_version=adapter.tested_version,
        note=untested if name in ADAPTERS and not adapter.tested_version else None,
    )
