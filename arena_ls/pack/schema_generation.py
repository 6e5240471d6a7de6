"""The pack's JSON Schema, made from the models. At run time the published file is read instead."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from arena_ls.pack.fields import PackModel
from arena_ls.pack.judges import JUDGE_TYPES
from arena_ls.pack.model import Pack
from arena_ls.pack.schema import Schema

DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def generate_pack_schema() -> Schema:
    schema = Pack.model_json_schema(
        ref_template="#/definitions/{model}", schema_generator=_PackSchemaGenerator
    )
    definitions = schema.pop("$defs")
    for name, model in JUDGE_TYPES.items():
        definitions[model.__name__] = _judge_branch(name, definitions[model.__name__])
    definitions["Judge"] = _judge_switch()
    keys = schema["properties"]
    keys["judges"]["items"] = {"$ref": "#/definitions/Judge"}
    for key in ("judges", "setupCommands", "teardownCommands"):
        keys[key]["type"] = ["array", "null"]
    keys["successCommands"] = {
        **keys["judges"],
        "description": "The old name for `judges`.",
        "deprecated": True,
    }
    return {"$schema": DRAFT_7, **schema, "title": "Task pack", "definitions": definitions}


class _PackSchemaGenerator(GenerateJsonSchema):
    """In a pack, an optional key is left out; it is never null."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        generated = super().default_schema(schema)
        if generated.get("default") in (None, ""):
            generated.pop("default", None)
        return generated

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        model = schema["cls"]
        if issubclass(model, PackModel) and model.needs_one_of:
            generated["anyOf"] = [{"required": [key]} for key in model.needs_one_of]
        for key in generated["properties"].values():
            _allow_untyped(key)
            _allow_untyped(key.get("additionalProperties"))
        return generated

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _allow_untyped(schema: Any) -> None:
    if isinstance(schema, dict) and schema.get("x-as-typed"):
        is_commit = schema.get("x-kind") == "commit"
        schema["type"] = ["string", "number"] if is_commit else ["string", "number", "boolean"]


def _judge_branch(name: str, schema: Schema) -> Schema:
    keys = schema["properties"]
    keys["type"] = {"description": schema["description"]}
    # It depends on the other judges, as its description says.
    del keys["critical"]["default"]
    return {
        **schema,
        "title": name,
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
    }


def _judge_switch() -> Schema:
    """`if` and `then` give a generic validator one branch to complain about, not fifteen."""
    branches = [
        {
            "if": {"properties": {"type": {"enum": [name, None]}}}
            if name == "command"
            else {"properties": {"type": {"const": name}}, "required": ["type"]},
            "then": {"$ref": f"#/definitions/{model.__name__}"},
        }
        for name, model in JUDGE_TYPES.items()
    ]
    kind = {"description": "The kind of check.", "enum": [*JUDGE_TYPES, None], "default": "command"}
    return {"type": "object", "properties": {"type": kind}, "allOf": branches}
