"""Draft-07 validation with JavaScript patterns and no fetching. It runs in a child process."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from jsonschema import Draft7Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from arena_ls.pack.dialects.regexes import JavaScriptRegex, regex_problem

Violation = tuple[list[str | int], str]


class _BadPatternError(Exception):
    pass


def validate(schema: Any, document: Any, shown: int) -> tuple[str | None, int, list[Violation]]:
    """What is wrong with the schema; or else how many violations there are, and the first few."""
    keywords = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
    }
    validator = validators.extend(Draft7Validator, keywords)  # type: ignore[no-untyped-call]
    try:
        Draft7Validator.check_schema(schema, format_checker=FormatChecker(formats=()))
        # Left in, `$schema` would make a `$ref` to the root switch back to Python's patterns.
        draft = schema.pop("$schema", None)
        if draft and not re.fullmatch(r"https?://json-schema\.org/(draft-07/)?schema#?", draft):
            return f"`$schema` names {draft}; only draft-07 is read.", 0, []
        errors = validator(schema, registry=Registry()).iter_errors(document)
        first = [(list(error.absolute_path), _brief(error)) for error in islice(errors, shown)]
        return None, len(first) + sum(1 for _ in errors), first
    except SchemaError as error:
        return f"at {error.json_path}, {_brief(error)}.", 0, []
    except Unresolvable as error:
        return f"the `$ref` {error.ref} is not in the schema, and nothing is fetched.", 0, []
    except _BadPatternError as error:
        return str(error), 0, []


def _brief(error: Any) -> str:
    """Messages start with the whole value, which would crowd out what is wrong with it."""
    value = repr(error.instance)
    return str(error.message.replace(value, value[:80] + "…") if len(value) > 80 else error.message)


@cache
def _regex(pattern: str) -> JavaScriptRegex:
    # Validators read patterns as Unicode, where an escape such as `\_` is no longer allowed.
    for flags in ("u", ""):
        if not (problem := regex_problem(pattern, flags)):
            return JavaScriptRegex(pattern, flags)
    raise _BadPatternError(f"the pattern `{pattern}` is wrong. {problem}")


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[Exception]:
    if isinstance(value, str) and not _regex(pattern).test(value):
        yield ValidationError(f"{value!r} does not match /{pattern}/")


def _pattern_properties(validator: Any, patterns: Any, value: Any, schema: Any) -> Iterator[Any]:
    for key in value if isinstance(value, dict) else ():
        for pattern, subschema in patterns.items():
            if _regex(pattern).test(key):
                yield from validator.descend(value[key], subschema, path=key)


def _additional_properties(validator: Any, allowed: Any, value: Any, schema: Any) -> Iterator[Any]:
    patterns = [_regex(pattern) for pattern in schema.get("patternProperties", {})]
    for key in value if isinstance(value, dict) else ():
        if key in schema.get("properties", {}) or any(regex.test(key) for regex in patterns):
            continue
        if allowed is False:
            yield ValidationError(f"the property {key!r} is not allowed", path=[key])
        else:
            yield from validator.descend(value[key], allowed, path=key)
