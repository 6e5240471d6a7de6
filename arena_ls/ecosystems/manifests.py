"""Reading a parsed manifest, in which any key may hold anything."""

from typing import Any


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The mapping under these keys; empty where a manifest holds something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
