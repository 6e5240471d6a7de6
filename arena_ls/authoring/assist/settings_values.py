"""What arena.toml may say beyond its schema: adapters, their keys, and names that it defines."""

from collections.abc import Collection

from arena_ls.authoring.assist.structure.sketch import SketchNode
from arena_ls.authoring.assist.values import SuggestedValue
from arena_ls.authoring.markdown import escape
from arena_ls.settings.adapters import ADAPTERS, added_adapters


def settings_values(place: SketchNode) -> list[SuggestedValue]:
    root = place.lineage()[0]
    match [step.key for step in place.lineage()[1:]]:
        case ["agents", _, "adapter"]:
            ours = [
                SuggestedValue(name, "choice", "", each.description)
                for name, each in ADAPTERS.items()
            ]
            added = "An adapter from another package."
            return [
                *ours,
                *(SuggestedValue(name, "choice", "", added) for name in added_adapters()),
            ]
        case ["agents", _, "provider"]:
            return [
                SuggestedValue(name, "reference", "", escape(provider.value_of("base_url")))
                for name, provider in _tables(root, "providers").items()
            ]
    return []


def table_names(place: SketchNode) -> list[str]:
    """The tables that the file refers to and has yet to define, under `prices` or `providers`."""
    referring_key = {"prices": "model", "providers": "provider"}.get(place.key or "")
    if referring_key is None or place.parent is None:
        return []
    names = (agent.value_of(referring_key) for agent in _tables(place.parent, "agents").values())
    return [name for name in dict.fromkeys(names) if name and name not in place.fields]


def honoured_keys(table: SketchNode) -> Collection[str] | None:
    """The keys that a variant's adapter can apply. None where that is not known."""
    adapter = ADAPTERS.get(table.value_of("adapter"))
    return adapter.keys if adapter and table.parent and table.parent.key == "agents" else None


def _tables(root: SketchNode, key: str) -> dict[str, SketchNode]:
    return root.fields[key].fields if key in root.fields else {}
