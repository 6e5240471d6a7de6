"""Writes schemas/ from the models, and docs/diagnostics.md from the rules.

Run it after changing either: `python scripts/generate.py`. A test fails until you do.
"""

import json
from pathlib import Path

from arena_ls.authoring.rules.catalogue import rules_by_topic
from arena_ls.pack.schema import PACK_SCHEMA_FILE
from arena_ls.pack.schema_generation import generate_pack_schema
from arena_ls.results.records.run import Run
from arena_ls.settings.project import ProjectSettings

PROJECT = Path(__file__).resolve().parent.parent
DRAFT_2020 = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
DIAGNOSTICS_INTRODUCTION = """\
<!-- Generated from the rules by scripts/generate.py. -->
# Diagnostics

The editor and [`arena validate`](pack-format.md#checking-packs) give the same findings, and each
code below is stable. An **error** stops a run. A **warning** is a pack that runs, but may not
measure what you think. An **info** is worth a look. To check a pack, nothing from it or from its
repository is run.

The checks against the repository read it at the pack's `baseCommit`, or as the working tree is
now. The editor makes them in the background, and again when a file changes."""


def generated_files():
    """Each file's text, by its path in the project."""
    schemas = {
        PACK_SCHEMA_FILE: generate_pack_schema(),
        "arena-toml.schema.json": DRAFT_2020 | ProjectSettings.model_json_schema(),
        "run.schema.json": DRAFT_2020 | Run.model_json_schema(mode="serialization"),
    }
    files = {f"schemas/{name}": json.dumps(s, indent=2) + "\n" for name, s in schemas.items()}
    return files | {"docs/diagnostics.md": diagnostics_page()}


def diagnostics_page():
    sections = [DIAGNOSTICS_INTRODUCTION]
    for topic, rules in rules_by_topic().items():
        rows = [
            f'| <a id="{rule.code}"></a>`{rule.code}` | {rule.severity} | '
            + " | ".join(text.replace("|", "\\|") for text in (rule.reason, rule.fix))
            + " |"
            for rule in rules
        ]
        head = ["| Code | Severity | Reason | Quick fix |", "|---|---|---|---|"]
        sections += [f"## {topic}", "\n".join(head + rows)]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    for name, text in generated_files().items():
        (PROJECT / name).write_text(text, encoding="utf-8", newline="\n")
