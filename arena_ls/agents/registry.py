"""From the names that a user types to agents.

Drivers and adapters are imported on first use, so that listing the agents does not load them.
"""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.errors import ArenaError
from arena_ls.remedies import Remedy
from arena_ls.results.records.variants import Tier
from arena_ls.settings.adapters import ADAPTERS, SCRIPTED, added_adapters
from arena_ls.settings.equipment import (
    Equipment,
    EquipmentError,
    path_from,
    read_equipment,
    read_servers,
)
from arena_ls.settings.project import ProjectSettings, Variant, nearest

if TYPE_CHECKING:
    from arena_ls.agents.adapter import Adapter
    from arena_ls.agents.protocol import Agent

_TIERS: dict[str, Tier] = {"codex": "supported", "windsurf": "blocked", "command": "custom"}


@dataclass(frozen=True)
class Choice:
    name: str
    adapter: str
    tier: Tier
    description: str


def resolve(names: Sequence[str], settings: ProjectSettings) -> list["Agent"]:
    if not names:
        raise ArenaError("Name at least one agent.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ArenaError(f"The agent `{twice}` is named twice.", remedy=Remedy("repeat"))
    return [_agent(name, settings) for name in names]


def available(settings: ProjectSettings) -> list[Choice]:
    """The repository's variants, then the CLIs by their own names, then the scripted agents."""
    clis = {name: known.description for name, known in ADAPTERS.items() if name != "command"}
    clis |= {name: f"Added by {entry.module}." for name, entry in added_adapters().items()}
    return [
        *(
            Choice(name, variant.adapter, tier_of(variant.adapter), _summary(variant))
            for name, variant in settings.agents.items()
        ),
        *(Choice(name, name, tier_of(name), text) for name, text in clis.items()),
        *(Choice(name, name, "scripted", text) for name, text in SCRIPTED.items()),
    ]


def disclosure(name: str, settings: ProjectSettings) -> list[str]:
    """What arena.toml has this agent run, reach and see, for the user to agree to."""
    if name in SCRIPTED:
        return []
    name = _without_edition(name, settings)[0]
    variant = _variant(name, settings)
    facts = [f"runs: {shlex.join(variant.command)}"] if variant.command else []
    if variant.provider:
        provider = settings.providers[variant.provider]
        key = f", with the key in {provider.api_key_env}" if provider.api_key_env else ""
        facts.append(f"sends your code to {provider.base_url}{key}")
    if variant.pass_env:
        facts.append(f"gets the host variables {', '.join(variant.pass_env)}")
    facts += [f"sets {key}={shlex.quote(value)}" for key, value in variant.env.items()]
    facts += _equipment_facts(variant, settings.folder)
    return [f"Agent {name} {fact}" for fact in facts]


def tier_of(adapter: str) -> Tier:
    return _TIERS.get(adapter, "experimental" if adapter in ADAPTERS else "custom")


def load_adapter(name: str) -> "Adapter":
    from arena_ls.agents.adapter import Adapter

    if name in ADAPTERS:
        adapter = import_module(f"arena_ls.agents.clis.{name.replace('-', '_')}").ADAPTER
    else:
        entry = added_adapters()[name]
        try:
            adapter = entry.load()
        except Exception as error:
            raise ArenaError(
                f"The adapter `{name}` ({entry.value}) cannot be loaded: {error!r}. "
                "Update or remove the package that adds it."
            ) from None
    if not isinstance(adapter, Adapter):
        raise ArenaError(f"The entry point of `{name}` is no Adapter. Update its package.")
    return adapter


def _agent(name: str, settings: ProjectSettings) -> "Agent":
    if name in SCRIPTED:
        from arena_ls.agents.drivers.scripted import ScriptedAgent

        return ScriptedAgent(name)
    variant = _variant(_without_edition(name, settings)[0], settings)
    if variant.adapter == "command":
        from arena_ls.agents.drivers.command import CommandAgent

        return CommandAgent(name, variant, settings, _equipment(name, variant, settings))
    if variant.adapter == "windsurf":
        from arena_ls.agents.clis.windsurf import BlockedAgent

        return BlockedAgent(name)
    from arena_ls.agents.drivers.cli import CliAgent

    load_adapter(variant.adapter)
    return CliAgent(name, variant, settings, _equipment(name, variant, settings))


def _equipment(name: str, variant: Variant, settings: ProjectSettings) -> Equipment:
    from arena_ls.agents.equipment.editions import read_edition

    try:
        equipment = read_equipment(variant, settings.folder)
    except EquipmentError as error:
        raise ArenaError(f"The `{error.keys[0]}` of the variant {name}: {error}") from None
    if label := _without_edition(name, settings)[1]:
        return replace(equipment, files={**equipment.files, **read_edition(settings.folder, label)})
    return equipment


def _without_edition(name: str, settings: ProjectSettings) -> tuple[str, str | None]:
    from arena_ls.agents.equipment.editions import split_name

    return (name, None) if name in settings.agents else split_name(name)


def _equipment_facts(variant: Variant, folder: Path) -> Iterator[str]:
    def shown(name: str) -> str:
        real = Path(os.path.realpath(path_from(folder, name)))
        return name if real.is_relative_to(folder.resolve()) else f"{name} ({real})"

    if variant.instructions is not None:
        sources = ", ".join(map(shown, variant.instructions))
        yield f"gets the instructions in {sources}" if sources else "gets no instructions"
    if variant.skills:
        yield f"gets the skills in {', '.join(map(shown, variant.skills))}"
    if variant.files:
        yield f"gets the files in {shown(variant.files)}"
    if variant.mcp:
        from arena_ls.agents.equipment.servers import described

        yield f"gets the MCP servers in {shown(variant.mcp)}"
        # A file that cannot be read starts nothing, and running the variant says why.
        with suppress(EquipmentError):
            yield from starmap(described, read_servers(variant, folder).items())


def _variant(name: str, settings: ProjectSettings) -> Variant:
    if name in settings.agents:
        return settings.agents[name]
    base, colon, model = name.partition(":")
    if base == "command":
        raise ArenaError(
            "`command` is an adapter that needs a program. Add a variant to arena.toml:\n"
            '  [agents.mine]\n  adapter = "command"\n  command = ["python", "agent.py"]'
        )
    if base in SCRIPTED:
        raise ArenaError(f"`{base}` is scripted and uses no model. Write `{base}` alone.")
    if base not in settings.agents and base not in ADAPTERS and base not in added_adapters():
        names = [choice.name for choice in available(settings)]
        meant = nearest(base, names)
        hint = f"Did you mean `{meant}{colon}{model}`? " if meant else ""
        raise ArenaError(
            f"Unknown agent `{name}`. {hint}The agents are {', '.join(names)}; "
            "define more in arena.toml."
        )
    if colon and (not model or model != model.strip() or not model.isprintable()):
        raise ArenaError(f"`{name}` needs a model's name after the colon, as in `codex:gpt-5.5`.")
    variant = settings.agents.get(base) or Variant(adapter=base)
    return variant.model_copy(update={"model": model}) if model else variant


def _summary(variant: Variant) -> str:
    parts = [
        shlex.join(variant.command or ()) if variant.adapter == "command" else variant.adapter,
        variant.model,
        variant.reasoning and f"reasoning {variant.reasoning}",
        variant.provider and f"via {variant.provider}",
        "isolated" if variant.isolated else None,
        None
        if variant.instructions is None
        else ", ".join(variant.instructions) or "no instructions",
        "skills" if variant.skills else None,
        "MCP servers" if variant.mcp else None,
        "files" if variant.files else None,
    ]
    return variant.description or ", ".join(part for part in parts if part)
