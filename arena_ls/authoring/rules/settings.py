"""The problems of an arena.toml, each on the key or the value that it concerns."""

import re
from collections.abc import Iterator
from pathlib import Path

from arena_ls.authoring.assist.structure.sketch import MAX_DEPTH, SketchNode, Token
from arena_ls.authoring.assist.structure.toml import sketch_toml
from arena_ls.authoring.rules.placeholders import PLACEHOLDER
from arena_ls.pack.findings import Finding, Rule, Span, in_order, replacement
from arena_ls.pack.syntax.limits import TOO_LARGE
from arena_ls.settings.adapters import ADAPTERS, EQUIPMENT_KEYS
from arena_ls.settings.equipment import SKILL_FILE, EquipmentError, read_equipment
from arena_ls.settings.project import FILE_NAME, Problem, Variant, parse_settings
from arena_ls.settings.toml_errors import TOML_SYNTAX

MAX_CHARACTERS = 200_000

RESERVED_NAME = Rule(
    "reserved-name",
    "error",
    "A variant in `arena.toml` has the name of a built-in agent or adapter. A repository could "
    "otherwise change what the name `codex` runs.",
    "Put `my-` before the name.",
)
INVALID_NAME = Rule(
    "invalid-name",
    "error",
    "A variant's name could not stand in a list of agents, or differs from another only in case.",
)
UNKNOWN_ADAPTER = Rule(
    "unknown-adapter",
    "error",
    "A variant names an adapter that does not exist. Completion shows those that do.",
    "Change a near miss to the real name.",
)
UNKNOWN_PROVIDER = Rule(
    "unknown-provider",
    "error",
    "A variant names a provider profile that `arena.toml` does not define.",
    "Change a near miss to the real name.",
)
UNSUPPORTED_KEY = Rule(
    "unsupported-key",
    "error",
    "The variant's adapter cannot apply this setting. Ignoring it would mislabel the results.",
)
UNUSABLE_FILE = Rule(
    "unusable-file",
    "error",
    "A file or folder that a variant brings is missing, or is not what its key takes. "
    "The variant cannot run.",
)
SKILL_WITHOUT_HEADER = Rule(
    "skill-without-header",
    "warning",
    "A `SKILL.md` does not start with front matter that has a `name` and a `description`. "
    "Some CLIs pass over such a skill in silence.",
)

_FRONT_MATTER = re.compile(rb"---[ \t]*\n(.*?)\n---", re.DOTALL)
# The parser takes quadratic time over one long dotted key.
_DEEP_KEY = re.compile(rf"^[ \t\[]*(?! )(?:[\w\"' -]+\.){{{MAX_DEPTH}}}", re.MULTILINE)

Keys = tuple[str | int, ...]


def is_settings(name: str) -> bool:
    return name.lower() == FILE_NAME


def check_settings(text: str, folder: Path | None = None) -> list[Finding]:
    """With the file's `folder`, what its variants bring is read too."""
    if len(text) > MAX_CHARACTERS:
        message = f"{FILE_NAME} is longer than {MAX_CHARACTERS:,} characters, so it is not read."
        return [TOO_LARGE.at(Span(0, 1), message)]
    if deep := _DEEP_KEY.search(text):
        return [TOO_LARGE.at(Span(*deep.span()), f"This key has more than {MAX_DEPTH} parts.")]
    parsed = parse_settings(text)
    problems = parsed.problems
    if parsed.settings:
        variants = parsed.settings.agents.items()
        problems = [each for pair in variants for each in _equipment_problems(*pair, folder)]
        words = _words_by_path(text) if problems else {}
        found = [_finding(text, problem, words) for problem in problems]
        return in_order([*_placeholders(text), *found])
    if problems[0].code == TOML_SYNTAX.code:
        return [problems[0].finding or TOML_SYNTAX.at(Span(0, 0), problems[0].message)]
    words = _words_by_path(text)
    return in_order(_finding(text, problem, words) for problem in problems)


def _equipment_problems(name: str, variant: Variant, folder: Path | None) -> Iterator[Problem]:
    adapter = ADAPTERS.get(variant.adapter)
    for key in EQUIPMENT_KEYS:
        path, value = ("agents", name, key), getattr(variant, key)
        if value == Variant.model_fields[key].default:
            continue
        if adapter and key not in adapter.keys:
            message = f"The `{variant.adapter}` adapter cannot apply `{key}`. Remove it."
            yield Problem(UNSUPPORTED_KEY.code, message, path, True)
            continue
        # On Windows, even asking whether `\\host\share` exists would reach that host.
        names = [value] if isinstance(value, str) else value
        if folder is None or any(re.match(r"[/\\]{2}", each) for each in names):
            continue
        try:
            alone = Variant(adapter=variant.adapter, **{key: value})
            skills = read_equipment(alone, folder).skills
        except EquipmentError as error:
            yield Problem(UNUSABLE_FILE.code, str(error), ("agents", name, *error.keys))
            continue
        for file_name, file in skills.items():
            if file_name.partition("/")[2] == SKILL_FILE and not _has_header(file.content):
                message = f"{file_name} needs front matter with a `name` and a `description`."
                yield Problem(SKILL_WITHOUT_HEADER.code, message, path)


def _has_header(skill: bytes) -> bool:
    header = _FRONT_MATTER.match(skill)
    keys = re.findall(rb"(?m)^(\w+):", header[1]) if header else []
    return {b"name", b"description"} <= set(keys)


def _placeholders(text: str) -> Iterator[Finding]:
    """Finds tables that still have the name that the snippet gave them."""
    if ".name]" not in text:
        return
    for (path, _), word in _words_by_path(text).items():
        if word.role == "table" and path[1:] == ("name",):
            yield PLACEHOLDER.at(word, "`name` is a placeholder. Give the table a name of its own.")


def _words_by_path(text: str) -> dict[tuple[Keys, bool], Token]:
    """Each key and each value, by its path and by whether it is the key."""
    words: dict[tuple[Keys, bool], Token] = {}
    numbers: dict[SketchNode, int] = {}
    for word in sketch_toml(re.sub("^\ufeff", " ", text))[1]:
        steps = word.place.lineage()[1:]
        for step in steps:
            if step.key is None and step.parent and step not in numbers:
                numbers.update({item: number for number, item in enumerate(step.parent.items)})
        path = tuple(numbers[step] if step.key is None else step.key for step in steps)
        words.setdefault((path, word.role != "value"), word)
    return words


def _finding(text: str, problem: Problem, words: dict[tuple[Keys, bool], Token]) -> Finding:
    exact = words.get((problem.path, problem.on_key))
    # A list or a table has no single word, so its key stands for it.
    keys = (words.get((problem.path[:end], True)) for end in range(len(problem.path), 0, -1))
    word = exact or next(filter(None, keys), None)
    fixes = []
    if exact and (meant := problem.suggestion):
        is_bare = text[exact.start] not in "\"'" and re.fullmatch(r"[A-Za-z0-9_-]+", meant)
        if not re.search(r'["\\]', meant):
            fixes.append(
                replacement(f"Change to {meant}", exact, meant if is_bare else f'"{meant}"')
            )
    start, end = (word.start, word.end) if word else (0, 0)
    severity = (
        SKILL_WITHOUT_HEADER.severity if problem.code == SKILL_WITHOUT_HEADER.code else "error"
    )
    return Finding(problem.code, severity, problem.message, start, end, tuple(fixes))
