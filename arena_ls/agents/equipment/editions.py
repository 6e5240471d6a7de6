"""Versions of an instruction file, kept so that `AGENT@LABEL` is a variant with no arena.toml."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from arena_ls.agents.equipment.placement import Placement
from arena_ls.errors import ArenaError
from arena_ls.results.store.atomic import arena_folder, write_atomically
from arena_ls.settings.equipment import FileContent
from arena_ls.text.decoding import decode

Texts = dict[str, str | None]
"""By path in the workspace. None takes the file away."""

_NAME = re.compile(r"(.+)@((?:committed|edited|without)-[0-9a-f]{7})")
_FOLDER = "instructions"


def split_name(name: str) -> tuple[str, str | None]:
    """The agent, and the label of its edition if it has one."""
    found = _NAME.fullmatch(name)
    return (found[1], found[2]) if found else (name, None)


def save_edition(home: Path, kind: Literal["committed", "edited", "without"], texts: Texts) -> str:
    """Returns its label."""
    content = _encoded(texts)
    label = f"{kind}-{_digest(content)}"
    try:
        write_atomically(arena_folder(home) / _FOLDER / f"{label}.json", content)
    except OSError as error:
        raise ArenaError(f"Cannot write in {home / '.arena'}: {error.strerror}.") from None
    return label


def read_edition(home: Path, label: str) -> Mapping[str, FileContent | None]:
    path = home / ".arena" / _FOLDER / f"{label}.json"
    try:
        texts = TypeAdapter(Texts).validate_json(path.read_bytes())
    except (OSError, ValidationError):
        texts = None
    if texts is None or not label.endswith(_digest(_encoded(texts))):
        raise ArenaError(f"{path} is gone or altered. Compare the instruction file again.")
    return {
        name: None if text is None else FileContent(text.encode()) for name, text in texts.items()
    }


def texts_to_give(placement: Placement, home: Path, path: str, text: str | None) -> Texts | None:
    """What makes the agent read this text as `path`, as it does today, on a snapshot of any age.

    None if the agent does not read that file.
    """
    if placement.reads(path, home):
        return {**dict.fromkeys(placement.shadowed_by.get(path, ())), path: text}
    for name in placement.read_at_top(home):
        if (home / name).resolve() == (home / path).resolve():
            return {name: text, path: text}
        own = decode((home / name).read_bytes())
        if placement.imports and re.search(rf"(?<!\S)@(\./)?{re.escape(path)}(?![\w/])", own):
            return {name: own, path: text}
    return None


def _encoded(texts: Texts) -> bytes:
    return TypeAdapter(Texts).dump_json(dict(sorted(texts.items())), indent=2)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:7]
