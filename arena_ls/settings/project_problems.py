"""The problems that an arena.toml can have, each with how to fix it."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from arena_ls.pack.findings import Finding
from arena_ls.settings.adapters import ADAPTERS, EQUIPMENT_KEYS, SCRIPTED, added_adapters
from arena_ls.settings.project_model import VARIABLE, Price, ProjectSettings, Provider, Variant
from arena_ls.settings.toml_errors import explain


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    path: tuple[str | int, ...] = ()
    """The keys that lead to it. For a missing key, those of the table that lacks it."""
    on_key: bool = False
    """Whether the last key is at fault, rather than its value."""
    suggestion: str | None = None
    """What to write instead of that key or value."""
    line: int | None = None
    column: int | None = None
    """Counted from 1, and known for a syntax error alone."""
    finding: Finding | None = None
    """A syntax error's range and fixes."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that was probably meant."""
    by_spelling = {choice.lower(): choice for choice in choices}
    begun = [spelling for spelling in by_spelling if spelling.startswith(f"{word.lower()}-")]
    close = begun or difflib.get_close_matches(word.lower(), by_spelling, 1, 0.65)
    return by_spelling[close[0]] if close else None


def meaning_problems(document: dict[str, Any]) -> list[Problem]:
    """The checks that pydantic cannot make: names, references and addresses."""
    return [*_split_names(document), *_variant_problems(document), *_provider_problems(document)]


def syntax_problem(error: Exception, text: str) -> Problem:
    if isinstance(error, RecursionError):
        return Problem("toml-syntax", "Not valid TOML: it nests too deeply.", line=1, column=1)
    cause, _, where = str(error).partition(" (at ")
    lines = text.split("\n")
    line, column = map(int, re.findall(r"\d+", where) or (len(lines), len(lines[-1]) + 1))
    offset = sum(len(above) + 1 for above in lines[: line - 1]) + column - 1
    if line == 1 and text.startswith("\ufeff"):
        offset += 1  # The parser was given the text without its byte order mark.
    finding = explain(text, min(offset, len(text)), cause)
    return Problem(finding.code, finding.message, line=line, column=column, finding=finding)


def _unknown(
    what: str, word: str, choices: Iterable[str], path: tuple[str | int, ...], way_out: str = ""
) -> Problem:
    choices = list(choices)
    meant = nearest(word, choices)
    hint = f"Did you mean `{meant}`?" if meant else way_out or f"Use {', '.join(choices)}."
    return Problem(
        f"unknown-{what}", f"Unknown {what} `{word}`. {hint}", path, what == "key", meant
    )


_TABLES: dict[str | int, type[BaseModel]] = {
    "agents": Variant,
    "providers": Provider,
    "prices": Price,
}
_KEY_ADVICE = "Put the key in a host variable, and name that variable in"
# A valid name, but as no person would write one: a long run of digits and mixed letters.
_KEY_AS_NAME = re.compile(r"(?=[^_]*\d)(?=[^_]*[a-z])[^\W_]{24,}", re.ASCII)
_KEY_IN_QUERY = re.compile(r"(key|token|secret|password)=", re.IGNORECASE)
_EXPECTED = {
    "string_type": "Expected text in quotes.",
    "bool_type": "Expected true or false.",
    "int_type": "Expected a whole number.",
    "float_type": "Expected a number.",
    "list_type": 'Expected a list, such as ["one", "two"].',
    "dict_type": "Expected a table, such as [agents.NAME] or { NAME = ... }.",
    "model_type": "Expected a table with a name of its own, such as [agents.NAME].",
    "too_short": "Expected at least the program's name.",
}


def shape_problems(error: ValidationError) -> Iterator[Problem]:
    """Never quotes a value, which may be a key pasted in the wrong place."""
    details = error.errors()
    unknown = [_unknown_key(each["loc"]) for each in details if each["type"] == "extra_forbidden"]
    yield from unknown
    misspelt = {(*problem.path[:-1], problem.suggestion) for problem in unknown}
    for detail in details:
        kind, path = detail["type"], detail["loc"]
        if kind == "extra_forbidden" or (kind == "missing" and path in misspelt):
            continue
        if kind == "missing":
            yield Problem("missing-key", f"Add the required key `{path[-1]}`.", path[:-1], True)
            continue
        message = _EXPECTED.get(kind, f"{detail['msg'].replace('Input should', 'It must')}.")
        if kind == "string_pattern_mismatch":
            is_variable = detail["ctx"]["pattern"] == VARIABLE
            message = "Expected a variable's name." if is_variable else "Expected some text."
        on_key = path[-1] == "[key]"
        yield Problem("invalid-value", message, path[:-1] if on_key else path, on_key)


def _unknown_key(path: tuple[str | int, ...]) -> Problem:
    table, key = _TABLES[path[0]] if len(path) > 1 else ProjectSettings, str(path[-1])
    if re.sub(r"[-_]", "", key.lower()) in ("apikey", "key", "token"):
        holder = "api_key_env" if table is Provider else "pass_env"
        message = f"A secret does not belong in this file. {_KEY_ADVICE} `{holder}`."
        return Problem("unknown-key", message, path, True)
    return _unknown("key", key, table.model_fields, path)


def _tables(document: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
    section = document.get(key)
    items = section.items() if isinstance(section, dict) else ()
    return {name: table for name, table in items if isinstance(table, dict)}


def _split_names(document: dict[str, Any]) -> Iterator[Problem]:
    """TOML reads [prices.gpt-5.5] as a table `5` inside `gpt-5`. Such a table is taken out."""
    for section, model in _TABLES.items():
        for name, table in _tables(document, str(section)).items():
            nested = [key for key, value in table.items() if isinstance(value, dict)]
            if nested and nested == list(table) and not nearest(nested[0], model.model_fields):
                del document[str(section)][name]
                message = f'A name with a dot needs quotes: [{section}."{name}.{nested[0]}"].'
                yield Problem("invalid-name", message, (section, name), True)


def _variant_problems(document: dict[str, Any]) -> Iterator[Problem]:
    providers = _tables(document, "providers")
    seen: dict[str, str] = {}
    for name, variant in _tables(document, "agents").items():
        path = ("agents", name)
        twin = seen.setdefault(name.lower(), name)
        if name.lower() in SCRIPTED or name.lower() in ADAPTERS or name in added_adapters():
            message = f"`{name}` is built in and cannot be redefined. Try `my-{name}`."
            yield Problem("reserved-name", message, path, True, f"my-{name}")
        elif not name.isprintable() or re.search(r"[,:/\\]|^\s|\s$|^\.*$", name):
            message = "A name needs a letter, and cannot hold `,`, `:`, a slash or outer spaces."
            yield Problem("invalid-name", message, path, True)
        elif twin != name:
            message = f"`{name}` differs from `{twin}` only in letter case. Rename one of them."
            yield Problem("invalid-name", message, path, True)
        provider = variant.get("provider")
        if isinstance(provider, str) and provider.strip() and provider not in providers:
            way_out = f"Add [providers.{provider}] with its `base_url`."
            yield _unknown("provider", provider, providers, (*path, "provider"), way_out)
        yield from _adapter_problems(variant, path)


def _adapter_problems(variant: dict[str, Any], path: tuple[str, ...]) -> Iterator[Problem]:
    adapter = variant.get("adapter")
    if not isinstance(adapter, str) or not adapter.strip() or adapter in added_adapters():
        return
    if adapter in SCRIPTED:
        message = f"`{adapter}` is a scripted agent, not an adapter. It needs no variant."
        yield Problem("unknown-adapter", message, (*path, "adapter"))
        return
    if adapter not in ADAPTERS:
        yield _unknown("adapter", adapter, [*ADAPTERS, *added_adapters()], (*path, "adapter"))
        return
    for key in variant:
        # A setting that is silently ignored would put a false label on the result.
        if key in Variant.model_fields and key not in (*ADAPTERS[adapter].keys, *EQUIPMENT_KEYS):
            message = f"The `{adapter}` adapter cannot apply `{key}`. Remove it."
            yield Problem("unsupported-key", message, (*path, key), True)
    command = variant.get("command")
    if adapter == "command" and not any(nearest(key, ["command"]) for key in variant):
        message = 'Add the program to run, such as `command = ["python", "agent.py"]`.'
        yield Problem("missing-key", message, path, True)
    elif isinstance(command, list) and command and not str(command[0]).strip():
        yield Problem("invalid-value", "Expected the program's name.", (*path, "command", 0))


def _provider_problems(document: dict[str, Any]) -> Iterator[Problem]:
    for name, provider in _tables(document, "providers").items():
        url = provider.get("base_url")
        if isinstance(url, str) and url.strip() and (message := _address_problem(url)):
            yield Problem("invalid-value", message, ("providers", name, "base_url"))
        holder = provider.get("api_key_env")
        is_name = isinstance(holder, str) and re.fullmatch(VARIABLE, holder)
        if is_name and any(map(_KEY_AS_NAME.fullmatch, str(holder).split("_"))):
            message = f"This looks like the key itself. {_KEY_ADVICE} `api_key_env`."
            yield Problem("invalid-value", message, ("providers", name, "api_key_env"))


def _address_problem(url: str) -> str | None:
    try:
        address = urlsplit(url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", url):
        return "Expected an address that starts with http:// or https://."
    if address.username or address.password or _KEY_IN_QUERY.search(address.query):
        return f"The address is stored with every run. {_KEY_ADVICE} `api_key_env`."
    return None
