"""Judges that are valid, but would not check what their author has in mind."""

import posixpath
import re
from collections.abc import Iterator

from jsonschema import Draft7Validator

from arena_ls.pack.checks.dialects import is_regex
from arena_ls.pack.checks.keys import IGNORED_KEY
from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.dialects.commands import CommandError, split_command
from arena_ls.pack.dialects.regexes import regex_problem
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.judges import AnyJudge
from arena_ls.pack.syntax.editing import adding, retyping
from arena_ls.pack.syntax.nodes import Node
from arena_ls.text.spelling import nearest

CANNOT_FAIL = Rule(
    "cannot-fail",
    "warning",
    "The judge gives the same pass whatever the agent does: its bounds admit every count, its "
    "regex or schema accepts everything, its command always exits 0, it compares a file with "
    "itself, or it has no budget. It would add points and no evidence.",
)
SUSPICIOUS_PATTERN = Rule(
    "suspicious-pattern",
    "warning",
    "The pattern is valid, but is read differently from how it looks: regex syntax where plain "
    'text is expected, `/slashes/` around a regex, or `"\\b"` in double quotes, a backspace.',
    "Adds `regex: true` where that is what is missing.",
)

_ALWAYS_SUCCEEDS = ("true", "echo", "printf", "date", "sleep")
_NEVER_FAILS = ("--exit-zero", "--fail-never")
_ATOM = r"(?:\\.|\[(?:\\.|[^\]\\])*\]|[^\\\[()|*+?{])"
_MATCHES_ANYTHING = re.compile(rf"\^?(?:{_ATOM}[*?]\??)*|(?:{_ATOM}[*?]\??)*\$|\|.*|.*[^\\]\|")
_REGEX_SYNTAX = re.compile(r"\\[sdw][*+]|\w\.[*+]\w|\\\(|\\\.")
_SLASHED = re.compile(r"/[^/]*[\\*+|^$][^/]*/[gimsuy]*|/[^/]+/[gimsuy]{1,2}")
_SCHEMA_NOTES = frozenset({"$schema", "$id", "$comment", "title", "description", "definitions"})
_CONSTRAINTS = tuple(Draft7Validator.VALIDATORS)
_HOLDS_NAMED_SCHEMAS = frozenset({"properties", "patternProperties", "definitions", "dependencies"})
_HOLDS_SCHEMAS = frozenset(
    {"items", "additionalItems", "contains", "additionalProperties", "propertyNames"}
    | {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
)


def check_judge(judge: AnyJudge, structure: Structure) -> Iterator[Finding]:
    if certain := _why_it_cannot_fail(judge):
        key, reason = certain
        yield CANNOT_FAIL.at(structure.values[key,].token, f"This judge cannot fail: {reason}.")
    for key, reason in _ineffective_keys(judge):
        if (value := structure.valid(key)) and value.key:
            yield IGNORED_KEY.at(value.key, f"`{key}` has no effect {reason}.")
    if judge.type in ("file-contains", "regex-match") and (finding := _pattern(structure)):
        yield finding
    if inline := structure.valid("schema"):
        yield from _misspelt_keywords(inline.node)


def _why_it_cannot_fail(judge: AnyJudge) -> tuple[str, str] | None:
    """The key to blame, and the reason."""
    match judge.type:
        case "command" if culprit := _certain_success(judge.command):
            return "command", f"{shown(culprit)} always gives exit status 0"
        case "glob" if judge.min_matches == 0 and judge.max_matches is None:
            return "minMatches", "any count is 0 or more. To forbid a match, add `maxMatches: 0`"
        case "file-count" if judge.min == 0 and judge.max is None and judge.equals is None:
            return "min", "any count is 0 or more"
        case "regex-match" if not judge.should_not_match and not judge.max_matches:
            if judge.min_matches == 0:
                return "minMatches", "any count passes. To forbid a match, use `shouldNotMatch`"
            if judge.min_matches == 1 and _MATCHES_ANYTHING.fullmatch(judge.pattern):
                return "pattern", "the regex matches any file, an empty one too"
        case "file-contains" if judge.regex and _MATCHES_ANYTHING.fullmatch(judge.pattern):
            return "pattern", "the regex matches any file, an empty one too"
        case "json-schema" if judge.inline_schema is not None:
            if judge.inline_schema.keys() <= _SCHEMA_NOTES:
                return "schema", "the schema accepts any JSON"
        case "snapshot" if posixpath.normpath(judge.path) == posixpath.normpath(
            judge.snapshot_path
        ):
            return "snapshotPath", "it compares the file with itself"
        case "directory-exists" if posixpath.normpath(judge.path) == ".":
            return "path", "the workspace is always there"
    return None


def _certain_success(command: str) -> str | None:
    try:
        words = split_command(command)
    except CommandError:
        return None
    if words[0] in _ALWAYS_SUCCEEDS:
        return words[0]
    return next((word for word in words if word in _NEVER_FAILS), None)


def _ineffective_keys(judge: AnyJudge) -> Iterator[tuple[str, str]]:
    match judge.type:
        case "file-contains" if judge.flags and not judge.regex:
            yield "flags", "without `regex: true`"
        case "regex-match" if judge.should_not_match:
            if judge.min_matches:
                yield "minMatches", "with `shouldNotMatch`"
            if judge.max_matches:
                yield "maxMatches", "with `shouldNotMatch`"
        case "json-schema" if judge.inline_schema is not None:
            yield "schemaPath", "beside an inline `schema`"
        case "patch-validation" if judge.command != judge.test_suite:
            yield "command", "here: this judge runs `testSuite`"
        case "compilation" if judge.command and judge.tool != "auto":
            yield "tool", "beside a `command`"


def _misspelt_keywords(schema: Node) -> Iterator[Finding]:
    """JSON Schema ignores unknown keywords, so a typo silently drops a check."""
    keywords = Draft7Validator.META_SCHEMA["properties"]
    for name, (key, child) in schema.entries.items():
        if name in _HOLDS_NAMED_SCHEMAS:
            for _, inner in child.entries.values():
                yield from _misspelt_keywords(inner)
        elif name in _HOLDS_SCHEMAS:
            for inner in child.items or [child]:
                yield from _misspelt_keywords(inner)
        elif name not in keywords and (meant := nearest(name, _CONSTRAINTS)):
            message = f"JSON Schema ignores {shown(name)}. Did you mean `{meant}`?"
            fix = None if meant in schema.entries else retyping(key, meant)
            yield IGNORED_KEY.at(key, message, fix)


def _pattern(structure: Structure) -> Finding | None:
    pattern = structure.values["pattern",]
    text = pattern.node.text
    if "\b" in text:
        message = "In double quotes `\\b` is a backspace. For a word boundary, write `\\\\b`."
        return SUSPICIOUS_PATTERN.at(pattern.token, message)
    if is_regex(structure):
        if not _SLASHED.fullmatch(text):
            return None
        message = "The slashes would have to be in the file. Leave them out, and use `flags`."
        return SUSPICIOUS_PATTERN.at(pattern.token, message)
    is_unsaid = structure.data.keys().isdisjoint(("regex", "flags"))
    if is_unsaid and _REGEX_SYNTAX.search(text) and not regex_problem(text, ""):
        return SUSPICIOUS_PATTERN.at(
            pattern.token,
            "This looks like a regex, but is searched for as plain text. Say which with `regex`.",
            adding("Add regex: true", structure.values[()].node, {"regex": "true"}),
        )
    return None
