"""The names that arena.toml may use and may not redefine. The agents package implements them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "arena_ls.adapters"


@dataclass(frozen=True)
class AdapterName:
    description: str
    keys: Collection[str]
    """The keys of a variant that this adapter honours."""


EQUIPMENT_KEYS = ("instructions", "skills", "mcp", "files")
"""A variant with one that its adapter cannot apply fails its preflight. Others still run."""

_ANY = ("adapter", "description", "version", "env", "pass_env", "command", "model")
_CLI = (*_ANY, "instructions", "files")
_ROUTED = (*_CLI, "provider", "reasoning", "isolated")
_FULL = (*_ROUTED, "skills", "mcp")

ADAPTERS = {
    "codex": AdapterName("OpenAI's Codex CLI.", _FULL),
    "claude-code": AdapterName("Anthropic's Claude Code.", (*_FULL, "max_turns")),
    "gemini-cli": AdapterName("Google's Gemini CLI.", (*_FULL, "max_turns")),
    "aider": AdapterName("Aider.", _ROUTED),
    "opencode": AdapterName("OpenCode. It needs a model.", _FULL),
    "qwen-code": AdapterName("Qwen Code.", (*_FULL, "max_turns")),
    "copilot": AdapterName("GitHub Copilot CLI.", _FULL),
    "kilo-cli": AdapterName("Kilo CLI. It needs a model.", _FULL),
    "cursor": AdapterName("Cursor's CLI. Never run against the real program.", _CLI),
    "augment": AdapterName("Augment's Auggie. Never run against the real program.", _CLI),
    "windsurf": AdapterName("Blocked: the Windsurf editor has no headless mode.", _ANY),
    "command": AdapterName(
        "Any program: the prompt on stdin, the workspace as its directory.",
        (*_CLI, "reasoning", "skills", "mcp"),
    ),
}

SCRIPTED = {
    "noop": "Scripted: does nothing.",
    "reference": "Scripted: applies the pack's reference solution.",
    "demo-thorough": "Scripted demo: applies the pack's reference solution.",
    "demo-fast": "Scripted demo: applies the pack's first wrong solution.",
    "demo-budget": "Scripted demo: only writes a note.",
}


@cache
def added_adapters() -> dict[str, "EntryPoint"]:
    """Adapters that other packages declare, not yet imported. Ours win a clash of names."""
    from importlib.metadata import entry_points

    return {
        entry.name: entry
        for entry in entry_points(group=ENTRY_POINT_GROUP)
        if entry.name not in ADAPTERS and entry.name not in SCRIPTED
    }
