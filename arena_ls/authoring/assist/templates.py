"""The smallest valid value for a schema, with blanks for the author to fill in."""

import re
from collections.abc import Collection

from arena_ls.authoring.assist.shapes import TAG, Shape
from arena_ls.authoring.assist.snippets import Blank, Template
from arena_ls.authoring.rules.placeholders import PROMPT, TITLE

_EXAMPLES = {
    "command": "npm test",
    "commit": "HEAD",
    "glob": "src/**",
    "json-pointer": "/name",
    "pack-path": "fix.patch",
}
_COMPANIONS = {"commit": ["paths"]}


def filled(shape: Shape, key: str) -> Template:
    """A valid value."""
    if shape.item:
        return [filled(shape.item, key)]
    if shape.type == "object":
        return missing_fields(shape, ())
    if shape.choices:
        # A boolean is usually written to override its default, so offer the other value first.
        choices = sorted(shape.choices, key=lambda choice: choice is shape.default)
        return Blank(choices[0], tuple(choices)) if choices[1:] else choices[0]
    if shape.examples:
        return Blank(shape.examples[0])
    if shape.type in ("integer", "number"):
        return Blank(max(shape.minimum, 1))
    return Blank(key if shape.is_folder else _EXAMPLES.get(shape.kind, key))


def begun(shape: Shape) -> Template:
    """What follows a key that was just completed: as little as possible to type over."""
    if shape.item:
        return [{} if shape.item.fields else begun(shape.item)]
    if shape.type == "object":
        return missing_fields(shape, ()) if shape.required else {}
    if len(shape.choices) == 1 or shape.type == "boolean":
        return filled(shape, "")
    return Blank(is_text=shape.type == "string")


def missing_fields(shape: Shape, present: Collection[str]) -> dict[str, Template]:
    keys = [*shape.required]
    if not any(key in present for key in shape.one_of):
        keys += shape.one_of[:1]
    return {key: filled(shape.fields[key], key) for key in keys if key not in (*present, TAG)}


def whole_judge(name: str, variant: Shape) -> dict[str, Template]:
    return {TAG: name, **missing_fields(variant, ())}


def whole_items(shape: Shape) -> list[dict[str, Template]]:
    """One template for each alternative key, with the keys that it requires."""
    choices = [[*shape.required, key, *_COMPANIONS.get(key, [])] for key in shape.one_of]
    return [
        {key: filled(shape.fields[key], key) for key in keys if key in shape.fields}
        for keys in choices or [shape.required]
        if keys
    ]


def whole_pack(root: Shape, file_name: str) -> dict[str, Template]:
    stem = file_name.lower().partition(".")[0]
    return {
        "schemaVersion": root.fields["schemaVersion"].default,
        "id": Blank(re.sub(r"[^a-z0-9]+", "-", stem)[:64].strip("-") or "my-task"),
        "title": Blank(TITLE),
        "prompt": Blank(PROMPT),
        "expectedChangedPaths": [Blank("src/**")],
        "judges": [
            {
                TAG: "test-result",
                "label": Blank("The tests pass"),
                "command": Blank("python -m pytest"),
                "critical": True,
            }
        ],
    }
