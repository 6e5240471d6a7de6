"""What a client may say in `initializationOptions`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from arena_ls.errors import ArenaError

_EXPECTED = {"allow": "a list of program names", "sandbox": "auto, require or off"}


class ClientOptions(BaseModel):
    """The initialization options. Never take them from a repository."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)

    restricted: bool = Field(False, strict=True, description="Authoring works, and nothing runs.")
    run_events: bool = Field(
        False,
        strict=True,
        description="Send the notifications, in place of messages about notices and finished jobs.",
    )
    allow_eval: bool = Field(False, strict=True, description="Let commands hold inline code.")
    allow: tuple[str, ...] = Field((), description="More programs that a pack may run.")
    sandbox: Literal["auto", "require", "off"] | None = Field(
        None, description="By default, as in the user's settings."
    )


def parse_options(given: Any) -> ClientOptions:
    """Unknown keys are for later releases. A wrong value is refused, since each is a guard."""
    # Lua has one empty table for `{}` and `[]`.
    if given is None or given == []:
        return ClientOptions()
    if not isinstance(given, dict):
        raise ArenaError("initializationOptions must be an object.")
    values = {key: value for key, value in given.items() if value is not None}
    try:
        return ClientOptions.model_validate(values | {"allow": given.get("allow") or []})
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        expected = _EXPECTED.get(key, "true or false")
        raise ArenaError(f"initializationOptions.{key} must be {expected}.") from None
