"""What a client may say in `initializationOptions`."""

from dataclasses import dataclass
from typing import Any, Literal

from arena_ls.errors import ArenaError


@dataclass(frozen=True)
class ClientOptions:
    restricted: bool = False
    """Authoring works, and nothing runs."""
    run_events: bool = False
    """Send `arena/runEvent` and `arena/resultsChanged`."""
    allow_eval: bool = False
    allow: tuple[str, ...] = ()
    sandbox: Literal["auto", "require", "off"] | None = None


def parse_options(given: Any) -> ClientOptions:
    """Unknown keys are for later releases. A wrong value is refused, since each is a guard."""
    # Lua has one empty table for `{}` and `[]`.
    if given is None or given == []:
        return ClientOptions()
    if not isinstance(given, dict):
        raise ArenaError("initializationOptions must be an object.")
    allow = given.get("allow") or []
    if not isinstance(allow, list) or not all(isinstance(name, str) for name in allow):
        raise ArenaError("initializationOptions.allow must be a list of program names.")
    if given.get("sandbox") not in (None, "auto", "require", "off"):
        raise ArenaError("initializationOptions.sandbox must be auto, require or off.")
    return ClientOptions(
        restricted=_switch(given, "restricted"),
        run_events=_switch(given, "runEvents"),
        allow_eval=_switch(given, "allowEval"),
        allow=tuple(allow),
        sandbox=given.get("sandbox"),
    )


def _switch(given: dict[str, Any], key: str) -> bool:
    if not isinstance(given.get(key), bool | None):
        raise ArenaError(f"initializationOptions.{key} must be true or false.")
    return bool(given.get(key))
