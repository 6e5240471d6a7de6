"""Writes the reference part of docs/judges.md from the judge models.

Run it after changing one: `python scripts/generate_judges_page.py`. A test fails until you do.
"""

import inspect
import json
from pathlib import Path

from arena_ls.pack.judges import JUDGE_TYPES, BaseJudge, RunningJudge
from arena_ls.pack.model import ChangePolicy

PAGE = Path(__file__).resolve().parent.parent / "docs" / "judges.md"
START = "<!-- From here on, scripts/generate_judges_page.py writes this page from the models. -->"
END = "<!-- The generated part ends here. -->"


def current_page():
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(START)
    return "\n\n".join([before + START, *reference(), END + rest.partition(END)[2]])


def reference():
    common, running = properties(BaseJudge), properties(RunningJudge)
    yield "## Keys of every judge"
    yield table(BaseJudge, without=())
    yield "## Keys of judges that run a command"
    yield table(RunningJudge, without=common)
    yield "## Types"
    yield ", ".join(f"[`{name}`](#{name})" for name in JUDGE_TYPES) + "."
    for name, model in JUDGE_TYPES.items():
        yield f"### {name}"
        yield inspect.getdoc(model)
        if model.needs_one_of:
            yield (
                "It needs at least one of " + ", ".join(f"`{k}`" for k in model.needs_one_of) + "."
            )
        yield table(
            model, without=[*(running if issubclass(model, RunningJudge) else common), "type"]
        )
    yield "## changePolicy"
    yield inspect.getdoc(ChangePolicy)
    yield table(ChangePolicy, without=())


def properties(model):
    return model.model_json_schema()["properties"]


def table(model, *, without):
    required = model.model_json_schema().get("required", [])
    rows = ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
    for key, schema in properties(model).items():
        if key not in without:
            default = "required" if key in required else default_of(schema)
            rows.append(f"| `{key}` | {value_of(schema)} | {default} | {schema['description']} |")
    return "\n".join(rows)


def default_of(schema):
    default = schema.get("default")
    if default in (None, "", [], {}) or "default" in schema["description"].lower():
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


def value_of(schema):
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    kind = schema.get("x-kind") or schema.get("type", "any value")
    if kind == "array":
        return f"list of {value_of(schema['items'])}s"
    if "minimum" in schema:
        return f"{kind} ≥ {schema['minimum']}"
    if "exclusiveMinimum" in schema:
        return f"{kind} > {schema['exclusiveMinimum']}"
    name = {"string": "text", "object": "map", "json-pointer": "JSON pointer"}.get(kind, kind)
    limit = f", up to {schema['maxLength']} characters" if "maxLength" in schema else ""
    return name.replace("-", " ") + limit


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8", newline="\n")
