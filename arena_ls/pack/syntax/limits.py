"""How large a pack may be. Real packs are a thousand times smaller."""

from arena_ls.pack.findings import Rule

MAX_CHARACTERS = 2_000_000
MAX_DEPTH = 64
MAX_VALUES = 100_000
MAX_PIECES = 10_000
CHARACTERS_PER_VALUE = 100
"""A long text counts as several values, so that aliases cannot multiply it without limit."""

TOO_LONG = f"The pack is longer than {MAX_CHARACTERS:,} characters. Move bulky data into files."
TOO_DEEP = f"Values are nested more than {MAX_DEPTH} levels deep here. Flatten them."
TOO_MANY_VALUES = (
    f"The pack holds more than {MAX_VALUES:,} keys and values, counting every use of an alias. "
    "Move bulky data into files."
)
TOO_MANY_PIECES = f"The pack has more than {MAX_PIECES:,} judges and top-level keys. Split it."

TOO_LARGE = Rule(
    "too-large",
    "error",
    "The pack is past a [limit](pack-format.md#limits) on size, nesting or alias expansion, so "
    "it is not read. The limits keep a stray data file from hanging the editor.",
)


class LimitError(Exception):
    """Ends the reading of the whole document."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset
