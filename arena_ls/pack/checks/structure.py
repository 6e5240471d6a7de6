"""Checking a judge, or the rest of a pack, against the published schema."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jsonschema import Draft7Validator, ValidationError

from arena_ls.pack.checks import keys
from arena_ls.pack.checks.value_errors import explain, not_finite
from arena_ls.pack.findings import Finding, Span, Spanned
from arena_ls.pack.schema import Schema, judge_schemas, pack_schema, resolve
from arena_ls.pack.syntax.editing import head
from arena_ls.pack.syntax.nodes import Entry, Node

KeyPath = tuple[str | int, ...]


@dataclass(slots=True)
class Value:
    """A value that the schema knows."""

    path: KeyPath
    node: Node
    schema: Schema
    key: Node | None
    is_valid: bool = True

    @property
    def token(self) -> Spanned:
        """Where a message about the value belongs: on the value if it is short, else on its key."""
        node = self.node
        if node.kind == "scalar" and node.source:
            return head(node)
        return self.key or (head(node) if node.end > node.start else Span(node.start - 1, node.end))


@dataclass
class Structure:
    data: dict[str, Any] = field(default_factory=dict)
    """Ready for the models: without unknown keys, and with near misses read as what they meant."""
    values: dict[KeyPath, Value] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    misshapen: set[KeyPath] = field(default_factory=set)
    """Maps with an unknown key or a syntax error. No key is reported missing from these."""

    def valid(self, *path: str | int) -> Value | None:
        value = self.values.get(path)
        return value if value and value.is_valid else None

    def of_kind(self, kind: str) -> Iterator[Value]:
        """The valid texts in one dialect, such as `glob`."""
        return (v for v in self.values.values() if v.is_valid and v.schema.get("x-kind") == kind)


def check_structure(
    node: Node, judge_type: str | None = None, *, is_cut_short: bool = False
) -> Structure:
    """Checks a map against a judge type's branch of the schema, or else against its top level."""
    structure = Structure(misshapen={()} if is_cut_short else set())
    schema = judge_schemas()[judge_type] if judge_type else pack_schema()
    structure.data = _read(structure, Value((), node, schema, None))
    absent: dict[KeyPath, ValidationError] = {}
    for error in _validator(judge_type).iter_errors(structure.data):
        path = tuple(error.absolute_path)
        value = structure.values[path]
        if value.node.broken or not value.is_valid:
            continue
        if error.validator in ("required", "anyOf"):
            absent.setdefault(path, error)
        else:
            value.is_valid = False
            # An empty map beside an unknown key: that key has lost its indentation.
            is_emptied = value.node.value is None and value.schema.get("type") == "object"
            if not (is_emptied and path[:-1] in structure.misshapen):
                structure.findings.append(explain(error, value.path, value.node, value.token))
    for path, error in absent.items():
        if path not in structure.misshapen and structure.values[path].is_valid:
            structure.findings.append(_missing(structure.values[path], error))
    return structure


@cache
def _validator(judge_type: str | None) -> Draft7Validator:
    return Draft7Validator(judge_schemas()[judge_type] if judge_type else pack_schema())


def _missing(value: Value, error: ValidationError) -> Finding:
    schema, present = value.schema, error.instance
    assert isinstance(present, dict)
    if names := [name for name in schema.get("required", ()) if name not in present]:
        return keys.missing_keys(value.node, value.token, names, schema)
    options = ", ".join(f"`{option['required'][0]}`" for option in schema["anyOf"])
    return keys.MISSING_KEY.at(value.token, f"This needs at least one of {options}.")


def _read(structure: Structure, value: Value) -> Any:
    """The node's data as the schema should see it. Each value on the way is noted."""
    structure.values[value.path] = value
    node, schema = value.node, value.schema
    if node.broken:
        value.is_valid = False
        return None
    if node.kind == "map" and "properties" in schema:
        return _read_keys(structure, value)
    if node.kind == "map" and isinstance(each := schema.get("additionalProperties"), dict):
        return {
            name: _read(structure, Value((*value.path, name), child, each, key))
            for name, (key, child) in node.entries.items()
        }
    if node.kind == "list" and "items" in schema:
        each = resolve(schema["items"])
        return [
            _read(structure, Value((*value.path, index), item, each, None))
            for index, item in enumerate(node.items)
        ]
    if node.kind == "scalar" and node.value is not None and schema.get("x-as-typed"):
        return node.text
    for scalar in node.scalars():
        if isinstance(scalar.value, float) and not math.isfinite(scalar.value):
            value.is_valid = False
            structure.findings.append(not_finite(scalar))
    if schema.get("type") == "integer" and isinstance(node.value, float):
        return int(node.value) if node.value.is_integer() else node.value
    return node.value


def _read_keys(structure: Structure, parent: Value) -> dict[str, Any]:
    schema, entries = parent.schema, parent.node.entries
    known: dict[str, Entry] = {}
    for name, entry in entries.items():
        if name in schema["properties"]:
            known[name] = entry
        elif name.startswith("x-") or (name == "$schema" and schema is pack_schema()):
            continue
        elif meant := keys.meant_key(name, schema, entries):
            structure.findings.append(keys.near_miss(entry.key, meant, entries))
            known.setdefault(meant, entry)
        else:
            structure.findings.append(keys.unknown_key(entry.key, schema))
            if structure.findings[-1].severity == "error":
                structure.misshapen.add(parent.path)
    return {
        name: _read(
            structure, Value((*parent.path, name), node, resolve(schema["properties"][name]), key)
        )
        for name, (key, node) in known.items()
    }
