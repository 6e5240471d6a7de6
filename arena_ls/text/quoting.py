"""Writes text as a YAML scalar that YAML 1.1 and 1.2 both read back unchanged."""

import json
import re

# No comma, bracket or `#`, so that it is also safe inside `[...]` and `{...}`.
_PLAIN = re.compile(r"(?:[^\W\d]|\.+[/a-zA-Z]|/)(?:[\w./@=+*()~'-]|:(?=[\w/])| +(?=\S))*")
_NOT_TEXT = {"true", "false", "yes", "no", "on", "off", "y", "n", "null", ".inf", ".nan"}


def yaml_scalar(text: str, quote: str = "") -> str:
    """In the given quotes where they can hold the text; otherwise with the fewest escapes."""
    if quote == '"' or not text.isprintable():
        return double_quoted(text)
    if quote != "'" and _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT:
        return text
    if quote == "'" or re.search(r'["\\]', text):
        return "'" + text.replace("'", "''") + "'"
    return double_quoted(text)


def double_quoted(text: str) -> str:
    """Also valid as JSON and as TOML."""
    return "".join(map(_visible, json.dumps(text, ensure_ascii=False)))


def _visible(character: str) -> str:
    # YAML and JSON have no common escape above U+FFFF, and both accept those characters raw.
    if character.isprintable() or character > "\uffff":
        return character
    return f"\\u{ord(character):04x}"
