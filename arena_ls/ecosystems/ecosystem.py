"""All that we know of one language, as one value."""

from collections.abc import Callable
from dataclasses import dataclass

from arena_ls.ecosystems.tools import Tools


@dataclass(frozen=True)
class Ecosystem:
    name: str
    tools: Callable[[], Tools] = Tools
    """Imported on demand: the server reads the other fields as it starts, and never this one."""
