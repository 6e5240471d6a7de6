"""Where test runners and linters take their configuration from."""

import configparser
import io
import json
import tomllib
from collections.abc import Collection, Sequence
from copy import deepcopy
from fnmatch import fnmatchcase
from typing import Any

import tomli_w

from arena_ls.ecosystems.node.scripts import MANIFEST
from arena_ls.ecosystems.testing.catalog import all_tools, runners
from arena_ls.text.decoding import decode

Section = tuple[str, ...]


_ALWAYS = [*(runner.settings for runner in runners()), *(tools.settings for tools in all_tools())]
_BY_PROGRAM = {
    name: each for tools in all_tools() for name, each in tools.settings_by_program.items()
}


class RunnerConfig:
    def __init__(self, programs: Collection[str], package_scripts: Collection[str]) -> None:
        tools = [*_ALWAYS, *(_BY_PROGRAM[name] for name in programs if name in _BY_PROGRAM)]
        self._patterns = [pattern for tool in tools for pattern in tool.files.split()]
        self._path_parts = [part for tool in tools for part in tool.path_parts.split()]
        self._sections: dict[str, list[Section]] = {}
        for tool in tools:
            for manifest, names in tool.sections.items():
                sections = (tuple(name.split(".")) for name in names.split())
                self._sections.setdefault(manifest, []).extend(sections)
        self._sections[MANIFEST] += [("scripts", name) for name in package_scripts]

    def is_config(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return any(fnmatchcase(name, pattern) for pattern in self._patterns) or any(
            part in f"/{path}" for part in self._path_parts
        )

    def sections(self, path: str) -> list[Section]:
        """The parts of a shared manifest that configure a runner."""
        return self._sections.get(path.rpartition("/")[2], [])


def possible_sections(path: str, *versions: bytes) -> list[Section]:
    """Those that configure a runner under some pack or other."""
    tables = (_get(_parse(path, content), ("scripts",)) for content in versions)
    scripts = {name for table in tables if isinstance(table, dict) for name in table}
    return list(dict.fromkeys(RunnerConfig(_BY_PROGRAM, sorted(scripts)).sections(path)))


def changed_sections(
    path: str, sections: Sequence[Section], before: bytes, after: bytes
) -> list[Section]:
    old, new = _parse(path, before), _parse(path, after)
    if new is None:
        # A manifest that the agent broke is its own failure, and is judged as it is.
        return []
    return [section for section in sections if _get(old, section) != _get(new, section)]


def with_sections_restored(
    path: str, sections: Sequence[Section], before: bytes, after: bytes
) -> bytes:
    """The agent's manifest with these sections as they were."""
    old, new = _parse(path, before) or {}, deepcopy(_parse(path, after)) or {}
    for section in sections:
        _set(new, section, _get(old, section))
    if new == old:
        return before
    if path.endswith(".toml"):
        return tomli_w.dumps(new).encode()
    if path.endswith(".json"):
        return (json.dumps(new, indent=2) + "\n").encode()
    parser, text = _ini_parser(), io.StringIO()
    parser.read_dict(new)
    parser.write(text)
    return text.getvalue().encode()


def _parse(path: str, content: bytes) -> dict[str, Any] | None:
    try:
        text = decode(content)
        if path.endswith(".toml"):
            return tomllib.loads(text)
        if path.endswith(".json"):
            document = json.loads(text or "{}")
            return document if isinstance(document, dict) else None
        parser = _ini_parser()
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser.sections()}
    except (ValueError, RecursionError, configparser.Error):
        return None


def _ini_parser() -> configparser.ConfigParser:
    # Lenient, so that a file that only a runner's own parser accepts cannot slip through.
    return configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)


def _get(document: Any, section: Section) -> Any:
    """Of an array of tables, such as Cargo's `[[bin]]`, the values by each table's name."""
    if not section:
        return document
    if isinstance(document, list):
        values = {str(_get(each, ("name",))): _get(each, section) for each in document}
        return {name: value for name, value in values.items() if value is not None} or None
    return _get(document.get(section[0]), section[1:]) if isinstance(document, dict) else None


def _set(document: dict[str, Any], section: Section, value: Any) -> None:
    key, inner = section[0], section[1:]
    if inner and isinstance(document.get(key), list):
        for table in (each for each in document[key] if isinstance(each, dict)):
            _set(table, inner, (value or {}).get(str(table.get("name"))))
        return
    if inner:
        if not isinstance(document.get(key), dict):
            document[key] = {}
        _set(document[key], inner, value)
        value = document[key] or None
    if value is None:
        document.pop(key, None)
    else:
        document[key] = value
