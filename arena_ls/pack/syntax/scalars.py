"""The types of plain YAML scalars. PyYAML's own rules are those of YAML 1.1."""

import math
import re
from typing import Any

import yaml

_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{sign + word: math.inf for sign in ("", "+") for word in (".inf", ".Inf", ".INF")},
    **{"-" + word: -math.inf for word in (".inf", ".Inf", ".INF")},
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,250})"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_OLD_TYPES = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}


def typed(text: str) -> Any:
    """By the core schema of YAML 1.2: `yes` and `12:30` are text, and `010` is ten."""
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if not number:
        return text
    if number["decimal"]:
        return int(text)
    return int(text, 0) if number["based"] else float(text)


def typed_as_yaml_1_1(text: str) -> Any:
    """For a file that asks for it with `%YAML 1.1`. Dates stay text: a pack has no use for one."""
    loader: Any = yaml.SafeLoader("")
    tag = loader.resolve(yaml.ScalarNode, text, (True, False))
    if tag not in _OLD_TYPES or len(text) > 100:
        return text
    try:
        return loader.construct_object(yaml.ScalarNode(tag, text))
    except ValueError:
        return text
