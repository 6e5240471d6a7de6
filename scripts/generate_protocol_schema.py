"""Writes the server's messages as one JSON Schema, from which the extension's types are made.

Run `make generate` after changing a message or a record. A test fails until you do.
"""

import json
from pathlib import Path

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from arena_ls.server.messages.catalogue import COMMANDS, NOTIFICATIONS
from arena_ls.server.messages.failures import FailureData
from arena_ls.server.messages.options import ClientOptions

SCHEMA_FILE = Path(__file__).resolve().parent.parent / "vscode-client/protocol.schema.json"
SENT_WITHOUT_NULLS = ("TraceEvent", "FailureData")


class WireSchema(GenerateJsonSchema):
    def field_is_required(self, field, total):
        """The server sends a key even where it has its default."""
        return self.mode == "serialization" or super().field_is_required(field, total)

    def field_title_should_be_set(self, schema):
        """Each title would become a named type."""
        return False

    def default_schema(self, schema):
        """Types have no defaults."""
        return self.generate_inner(schema["schema"])

    def handle_ref_overrides(self, json_schema):
        """A description beside a reference would become a second copy of the type."""
        return {"$ref": json_schema["$ref"]} if "$ref" in json_schema else json_schema


def protocol_schema():
    received = [ClientOptions, *(command.arguments for command in COMMANDS.values())]
    sent = [FailureData, *(command.answer for command in COMMANDS.values())]
    sent += [notification.params for notification in NOTIFICATIONS.values()]
    inputs = [(model, "validation", TypeAdapter(model)) for model in received]
    inputs += [(model, "serialization", TypeAdapter(model)) for model in sent]
    found, definitions = TypeAdapter.json_schemas(inputs, schema_generator=WireSchema)
    schemas = {model: schema for (model, _), schema in found.items()}
    for name in SENT_WITHOUT_NULLS:
        model = definitions["$defs"][name]
        keys = model["properties"].items()
        model["required"] = [k for k, each in keys if {"type": "null"} not in each.get("anyOf", [])]

    commands = {
        name: object_of(
            {"arguments": schemas[command.arguments], "answer": schemas[command.answer]},
            description=command.description,
        )
        for name, command in COMMANDS.items()
    }
    notifications = {name: schemas[each.params] for name, each in NOTIFICATIONS.items()}
    parts = {
        "commands": object_of(commands, title="Commands"),
        "notifications": object_of(notifications, title="Notifications"),
        "initializationOptions": schemas[ClientOptions],
        "failureData": schemas[FailureData],
    }
    return json.dumps(object_of(parts, title="Protocol") | definitions, indent=1) + "\n"


def object_of(properties, **about):
    return {**about, "type": "object", "properties": properties, "required": list(properties)}


if __name__ == "__main__":
    SCHEMA_FILE.write_text(protocol_schema(), encoding="utf-8", newline="\n")
