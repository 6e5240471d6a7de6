"""Changes to arena.toml that leave the user's comments and layout alone."""

from collections.abc import Mapping
from typing import Any

import tomli_w
import tomlkit
from tomlkit.items import InlineTable

from arena_ls.errors import ArenaError
from arena_ls.settings.project import ProjectSettings, describe, parse_settings


def add_variant(text: str, name: str, fields: Mapping[str, Any]) -> str:
    """The text with one more variant. Fields that are None or empty are left out."""
    if name in _valid(text).agents:
        raise ArenaError(f"arena.toml already has a variant `{name}`. Choose another name.")
    given = {key: value for key, value in fields.items() if value not in (None, "", [], {})}
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    body = text.removeprefix(mark)
    document = tomlkit.parse(body)
    if isinstance(agents := document.get("agents"), InlineTable):
        # TOML forbids a later [agents.NAME] to extend an inline table.
        agents[name] = given
        edited = tomlkit.dumps(document)
    else:
        gap = "" if not body or body.endswith(("\n\n", "\n\r\n")) else "\n"
        end = "\n" if body and not body.endswith("\n") else ""
        addition = end + gap + tomli_w.dumps({"agents": {name: given}})
        edited = body + (addition.replace("\n", "\r\n") if "\r\n" in body else addition)
    if (parsed := parse_settings(edited)).settings is None:
        # Positions are left out, because they refer to a text that was never saved.
        raise ArenaError(" ".join(problem.message for problem in parsed.problems))
    return mark + edited


def _valid(text: str) -> ProjectSettings:
    parsed = parse_settings(text)
    if parsed.settings is None:
        raise ArenaError("\n".join(map(describe, parsed.problems)))
    return parsed.settings
