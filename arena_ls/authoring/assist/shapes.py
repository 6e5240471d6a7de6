"""What is allowed at each place of a document, read from the models' JSON Schema."""

import json
from functools import cache, cached_property
from typing import Any

from arena_ls.authoring.assist.snippets import Scalar
from arena_ls.authoring.assist.structure.sketch import SketchNode
from arena_ls.pack.bundled import SCHEMAS
from arena_ls.pack.schema import Schema, pack_schema

TAG = "type"
"""The key that selects a judge's variant."""


class Shape:
    """One value's schema, with references followed and "or null" left out."""

    def __init__(self, schema: Schema, definitions: Schema) -> None:
        self._definitions = definitions
        self._schema = self._flattened(schema)
        self.description: str = " ".join(self._schema.get("description", "").split())
        self.kind: str = self._schema.get("x-kind", "")
        self.is_folder: bool = self._schema.get("x-folder", False)
        self.is_deprecated: bool = self._schema.get("deprecated", False)
        self.default: Any = self._schema.get("default")
        self.examples: list[Scalar] = self._schema.get("examples", [])
        self.minimum: int = self._schema.get("minimum", self._schema.get("exclusiveMinimum", 0) + 1)
        self.required: list[str] = self._schema.get("required", [])

    @cached_property
    def type(self) -> str:
        """JSON Schema's name for it; empty where any value will do."""
        named = self._schema.get("type", "string" if "enum" in self._schema else "")
        return named if isinstance(named, str) else str(named[0])

    @cached_property
    def choices(self) -> list[Scalar]:
        if self.type == "boolean":
            return [True, False]
        listed = (
            [self._schema["const"]] if "const" in self._schema else self._schema.get("enum", [])
        )
        return [choice for choice in listed if choice is not None]

    @cached_property
    def one_of(self) -> list[str]:
        """Keys of which at least one must be there."""
        return [key for case in self._schema.get("anyOf", []) for key in case.get("required", [])]

    @cached_property
    def fields(self) -> "dict[str, Shape]":
        properties = self._schema.get("properties", {})
        return {key: self._child(schema) for key, schema in properties.items()}

    @cached_property
    def item(self) -> "Shape | None":
        return self._child(self._schema["items"]) if "items" in self._schema else None

    @cached_property
    def entry(self) -> "Shape | None":
        """What stands under a key that the author chooses, such as a variant's name."""
        schema = self._schema.get("additionalProperties")
        return self._child(schema) if isinstance(schema, dict) and schema else None

    @cached_property
    def variants(self) -> "dict[str, Shape]":
        branches = [self._child(case["then"]) for case in self._schema.get("allOf", [])]
        return {branch._schema["title"]: branch for branch in branches}

    @cached_property
    def shared(self) -> "Shape":
        """The keys that every variant has: all that is known of a judge with a misspelt type."""
        first, *others = (variant._schema for variant in self.variants.values())
        common = {
            key: schema
            for key, schema in first["properties"].items()
            if all(key in other["properties"] for other in others)
        }
        required = [key for key in first["required"] if key in common]
        return self._child({"type": "object", "properties": common, "required": required})

    def variant(self, name: str) -> "Shape":
        if not self.variants:
            return self
        return self.variants.get(name or self.fields[TAG].default, self.shared)

    def variant_at(self, place: SketchNode) -> "Shape":
        return self.variant(place.value_of(TAG))

    def under(self, key: str | None, place: SketchNode) -> "Shape | None":
        """The shape of a key's value, or with no key an item's, in the value at `place`."""
        if key is None:
            return self.item
        if key == TAG and self.variants:
            return self.fields[TAG]
        return self.variant_at(place).fields.get(key, self.entry)

    def _child(self, schema: Any) -> "Shape":
        return Shape(schema if isinstance(schema, dict) else {}, self._definitions)

    def _flattened(self, schema: Schema) -> Schema:
        if "$ref" in schema:
            inner = self._definitions[schema["$ref"].rpartition("/")[2]]
            outer = {key: value for key, value in schema.items() if key != "$ref"}
        elif {"type": "null"} in schema.get("anyOf", []):
            inner = schema["anyOf"][0]
            outer = {key: value for key, value in schema.items() if key != "anyOf"}
        else:
            return schema
        return self._flattened(inner) | outer


@cache
def pack_shape() -> Shape:
    return _root(pack_schema())


@cache
def settings_shape() -> Shape:
    return _root(json.loads((SCHEMAS / "arena-toml.schema.json").read_text(encoding="utf-8")))


def shape_at(root: Shape, place: SketchNode | None) -> Shape | None:
    """None under a key that the format does not know."""
    shape = root if place else None
    for step in place.lineage()[1:] if place else []:
        shape = shape.under(step.key, step.parent) if shape and step.parent else None
    return shape


def _root(schema: Schema) -> Shape:
    return Shape(schema, schema.get("$defs") or schema.get("definitions", {}))
