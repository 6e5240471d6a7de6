"""Reads arena.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from arena_ls.errors import ArenaError
from arena_ls.settings.project_model import Price, ProjectSettings, Provider, Variant
from arena_ls.settings.project_problems import (
    Problem,
    meaning_problems,
    nearest,
    shape_problems,
    syntax_problem,
)
from arena_ls.text.decoding import decode, encode_like

__all__ = [
    "FILE_NAME",
    "ParsedSettings",
    "Price",
    "Problem",
    "ProjectSettings",
    "Provider",
    "Variant",
    "describe",
    "load_settings",
    "nearest",
    "parse_settings",
    "read_settings_text",
    "write_settings_text",
]

FILE_NAME = "arena.toml"


@dataclass(frozen=True)
class ParsedSettings:
    settings: ProjectSettings | None
    """None if there is any problem."""
    problems: list[Problem]


def load_settings(
    home: Path, config: Path | None = None, *, shown: Mapping[Path, str] | None = None
) -> ProjectSettings:
    """Reads `config`, or else the arena.toml in `home`, which need not exist.

    `shown` has the text of files that are open in an editor, by resolved path.
    """
    path = config or home / FILE_NAME
    text = shown.get(path.resolve()) if shown else None
    if text is None:
        text = read_settings_text(path) if config or path.exists() else ""
    parsed = parse_settings(text)
    if parsed.settings is None:
        raise ArenaError("\n".join(describe(problem, path) for problem in parsed.problems))
    parsed.settings._folder = path.absolute().parent
    return parsed.settings


def read_settings_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), "strict")
    except OSError as error:
        raise ArenaError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def write_settings_text(path: Path, text: str) -> None:
    """In the encoding that the file has now, with its byte order mark if it has one."""
    try:
        path.write_bytes(encode_like(path.read_bytes() if path.exists() else b"", text))
    except OSError as error:
        raise ArenaError(f"Cannot write the settings in {path}: {error.strerror}.") from None


def parse_settings(text: str) -> ParsedSettings:
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        return ParsedSettings(None, [syntax_problem(error, text)])
    problems = meaning_problems(document)
    try:
        settings = ProjectSettings.model_validate(document)
    except ValidationError as error:
        return ParsedSettings(None, [*shape_problems(error), *problems])
    return ParsedSettings(None if problems else settings, problems)


def describe(problem: Problem, file: Path | str = FILE_NAME) -> str:
    position = f":{problem.line}:{problem.column}" if problem.line else ""
    keys = ".".join(map(str, problem.path))
    return f"{file}{position}: {keys + ': ' if keys else ''}{problem.message}"
