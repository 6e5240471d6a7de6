"""Writes every generated file. Run it with `make generate`; a test fails while one is stale."""

from pathlib import Path

from scripts import schemas
from scripts.reference import (
    commands,
    diagnostics,
    extension,
    json_output,
    judges,
    pack_keys,
    server_commands,
    settings,
)

PROJECT = Path(__file__).resolve().parent.parent
PAGES = {
    "commands.md": commands,
    "packs/keys.md": pack_keys,
    "packs/judges.md": judges,
    "packs/diagnostics.md": diagnostics,
    "runs/arena-toml.md": settings,
    "runs/json.md": json_output,
    "editors/commands.md": server_commands,
    "editors/extension.md": extension,
}


def generated_files():
    """Each file's text, by its path in the project."""
    files = schemas.files()
    for name, module in PAGES.items():
        source = module.__name__.replace(".", "/")
        notice = f"<!-- Written by {source}.py. Run `make generate` to change it. -->"
        files[f"docs/reference/{name}"] = "\n\n".join([notice, *filter(None, module.page())]) + "\n"
    return files


if __name__ == "__main__":
    for name, text in generated_files().items():
        (PROJECT / name).write_text(text, encoding="utf-8", newline="\n")
