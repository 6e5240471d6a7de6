"""The JSON schemas of packs, arena.toml and runs."""

import json

from arena_ls.pack.schema import PACK_SCHEMA_FILE
from arena_ls.pack.schema_generation import generate_pack_schema
from arena_ls.results.records.run import Run
from arena_ls.settings.project import ProjectSettings

DRAFT_2020 = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def files():
    schemas = {
        PACK_SCHEMA_FILE: generate_pack_schema(),
        "arena-toml.schema.json": DRAFT_2020 | ProjectSettings.model_json_schema(),
        "run.schema.json": DRAFT_2020 | Run.model_json_schema(mode="serialization"),
    }
    return {f"schemas/{name}": json.dumps(s, indent=2) + "\n" for name, s in schemas.items()}
