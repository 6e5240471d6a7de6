"""Markdown tables, and the table of a model's keys."""

import inspect
import json

_KINDS = {
    "string": "text",
    "object": "map",
    "json-pointer": "JSON pointer",
    "container-path": "path",
}


def table(head, rows):
    lines = [_row(head), "|---" * len(head) + "|", *map(_row, rows)]
    return "\n".join(lines)


def _row(cells):
    return "| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in cells) + " |"


def code(value):
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def properties(model):
    return model.model_json_schema()["properties"]


def described(model, *, without=()):
    """The paragraphs that document a model that users write."""
    yield inspect.getdoc(model)
    if keys := getattr(model, "needs_one_of", ()):
        yield f"It needs at least one of {', '.join(map(code, keys))}."
    yield key_table(model, without=without)


def key_table(model, *, without=()):
    schema = model.model_json_schema()
    rows = [
        (
            code(key),
            value_of(field),
            "required" if key in schema.get("required", []) else _default_of(field),
            field["description"],
        )
        for key, field in schema["properties"].items()
        if key not in without
    ]
    return table(["Key", "Value", "Default", "Meaning"], rows)


def _default_of(schema):
    default = schema.get("default")
    if default in (None, "", [], {}) or "default" in schema["description"].lower():
        return ""
    return code(default)


def value_of(schema):
    schema = schema.get("anyOf", [schema])[0]
    if "$ref" in schema or "oneOf" in schema:
        return "map"
    if "enum" in schema or "const" in schema:
        return ", ".join(map(code, schema.get("enum") or [schema["const"]]))
    kind = schema.get("x-kind") or schema.get("type", "any value")
    if kind == "array":
        return f"list of {value_of(schema['items'])}s"
    if "minimum" in schema:
        return f"{kind} ≥ {schema['minimum']}"
    if "exclusiveMinimum" in schema:
        return f"{kind} > {schema['exclusiveMinimum']}"
    limit = f", up to {schema['maxLength']} characters" if "maxLength" in schema else ""
    return _KINDS.get(kind, kind).replace("-", " ") + limit
