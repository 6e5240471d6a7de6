"""Texts that are in a language of their own: globs, regexes, pointers, paths and schemas."""

import posixpath
import re
from collections.abc import Iterator

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from arena_ls.pack.checks.structure import Structure, Value
from arena_ls.pack.checks.value_errors import INVALID_VALUE
from arena_ls.pack.dialects.globs import glob_problem
from arena_ls.pack.dialects.regexes import flags_problem, regex_problem
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.syntax.editing import retyping
from arena_ls.pack.syntax.lookalikes import curly_quoted, in_command
from arena_ls.pack.syntax.nodes import Node

BAD_REGEX = Rule(
    "bad-regex",
    "error",
    "The pattern is not a JavaScript regex, or a flag is not one of `gimsuy`, so the judge "
    "could never give a verdict. Python's `(?i)` and `(?P<name>...)` do not exist here.",
)
BAD_GLOB = Rule(
    "bad-glob",
    "warning",
    "The glob cannot match what it seems to mean. Globs go over whole paths from the "
    "repository's root, with `/` between folders, and match files only.",
    "Changes `dir/` to `dir/**`, and drops a leading `/`.",
)
BAD_POINTER = Rule(
    "bad-pointer",
    "error",
    "`pointer` is not an RFC 6901 JSON pointer. It starts with `/`, and writes `~` as `~0` and "
    "a `/` within a key as `~1`.",
    "Turns a dotted path such as `scripts.test` into `/scripts/test`.",
)
BAD_SCHEMA = Rule(
    "bad-schema",
    "error",
    "The inline `schema` is not a valid draft-07 JSON Schema, or refers to one that would have "
    "to be fetched.",
)
OUTSIDE_WORKSPACE = Rule(
    "outside-workspace",
    "error",
    "The path is absolute or climbs out with `..`. Judges and steps see only the workspace, "
    "which is a copy of the repository in another place.",
)
BAD_COMMIT = Rule(
    "bad-commit",
    "error",
    "The text cannot name a git commit. Use a hash, or a tag.",
)

_ROOTED = re.compile(r"[/\\]|~[/\\]|[A-Za-z]:[/\\]")
_META_SCHEMA = Draft7Validator(Draft7Validator.META_SCHEMA)


def check_dialects(structure: Structure) -> Iterator[Finding]:
    for value in structure.values.values():
        if value.is_valid and value.node.kind == "scalar" and (finding := _check(value)):
            value.is_valid = False
            yield finding
    pattern, flags = structure.valid("pattern"), structure.valid("flags")
    if pattern and is_regex(structure):
        problem = regex_problem(pattern.node.text, flags.node.text if flags else "")
        if problem:
            pattern.is_valid = False
            yield BAD_REGEX.at(pattern.token, problem)
    if inline := structure.valid("schema"):
        yield from _inline_schema(inline.node)


def is_regex(judge: Structure) -> bool:
    """Whether the judge's `pattern` is a regex."""
    return judge.data.get("regex") is True or any(judge.of_kind("regex"))


def _check(value: Value) -> Finding | None:
    kind = value.schema.get("x-kind")
    is_exact = kind or value.path[-1] in ("pattern", "expected") or "env" in value.path
    if is_exact and (finding := curly_quoted(value.node)):
        return finding
    return _CHECKS[kind](value) if kind in _CHECKS else None


def _command(value: Value) -> Finding | None:
    return None if value.node.text.isascii() else in_command(value.node)


def _pack_path(value: Value) -> Finding | None:
    if "\0" in value.node.text:
        return INVALID_VALUE.at(value.token, "A path cannot hold a NUL character.")
    return None


def _glob(value: Value) -> Finding | None:
    glob = value.node.text
    problem = glob_problem(glob)
    # `hiddenFiles` takes a folder whole.
    if not problem or (value.path[0] == "hiddenFiles" and not glob_problem(glob.rstrip("/"))):
        return None
    mended = glob + "**" if glob.endswith("/") else glob
    mended = mended.removeprefix("/")
    fix = None if glob_problem(mended) else retyping(value.node, mended)
    return BAD_GLOB.at(value.token, problem, fix)


def _flags(value: Value) -> Finding | None:
    problem = flags_problem(value.node.text)
    return BAD_REGEX.at(value.token, problem) if problem else None


def _pointer(value: Value) -> Finding | None:
    pointer = value.node.text
    if not pointer.startswith("/"):
        steps = re.findall(r"[^./\[\]]+", pointer.lstrip("$#"))
        fix = retyping(value.node, "/" + "/".join(steps)) if steps else None
        return BAD_POINTER.at(value.token, "A JSON pointer starts with `/`.", fix)
    if tilde := re.search(r"~(?![01])", pointer):
        where = value.node.span_of(*tilde.span())
        return BAD_POINTER.at(where, "In a JSON pointer, `~` is written `~0`.")
    return None


def _workspace_path(value: Value) -> Finding | None:
    path = value.node.text
    first_step = posixpath.normpath(path.replace("\\", "/")).partition("/")[0]
    if _ROOTED.match(path) or first_step == "..":
        message = f"{shown(path)} is outside the workspace. Write it from the repository's root."
        return OUTSIDE_WORKSPACE.at(value.token, message)
    return _pack_path(value)


def _commit(value: Value) -> Finding | None:
    name = value.node.text
    if name.startswith("-") or ".." in name or " " in name or not name.isprintable():
        return BAD_COMMIT.at(value.token, f"{shown(name)} cannot name a commit. Use its hash.")
    return None


def _inline_schema(schema: Node) -> Iterator[Finding]:
    draft = schema.get("$schema")
    if draft and isinstance(draft.value, str) and "draft-07" not in draft.text:
        yield BAD_SCHEMA.at(draft, "Only draft-07 is supported. Remove `$schema`, or name that.")
        return
    for error in _META_SCHEMA.iter_errors(schema.value):
        cause = best_match([error])
        # Where no alternative stands out, the first is the usual form.
        cause = cause.context[0] if cause.context else cause
        node = schema
        for step in cause.absolute_path:
            node = node.items[step] if isinstance(step, int) else node[step]
        yield BAD_SCHEMA.at(node, f"This is not valid in a JSON Schema: {cause.message[:200]}.")
    yield from _remote_references(schema)


def _remote_references(schema: Node) -> Iterator[Finding]:
    """With `$id`, a URL can name a local schema, so the judge checks those instead."""
    if "$id" in schema.entries:
        return
    for name, (_, child) in schema.entries.items():
        if name == "$ref" and re.match(r"https?://(?!json-schema\.org/draft-07)", child.text):
            yield BAD_SCHEMA.at(child, "No `$ref` is fetched. Copy that schema into `definitions`.")
        elif name not in ("const", "enum", "default", "examples"):
            for inner in child.items or [child]:
                yield from _remote_references(inner)


_CHECKS = {
    "command": _command,
    "pack-path": _pack_path,
    "glob": _glob,
    "regex-flags": _flags,
    "json-pointer": _pointer,
    "workspace-path": _workspace_path,
    "container-path": _workspace_path,
    "commit": _commit,
}
