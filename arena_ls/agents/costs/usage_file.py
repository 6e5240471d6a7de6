"""What a `command` agent says that it spent, and whether its provider let it down."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from arena_ls.errors import ArenaError
from arena_ls.results.usage import Tokens
from arena_ls.text.decoding import decode
from arena_ls.text.phrases import shortened

VARIABLE = "ARENA_USAGE_FILE"

_LARGEST = 64 * 1024
_Count = Annotated[float, Field(ge=0, le=1e15, multiple_of=1)]
_EXPECTED = {"usd": "a number of dollars, 0 or more", "model": "text", "providerError": "text"}


class ReportedUsage(BaseModel):
    # A misspelt key that was passed over would make the agent look cheaper than it is.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True, frozen=True)

    input: _Count | None = None
    cache_read: _Count | None = None
    cache_write: _Count | None = None
    output: _Count | None = None
    usd: Annotated[float, Field(ge=0, le=1e9)] | None = None
    model: str | None = None
    provider_error: str | None = None

    def tokens(self, *, ran_to_its_end: bool) -> Tokens:
        counts = self.model_dump(exclude={"usd", "model", "provider_error"}, exclude_none=True)
        # As with a CLI, a total of 0 means that nobody counted.
        if not any(counts.values()):
            return Tokens()
        is_whole = ran_to_its_end and self.input is not None and self.output is not None
        return Tokens.model_validate(counts | {"quality": "known" if is_whole else "estimated"})


def read_usage(path: Path) -> ReportedUsage:
    """Raises an error that says what is wrong with the file. An absent one reports nothing."""
    if not os.path.lexists(path):
        return ReportedUsage()
    try:
        # The agent could have put a link or a pipe there.
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST:
            raise _unusable("it is not a plain file of at most 64 KiB")
        text = decode(path.read_bytes())
    except OSError as error:
        raise _unusable(f"it cannot be read ({error.strerror})") from None
    try:
        return ReportedUsage.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise _unusable(
                "it is not one JSON object" if text.strip() else "it is empty"
            ) from None
        key = shortened(str(first["loc"][0]), 40)
        if first["type"] == "extra_forbidden":
            keys = ", ".join(map(to_camel, ReportedUsage.model_fields))
            raise _unusable(f"`{key}` is not one of its keys, which are {keys}") from None
        expected = _EXPECTED.get(key, "a whole number of tokens, 0 or more")
        raise _unusable(f"`{key}` must be {expected}") from None


def _unusable(cause: str) -> ArenaError:
    return ArenaError(f"The file that {VARIABLE} names was not used, because {cause}.")
