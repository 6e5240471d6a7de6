"""Keeps a CI runner from taking what an agent, a judge or a pack wrote for a command.

GitHub obeys `::name::` at the start of a line, after any white space, and `##[name]` anywhere.
Azure Pipelines obeys `##vso[name]`.
"""

import re

_COMMAND = re.compile(r"(?:^|(?<=[\r\n]))[^\S\r\n]*:(?=:[^\r\n]*::)|##(?:vso)?(?=\[)")


def command_breaks(text: str) -> list[int]:
    """The offsets at which one more character makes a command plain text."""
    return [found.end() for found in _COMMAND.finditer(text)]


def inert_text(text: str) -> str:
    return _COMMAND.sub(lambda found: f"{found[0]}\\", text)


def inert_json(document: str) -> str:
    """The same value. A line of JSON never starts inside a string, so only `##` matters."""
    return re.sub(r"#(?=#(?:vso)?\[)", r"\\u0023", document)


def inert_markup(document: str) -> str:
    """The same HTML or XML, with a character of each command as a reference."""
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", document)
