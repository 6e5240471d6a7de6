"""The documentation of keys and judge types, as completion and hover both show it."""

import json
from functools import cache

from arena_ls.authoring.assist.shapes import TAG, Shape
from arena_ls.authoring.markdown import code, paragraphs

_TYPE_NAMES = {
    "string": "text",
    "integer": "whole number",
    "boolean": "true or false",
    "object": "map",
    "": "any value",
}


def summary(holder: Shape, key: str) -> str:
    """As in "list of glob, required"."""
    return _type_name(holder.fields[key]) + (", required" if key in holder.required else "")


@cache
def describe_key(shape: Shape) -> str:
    choices = ", ".join(code(str(choice)) for choice in shape.choices)
    # Where the default depends on the rest of the pack, the description says how.
    has_default = (
        shape.default not in (None, "", [], {}) and "default" not in shape.description.lower()
    )
    default = shape.default if isinstance(shape.default, str) else json.dumps(shape.default)
    return paragraphs(
        shape.description,
        f"One of {choices}." if len(shape.choices) > 1 and shape.type != "boolean" else "",
        f"Default: {code(default)}." if has_default else "",
    )


@cache
def describe_variant(variant: Shape) -> str:
    needs = [code(key) for key in variant.required if key != TAG]
    if variant.one_of:
        needs.append(" or ".join(map(code, variant.one_of)))
    named = {TAG, *variant.required, *variant.one_of}
    optional = ", ".join(code(key) for key in variant.fields if key not in named)
    return paragraphs(variant.description, f"Needs {', '.join(needs)}.", f"Also takes {optional}.")


def _type_name(shape: Shape) -> str:
    if shape.item:
        return f"list of {'judge' if shape.item.variants else _type_name(shape.item)}"
    return shape.kind.replace("-", " ") or _TYPE_NAMES.get(shape.type, shape.type)
