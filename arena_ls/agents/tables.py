"""The settings files of agent CLIs: JSON with comments, TOML or YAML, by their suffix."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import tomli_w
import yaml

from arena_ls.text.decoding import decode

Table = dict[str, Any]

_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?(\w+)\s*=\s*[\"']?([^\s\"']*)", re.MULTILINE)


def read_table(path: Path) -> Table | None:
    """None if the file is absent, or holds no table."""
    try:
        text = decode(path.read_bytes(), "strict") if path.is_file() else ""
        if path.suffix == ".toml":
            table = tomllib.loads(text) if text else None
        elif path.suffix == ".yml":
            table = yaml.safe_load(text)
        elif path.name.endswith(".env"):
            table = dict(_ASSIGNMENT.findall(text)) if text else None
        else:
            table = json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return None
    return table if isinstance(table, dict) else None


def write_table(path: Path, table: Table) -> None:
    """JSON is YAML too."""
    text = tomli_w.dumps(table) if path.suffix == ".toml" else json.dumps(table, default=str)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def split(table: Table, patterns: Sequence[str]) -> tuple[Table, Table]:
    """The entries that dotted patterns such as `env.AWS_*` name, and the rest."""
    named: Table = {}
    rest: Table = {}
    for key, value in table.items():
        steps = [pattern.partition(".") for pattern in patterns]
        deeper = [tail for head, _, tail in steps if fnmatchcase(str(key), head)]
        if "" in deeper:
            named[key] = value
        elif deeper and isinstance(value, dict):
            for whole, part in zip((named, rest), split(value, deeper), strict=True):
                if part:
                    whole[key] = part
        else:
            rest[key] = value
    return named, rest


def merge(table: Table, changes: Table) -> Table:
    merged = dict(table)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(table.get(key), dict)
        merged[key] = merge(table[key], value) if both_tables else value
    return merged


def texts(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every piece of text, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from texts(child, (*keys, str(key)))
    elif isinstance(value, list):
        for child in value:
            yield from texts(child, keys)
    elif isinstance(value, str):
        yield keys, value
