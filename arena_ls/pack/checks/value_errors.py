"""A schema's complaints about a value, in plain words and with a fix where one is safe."""

import re
from collections.abc import Iterable
from typing import Any

from jsonschema import ValidationError

from arena_ls.pack.findings import Finding, Fix, Rule, Spanned, replacement, shown
from arena_ls.pack.syntax.comments import comment_span, quoting_with_comments, why_cut
from arena_ls.pack.syntax.editing import quoted_like, retyping
from arena_ls.pack.syntax.nodes import Node
from arena_ls.pack.syntax.scalars import typed
from arena_ls.text.quoting import double_quoted
from arena_ls.text.spelling import nearest

WRONG_TYPE = Rule(
    "wrong-type",
    "error",
    'The value is of another type than the key takes. Nothing is coerced: `"3"` is no number, '
    "`yes` is no boolean, and a key with nothing after it is null, not absent.",
    "Adds or removes quotes, changes `yes` to `true`, or puts a lone value in a list.",
)
INVALID_VALUE = Rule(
    "invalid-value",
    "error",
    "The value has the right type, but is blank, out of range, or none of the key's choices.",
    "Changes a near miss to the choice that was meant, or an id to a valid one.",
)

_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
    "array": "a list",
    "object": "a map of keys",
}
_BOOLEANS = {
    **dict.fromkeys(("yes", "y", "on", "true"), "true"),
    **dict.fromkeys(("no", "n", "off", "false"), "false"),
}


def explain(
    error: ValidationError, path: tuple[str | int, ...], node: Node, where: Spanned
) -> Finding:
    name = _name(path)
    limit: Any = error.validator_value
    match error.validator:
        case "type":
            schema: Any = error.schema
            return wrong_type(
                name, node, where, limit if isinstance(limit, str) else limit[0], schema
            )
        case "enum" | "const":
            return not_a_choice(name, node, where, limit if error.validator == "enum" else [limit])
        case "pattern" if not node.text.strip():
            return INVALID_VALUE.at(where, f"{name} must not be blank.")
        case "pattern" if path[0] == "toolchain":
            return INVALID_VALUE.at(
                where, f"{name} must be one version, such as 18 or 3.8, and no range or name."
            )
        case "pattern" if path[0] == "container":
            return bad_container_name(name, node, where)
        case "pattern":
            return bad_pack_id(node, where)
        case "minimum":
            return INVALID_VALUE.at(where, f"{name} must be {limit} or more.")
        case "maximum":
            return INVALID_VALUE.at(where, f"{name} must be {limit} or less.")
        case "exclusiveMinimum":
            return INVALID_VALUE.at(where, f"{name} must be more than {limit}.")
        case "maxLength":
            return INVALID_VALUE.at(where, f"{name} may have at most {limit} characters.")
    return INVALID_VALUE.at(where, f"{name} is not valid: {error.message}.")


def wrong_type(name: str, node: Node, where: Spanned, wanted: str, schema: Any = None) -> Finding:
    if wanted == "string" and not node.source and node.comment_after:
        message = f"{name} has no value. {why_cut(node)} If that is the text, put it in quotes."
        return WRONG_TYPE.at(comment_span(node), message, quoting_with_comments(node))
    if node.value is None:
        return WRONG_TYPE.at(where, f"{name} has no value. Give it {_TYPE_NAMES[wanted]}.")
    message = f"{name} must be {_TYPE_NAMES[wanted]}, not {_described(node)}."
    if wanted == "string" and (node.style == "flow" or node.kind == "scalar"):
        message += " Put it in quotes."
    return WRONG_TYPE.at(where, message, _conversion(node, wanted, schema or {}))


def not_a_choice(name: str, node: Node, where: Spanned, choices: Iterable[Any]) -> Finding:
    words = [choice for choice in choices if choice is not None]
    meant = nearest(node.text, words)
    message = f"{name} cannot be {shown(node.text) if node.text else _described(node)}."
    if meant:
        return INVALID_VALUE.at(where, f"{message} Did you mean `{meant}`?", retyping(node, meant))
    return INVALID_VALUE.at(where, f"{message} Use {', '.join(f'`{word}`' for word in words)}.")


def not_finite(node: Node) -> Finding:
    return INVALID_VALUE.at(
        node, f"{shown(node.text)} is not a finite number. If it is text, quote it."
    )


def bad_pack_id(node: Node, where: Spanned) -> Finding:
    slug = re.sub(r"[^a-z0-9]+", "-", node.text.lower()).strip("-")[:64].rstrip("-")
    return INVALID_VALUE.at(
        where,
        f"{shown(node.text)} cannot be an `id`: use up to 64 of `a-z`, `0-9` and inner hyphens.",
        retyping(node, slug) if slug else None,
    )


def bad_container_name(name: str, node: Node, where: Spanned) -> Finding:
    wanted = "an image's name, such as `team/dev:3`" if name == "`image`" else "a stage's name"
    return INVALID_VALUE.at(where, f"{name} must be {wanted}, not {shown(node.text)}.")


def _name(path: tuple[str | int, ...]) -> str:
    key = shown(next(step for step in reversed(path) if isinstance(step, str)))
    return f"An item of {key}" if isinstance(path[-1], int) else key


def _described(node: Node) -> str:
    if node.kind != "scalar":
        return f"a {node.kind}"
    if node.value is None:
        return "empty"
    if isinstance(node.value, bool):
        return shown(node.text)
    return f"the {'text' if isinstance(node.value, str) else 'number'} {shown(node.text)}"


def _conversion(node: Node, wanted: str, schema: dict[str, Any]) -> Fix | None:
    if node.kind != "scalar" or node.style in ("|", ">"):
        return None
    if wanted == "string":
        return replacement("Put the value in quotes", node, double_quoted(node.text))
    if wanted == "boolean" and (word := _BOOLEANS.get(node.text.lower())):
        return replacement(f"Change to {word}", node, word)
    if wanted == "array" and schema.get("items", {}).get("type") == "string":
        return replacement("Put it in a list", node, f"[{quoted_like(node, node.text)}]")
    number = typed(node.text)
    if wanted in ("integer", "number") and type(number) in (int, float) and node.style:
        return replacement("Remove the quotes", node, node.text)
    return None
