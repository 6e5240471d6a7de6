"""A snippet's blanks that were never filled in."""

import re
from collections.abc import Iterator

from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.findings import Finding, Rule, shown

PLACEHOLDER = Rule(
    "placeholder",
    "warning",
    "A value is still the example that a snippet put there, such as `path: path`, so the agent "
    "or the judge would work from text that nobody meant.",
)

TITLE = "The task in one line"
PROMPT = "What the agent is asked to do."

_TO_DO = re.compile(r"(TODO|TBD|FIXME)(:.*)?\s*", re.DOTALL)


def check_placeholders(structure: Structure) -> Iterator[Finding]:
    for path, value in structure.values.items():
        text = value.node.text
        if value.is_valid and value.key and "env" not in path and _is_placeholder(path[-1], text):
            message = f"{shown(text)} is a placeholder. Replace it with your own `{path[-1]}`."
            yield PLACEHOLDER.at(value.token, message)


def _is_placeholder(key: str | int, text: str) -> bool:
    """Where a snippet has no better example, its blank holds the name of the key."""
    if key in ("title", "prompt", "label") and (text in (TITLE, PROMPT) or _TO_DO.fullmatch(text)):
        return True
    return text == key and key != "type"
