"""Telling packs from all the other YAML and JSON in a repository."""

import re

from arena_ls.pack.syntax.document import SyntaxTree

SUFFIXES = (".yaml", ".yml", ".json")

_VERSION_PREFIX = "agentarena.taskpack/"
_PACK_NAME = re.compile(r"\.taskpack\.(ya?ml|json)\Z", re.IGNORECASE)
_YAML_KEY = r"""(?:\A\ufeff?|[\r\n])["']?{}["']? *:"""
_VERSION = re.compile(_YAML_KEY.format("schemaVersion") + r"""\s*["']?agentarena\.taskpack/""")
_PROMPT, _JUDGES = (re.compile(_YAML_KEY.format(key)) for key in ("prompt", "judges"))


def is_pack(name: str, text: str) -> bool:
    """By its name, its `schemaVersion`, or top-level `prompt` and `judges`; valid or not."""
    if has_pack_name(name):
        return True
    if not name.lower().endswith(SUFFIXES):
        return False
    if _VERSION_PREFIX not in text and not ("prompt" in text and "judges" in text):
        return False
    if _VERSION.search(text) or (_PROMPT.search(text) and _JUDGES.search(text)):
        return True
    root = SyntaxTree(text, name).unplaced_root
    if root is None:
        return False
    version = root.get("schemaVersion")
    declared = version is not None and version.text.startswith(_VERSION_PREFIX)
    return declared or {"prompt", "judges"} <= root.entries.keys()


def has_pack_name(name: str) -> bool:
    return bool(_PACK_NAME.search(name))
