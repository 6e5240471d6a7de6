"""Hashes of a pack's meaning. Comments, layout and labels do not affect them."""

import hashlib
import json
from typing import Any

from arena_ls.pack.fields import PackModel
from arena_ls.pack.model import Pack

_NOT_FOR_JUDGING = {
    *("title", "description", "metadata", "prompt", "drafted_prompt"),
    *("wrong_solutions", "alternative_solutions", "harmless_mutants"),
}


def digest(value: Any) -> str:
    """A short, stable hash of a JSON value."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def judge_fingerprint(judge: PackModel) -> str:
    """Changes when a judge, or the change policy, could give another result."""
    return digest(_meaning(judge, without={"id", "label"}))


def judging_fingerprint(pack: Pack) -> str:
    """Changes when the pack could judge the same patch differently."""
    meaning = _meaning(pack, without=_NOT_FOR_JUDGING)
    for key in ("judges", "setupCommands", "teardownCommands"):
        for item in meaning.get(key, []):
            del item["label"]
    meaning["tokenBudget"] = pack.metadata.token_budget if pack.metadata else None
    return digest(meaning)


def _meaning(model: PackModel, *, without: set[str]) -> dict[str, Any]:
    # Defaults are left out so that a field added in a later release keeps stored hashes valid.
    meaning = model.model_dump(mode="json", by_alias=True, exclude=without, exclude_defaults=True)
    if isinstance(model, Pack):
        meaning["judgeTypes"] = [judge.type for judge in model.judges]
    return {**meaning, "type": getattr(model, "type", None)}
