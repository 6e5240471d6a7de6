"""Rewriting a command that was written for a shell."""

import json
import re
from typing import Any

from arena_ls.pack.dialects.commands import CommandError, command_words, split_command
from arena_ls.pack.findings import Edit, Fix
from arena_ls.pack.syntax.editing import adding, retyping
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.quoting import yaml_scalar

_INHERITED = ("cwd", "env", "envAllowList", "timeoutMs", "network", "critical")
# These change the shell's own state, so splitting them off would lose their effect.
_SHELL_STATE = ("cd", "export", "source", ".", "set", "unset", "pushd", "popd")


def splitting(command: Node, owner: Node) -> Fix | None:
    """The last command stays in the judge or step, so that it keeps its id, type and report."""
    commands = _chained(command.text)
    if not commands:
        return None
    settings = {key: owner.value[key] for key in _INHERITED if key in owner.value}
    if env := owner.get("env"):
        settings["env"] = {name: value.text for name, (_, value) in env.entries.items()}
    edits: list[Edit] = []
    first = split_command(commands[0])
    if first[0] == "cd" and len(first) == 2 and "cwd" not in settings:
        settings["cwd"], commands = first[1], commands[1:]
        edits += adding("", owner, {"cwd": _spelled_in(owner, first[1])}).edits
    if any(split_command(each)[0] in _SHELL_STATE for each in commands):
        return None
    *earlier, last = commands
    if earlier and owner.style != "flow" and owner.dash_column is None:
        return None
    label = owner.value.get("label")
    added = "".join(
        _item(
            {"label": f"{label} ({number})" if label else each, "command": each, **settings}, owner
        )
        for number, each in enumerate(earlier, start=1)
    )
    edits += [Edit(owner.start, owner.start, added), *retyping(command, last).edits]
    title = f"Split into {len(commands)}, one for each command" if earlier else "Use cwd"
    return Fix(title, tuple(edit for edit in edits if edit.text))


def moving_variables(command: Node, owner: Node) -> Fix | None:
    if "env" in owner.entries:
        return None
    try:
        # `env` is put first because the splitter rejects a leading assignment.
        _, *words = command_words(f"env {command.text}")
    except CommandError:
        return None
    variables = {}
    while words and re.match(r"[A-Za-z_]\w*=", words[0].value):
        name, _, value = words.pop(0).value.partition("=")
        variables[name] = value
    if not words or any("$" in value for value in variables.values()):
        return None
    rest = command.text[words[0].start - len("env ") :].strip()
    added = adding("", owner, {"env": json.dumps(variables, ensure_ascii=False)})
    return Fix("Move the variables to env", (*retyping(command, rest).edits, *added.edits))


def _chained(text: str) -> list[str] | None:
    """The commands of `a && b`. With any other operator, a split would change the meaning."""
    commands = []
    while True:
        try:
            command_words(text)
        except CommandError as error:
            if text[error.start : error.end] != "&&" or not _is_command(text[: error.start]):
                return None
            commands.append(text[: error.start].rstrip().removesuffix("\\").strip())
            text = text[error.end :].lstrip().removeprefix("\\\n")
        else:
            commands.append(text.strip())
            return commands if all(map(_is_command, commands)) else None


def _is_command(text: str) -> bool:
    try:
        return bool(command_words(text))
    except CommandError:
        return False


def _item(keys: dict[str, Any], before: Node) -> str:
    """A judge or a step, as text to put at the start of another."""
    if before.style == "flow":
        item = json.dumps(keys, ensure_ascii=False)
        if before.dash_column is None:
            return f"{item}, "
        return f"{item}\n{' ' * before.dash_column}- "
    lines = [f"{key}: {_spelled_in(before, value)}" for key, value in keys.items()]
    dash = " " * (before.dash_column or 0) + "-"
    return f"\n{' ' * before.column}".join(lines) + f"\n{dash.ljust(before.column)}"


def _spelled_in(parent: Node, value: Any) -> str:
    if isinstance(value, str) and parent.style != "flow":
        return yaml_scalar(value)
    return json.dumps(value, ensure_ascii=False)
