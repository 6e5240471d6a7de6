"""The catalogue is the whole protocol, and the extension's types keep up with it."""

import pkgutil
import runpy
from typing import get_type_hints

import pytest

from arena_ls.errors import ArenaError
from arena_ls.server.features import commands
from arena_ls.server.messages.catalogue import COMMANDS
from arena_ls.server.messages.options import parse_options
from arena_ls.server.server import Server
from tests.support.repositories import PROJECT


def test_the_registered_commands_are_the_catalogued_ones():
    server = Server()
    server.load_features()
    assert sorted(server.protocol.fm.commands) == sorted(COMMANDS)


def test_each_handler_takes_and_gives_its_catalogued_models():
    for name, handler in commands.HANDLERS.items():
        hints = get_type_hints(pkgutil.resolve_name(f"{commands.__name__}.{handler}"))
        command = COMMANDS[name]
        assert hints["arguments"] is command.arguments, name
        assert hints["return"] is (command.answer or type(None)), name


def test_the_schema_behind_the_extensions_types_is_current():
    script = runpy.run_path(str(PROJECT / "scripts/generate_protocol_schema.py"))
    is_current = script["SCHEMA_FILE"].read_text("utf-8") == script["protocol_schema"]()
    assert is_current, "Run `make generate`"


def test_options_may_be_null_unknown_or_an_empty_lua_table():
    options = parse_options({"restricted": None, "runEvents": True, "allow": {}, "later": 1})
    assert (options.restricted, options.run_events, options.allow) == (False, True, ())


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("allowEval", 1, "true or false"),
        ("allow", "make", "a list of program names"),
        ("sandbox", "on", "auto, require or off"),
    ],
)
def test_a_wrong_option_is_refused_by_its_name(key, value, expected):
    with pytest.raises(ArenaError, match=f"initializationOptions.{key} must be {expected}"):
        parse_options({key: value})
