"""The published JSON Schema of a pack."""

import json
from functools import cache
from typing import Any

from arena_ls.pack.bundled import SCHEMAS

Schema = dict[str, Any]

PACK_SCHEMA_FILE = "taskpack.schema.json"


@cache
def pack_schema() -> Schema:
    schema: Schema = json.loads((SCHEMAS / PACK_SCHEMA_FILE).read_text(encoding="utf-8"))
    return schema


@cache
def judge_schemas() -> dict[str, Schema]:
    """The branch that each `type` selects."""
    branches = [resolve(case["then"]) for case in pack_schema()["definitions"]["Judge"]["allOf"]]
    return {branch["title"]: branch for branch in branches}


def resolve(schema: Schema) -> Schema:
    """Follows a `$ref`. What stands beside it, such as a description, is kept."""
    if "$ref" not in schema:
        return schema
    target = pack_schema()["definitions"][schema["$ref"].rpartition("/")[2]]
    return {**target, **{key: value for key, value in schema.items() if key != "$ref"}}
