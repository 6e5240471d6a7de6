"""The page of the server's commands and notifications, from their catalogue."""

import typing

from arena_ls.server.messages.catalogue import COMMANDS, NOTIFICATIONS
from arena_ls.server.messages.failures import FailureData
from arena_ls.server.messages.options import ClientOptions
from scripts.reference.json_output import RECORDS
from scripts.reference.records import reachable, record_sections, record_table

INTRODUCTION = """\
# Server commands

Each command is a `workspace/executeCommand` that takes one object, and refuses a key that it does
not know. An open pack or `arena.toml` counts as it is shown, saved or not. A restricted server
refuses whatever would run something or apply a patch. [The protocol](protocol.md) describes jobs,
errors and lenses."""


def page():
    # The records that `--json` prints too are described on its page.
    for part in _parts():
        for record in RECORDS:
            anchor = f"#{record.__name__.lower()})"
            part = part.replace(f"({anchor}", f"(../runs/json.md{anchor}")
        yield part


def _parts():
    held = [FailureData]
    yield INTRODUCTION
    yield "## Initialization options"
    yield record_table(ClientOptions, "validation")
    yield "## Commands"
    for name, command in COMMANDS.items():
        answer = _link(command.answer) if command.answer else "`null`"
        yield f"### `{name}`"
        yield f"{command.description} Answer: {answer}."
        yield record_table(command.arguments, "validation")
        held += [command.answer, *reachable(command.arguments)[1:]]
    yield "## Notifications"
    for name, notification in NOTIFICATIONS.items():
        kinds = typing.get_args(notification.params) or [notification.params]
        yield f"### `{name}`"
        yield f"{notification.description} Parameters: {' or '.join(map(_link, kinds))}."
        held += kinds
    yield "## Types"
    yield from record_sections((m for m in reachable(*held) if m not in RECORDS), level=3)


def _link(model):
    return f"[{model.__name__}](#{model.__name__.lower()})"
