"""The page of the extension's commands and settings, from its package.json."""

import json
from pathlib import Path

from scripts.reference.tables import code, table

MANIFEST = Path(__file__).resolve().parents[2] / "vscode-client" / "package.json"
INTRODUCTION = """\
# Extension commands and settings

[VS Code](vscode.md) explains how the extension behaves. Use a command's id to bind a key to it."""
SCOPES = """\
A workspace cannot change a setting whose scope is `machine`, even if you trust it. In a remote
window, put those in the remote settings."""


def page():
    contributes = json.loads(MANIFEST.read_text("utf-8"))["contributes"]
    hidden = {e["command"] for e in contributes["menus"]["commandPalette"] if e["when"] == "false"}
    yield INTRODUCTION
    yield "## Commands"
    yield table(
        ["Arena:", "Id", "In the Command Palette"],
        [
            (each["title"], code(each["command"]), "no" if each["command"] in hidden else "yes")
            for each in contributes["commands"]
        ],
    )
    yield "## Settings"
    yield SCOPES
    yield table(
        ["Setting", "Default", "Scope", "Meaning"],
        [
            (code(name), code(json.dumps(each["default"])), each["scope"], _meaning(each))
            for name, each in contributes["configuration"]["properties"].items()
        ],
    )


def _meaning(setting):
    text = setting.get("markdownDescription") or setting["description"]
    if "enumDescriptions" in setting:
        choices = zip(setting["enum"], setting["enumDescriptions"], strict=True)
        return " ".join([text, *(f"{code(choice)}: {meaning}" for choice, meaning in choices)])
    return f"{text} One of {', '.join(map(code, setting['enum']))}." if "enum" in setting else text
