"""Writes schemas/ from the models, and docs/diagnostics.md from the rules.

Run it after changing either: `python scripts/generate.py`. A test fails until you do.
"""

import json
from pathlib import Path

from arena_ls.pack.schema import PACK_SCHEMA_FILE
from arena_ls.pack.schema_generation import generate_pack_schema
from arena_ls.results.records import Run
from arena_ls.settings.project import ProjectSettings

PROJECT = Path(__file__).resolve().parent.parent
DRAFT_2020 = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def generated_files():
    """Each file's text, by its path in the project."""
    schemas = {
        PACK_SCHEMA_FILE: generate_pack_schema(),
        "arena-toml.schema.json": DRAFT_2020 | ProjectSettings.model_json_schema(),
        "run.schema.json": DRAFT_2020 | Run.model_json_schema(mode="serialization"),
    }
    files = {f"schemas/{name}": json.dumps(s, indent=2) + "\n" for name, s in schemas.items()}
    return files


if __name__ == "__main__":
    for name, text in generated_files().items():
        (PROJECT / name).write_text(text, encoding="utf-8", newline="\n")
