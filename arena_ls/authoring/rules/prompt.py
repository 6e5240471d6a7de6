"""Warnings about a prompt that no agent could work from. They are quick, and follow the typing."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from arena_ls.pack.drafts import DRAFT_KEY, acceptance, is_draft
from arena_ls.pack.findings import Edit, Finding, Fix, Rule, shown
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.pack.syntax.editing import newline_of, retyping
from arena_ls.pack.syntax.nodes import Entry, Node
from arena_ls.repository.fairness.expectation import unstated
from arena_ls.text.phrases import some_of

if TYPE_CHECKING:
    from arena_ls.repository.fairness.expectation import Expectation

DRAFT_PROMPT = Rule(
    "draft-prompt",
    "warning",
    "The prompt was drafted from a commit message or by an agent, and has been neither edited nor "
    'accepted. "Fix error message" tells a colleague enough, and an agent nothing. Runs carry a '
    "caveat with the same code.",
    "Accepts the prompt as it is, by removing `draftedPrompt`.",
)
UNSTATED_EXPECTATION = Rule(
    "unstated-expectation",
    "warning",
    "A deciding hidden test needs a name, a message or another literal that the reference solution "
    "introduces, and that neither the prompt nor the snapshot has. A right answer would fail "
    "unless it guessed. State it, or loosen the test. Runs carry a caveat with the same code.",
    "Adds the requirement to the prompt.",
)

_MOST_APART = 8


def check_draft(document: SyntaxTree) -> list[Finding]:
    """Unlike most findings, these and those below are already at their offsets in the text."""
    root = document.unplaced_root
    mark = root.get(DRAFT_KEY) if root else None
    prompt = _prompt_of(document) if mark else None
    if not (mark and prompt and document.root and is_draft(prompt.value.text, mark.text)):
        return []
    return [
        DRAFT_PROMPT.at(
            prompt.key,
            "This prompt is a draft that nobody has edited or accepted. Say what happens and "
            "what should, but not how to do it.",
            Fix("Accept the prompt as it is", (acceptance(document.text, document.root),)),
        )
    ]


def check_expectations(document: SyntaxTree, needed: "Sequence[Expectation]") -> list[Finding]:
    prompt = _prompt_of(document) if needed else None
    if prompt is None:
        return []
    newline = newline_of(document.text)
    title = document.root.get("title") if document.root else None
    # The agent sees the title too.
    found = _findings(
        prompt, unstated(needed, f"{title.text if title else ''}\n{prompt.value.text}")
    )
    return [finding.placed(lambda offset: offset, newline) for finding in found]


def _prompt_of(document: SyntaxTree) -> Entry | None:
    entry = document.root.entries.get("prompt") if document.root else None
    is_text = entry and entry.value.kind == "scalar" and entry.value.text.strip()
    return entry if entry and is_text and not entry.value.broken else None


def _findings(prompt: Entry, missing: "Sequence[Expectation]") -> Iterator[Finding]:
    title = f"Add all {len(missing)} requirements to the prompt"
    add_all = _adding(title, prompt.value, missing) if missing[1:] else None
    apart = missing if len(missing) <= _MOST_APART else missing[: _MOST_APART - 1]
    for each in apart:
        yield UNSTATED_EXPECTATION.at(
            prompt.key,
            f"A hidden test needs {each.description} ({each.path}:{each.line}), which is in "
            "neither the prompt nor the snapshot. State it, or loosen the test.",
            _adding(f"Add {shown(each.text, 40)} to the prompt", prompt.value, [each]),
            add_all if each is missing[0] else None,
        )
    if rest := missing[len(apart) :]:
        names = some_of([shown(each.text) for each in rest], 20)
        message = f"The hidden tests need {len(rest)} more that the prompt lacks: {names}."
        yield UNSTATED_EXPECTATION.at(prompt.key, message)


def _adding(title: str, prompt: Node, missing: "Sequence[Expectation]") -> Fix:
    sentences = [each.requirement for each in missing]
    if prompt.style not in ("|", ">"):
        return retyping(prompt, " ".join([prompt.text.rstrip(), *sentences]), title)
    lines = [line for line in prompt.source.splitlines()[1:] if line.strip()]
    indent = " " * min(len(line) - len(line.lstrip(" ")) for line in lines)
    end = prompt.start + len(prompt.source.rstrip())
    return Fix(title, (Edit(end, end, "\n" + "".join(f"\n{indent}{s}" for s in sentences)),))
