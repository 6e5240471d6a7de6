"""Keys that the format does not have, and keys that it needs."""

from collections.abc import Collection

from arena_ls.pack.findings import Finding, Rule, Spanned, shown
from arena_ls.pack.schema import Schema, judge_schemas, pack_schema, resolve
from arena_ls.pack.syntax.editing import adding, retyping
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.phrases import listed
from arena_ls.text.spelling import nearest

UNKNOWN_KEY = Rule(
    "unknown-key",
    "error",
    "The key is a near miss of a real key, or belongs at another level, or is in a judge whose "
    "type does not have it. Ignoring it would drop a check without a word. Keys that start with "
    "`x-` are free for your own use.",
    "Renames a near miss.",
)
IGNORED_KEY = Rule(
    "ignored-key",
    "warning",
    "The key has no effect: the format does not have it, or another key overrides it.",
    "Puts `x-` before an unknown key, which marks it as your own.",
)
MISSING_KEY = Rule(
    "missing-key",
    "error",
    "A required key is absent.",
    "Adds the key, with an empty value for you to fill in.",
)

_TOP_LEVEL = (
    *("judges", "setupCommands", "teardownCommands"),
    *("changePolicy", "hiddenFiles", "services"),
)
# What other tools call these keys.
_SYNONYMS = {
    "name": ("label", "title", "id"),
    "healthcheck": ("readyCommand",),
    "ready": ("readyCommand",),
    "environment": ("env",),
    "title": ("label",),
    "file": ("path",),
    "run": ("command", "testSuite"),
    "cmd": ("command", "testSuite"),
    "timeout": ("timeoutMs",),
    "setup": ("setupCommands",),
    "teardown": ("teardownCommands",),
    "checks": ("judges",),
    "value": ("expected",),
    "glob": ("pattern",),
    "kind": ("type",),
    "expectedPaths": ("expectedChangedPaths",),
}


def meant_key(name: str, schema: Schema, present: Collection[str]) -> str | None:
    """The real key that was probably meant: a typo of it, or another tool's name for it."""
    keys = schema["properties"]
    absent = [key for key in keys if key not in present]
    synonym = next((key for key in _SYNONYMS.get(name, ()) if key in absent), None)
    return nearest(name, absent) or synonym or nearest(name, keys)


def near_miss(key: Node, meant: str, present: Collection[str]) -> Finding:
    message = f"Unknown key {shown(key.text)}. Did you mean `{meant}`"
    if meant in present:
        return UNKNOWN_KEY.at(key, f"{message}, which is already set?")
    if meant == "timeoutMs" and not key.text.lower().endswith("ms"):
        # The value is probably in seconds, so renaming alone would make the judge time out.
        return UNKNOWN_KEY.at(key, f"{message}, which is in milliseconds?")
    return UNKNOWN_KEY.at(key, f"{message}?", retyping(key, meant))


def unknown_key(key: Node, schema: Schema) -> Finding:
    name = shown(key.text)
    if schema.get("additionalProperties") is False:
        return UNKNOWN_KEY.at(key, f"A `{schema['title']}` judge has no key {name}. {_hint(key)}")
    if schema["title"] == pack_schema()["title"]:
        if key.text in resolve(schema["properties"]["changePolicy"])["properties"]:
            return UNKNOWN_KEY.at(key, f"{name} belongs under `changePolicy`. Indent it there.")
    elif key.text in _TOP_LEVEL:
        return UNKNOWN_KEY.at(key, f"{name} belongs at the top level. Remove its indentation.")
    fix = retyping(key, f"x-{key.text}")
    return IGNORED_KEY.at(key, f"Unknown key {name} is ignored. Start your own with `x-`.", fix)


def missing_keys(node: Node, where: Spanned, names: list[str], schema: Schema) -> Finding:
    keys = listed([f"`{name}`" for name in names])
    about = schema["properties"][names[0]].get("description", "")
    message = f"{keys} is missing. {about}" if len(names) == 1 else f"{keys} are missing."
    is_root = schema["title"] == pack_schema()["title"]
    fix = adding(f"Add {', '.join(names)}", node, dict.fromkeys(names, '""'))
    return MISSING_KEY.at(where, message, None if is_root and node.style != "flow" else fix)


def _hint(key: Node) -> str:
    if key.text in pack_schema()["properties"] and key.text not in ("description", "title"):
        return "It belongs at the top level."
    if key.text.isupper():
        return "If it is a variable, indent it under `env`."
    types = [name for name, branch in judge_schemas().items() if key.text in branch["properties"]]
    if types:
        return f"It belongs to {', '.join(f'`{name}`' for name in types)}."
    return "Start your own keys with `x-`."
