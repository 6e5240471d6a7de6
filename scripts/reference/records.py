"""Tables for the models that arena-ls writes as JSON."""

import ast
import inspect
import itertools
import typing

from pydantic import BaseModel

from scripts.reference.tables import code, table


def reachable(*roots):
    """The models, and every model that their fields hold, each once."""
    found = []

    def visit(annotation):
        annotation = getattr(annotation, "__value__", annotation)
        if typing.get_origin(annotation):
            for argument in typing.get_args(annotation):
                visit(argument)
        elif _is_model(annotation) and annotation not in found:
            found.append(annotation)
            annotation.model_rebuild()
            for field in annotation.model_fields.values():
                visit(field.annotation)

    for root in roots:
        visit(root)
    return found


def _is_model(value):
    return inspect.isclass(value) and issubclass(value, BaseModel)


def record_table(model, mode="serialization"):
    schema = model.model_json_schema(mode=mode)
    notes = _field_docstrings(model)
    names = {field.alias or name: name for name, field in model.model_fields.items()}
    rows = [
        (
            code(key) + (" (required)" if _is_required(key, schema, mode) else ""),
            _type_of(field, schema.get("$defs", {})),
            (field.get("description") or notes.get(names.get(key), "")) + _default(field, mode),
        )
        for key, field in schema.get("properties", {}).items()
    ]
    if not any(note for _, _, note in rows):
        return table(["Key", "Value"], [row[:2] for row in rows]) if rows else ""
    return table(["Key", "Value", "Notes"], rows)


def _is_required(key, schema, mode):
    return mode == "validation" and key in schema.get("required", [])


def _default(field, mode):
    return (
        f" Default: {code(field['default'])}."
        if mode == "validation" and field.get("default")
        else ""
    )


def _type_of(schema, definitions):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if "properties" not in definitions[name]:
            return _type_of(definitions[name], definitions)
        return f"[{name}](#{name.lower()})"
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(_type_of(choice, definitions) for choice in choices)
    if "enum" in schema or "const" in schema:
        return ", ".join(map(code, schema.get("enum") or [schema["const"]]))
    if "items" in schema:
        return f"list of {_type_of(schema['items'], definitions)}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"map of {_type_of(values, definitions)}"
    return schema.get("type", "any")


def _field_docstrings(model):
    """Python drops the string below a field, so it is read from the source."""
    notes = {}
    for owner in reversed(model.__mro__):
        if owner.__module__.startswith("arena_ls."):
            body = ast.parse(inspect.getsource(owner)).body[0].body
            for field, below in itertools.pairwise(body):
                match field, below:
                    case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        notes[name] = text
    return notes


def record_sections(models, level):
    for model in models:
        yield f"{'#' * level} {model.__name__}"
        yield inspect.cleandoc(model.__doc__ or "")
        yield record_table(model)
