"""What came of improving a pack, a line for each thing."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Literal

from arena_ls.results.records.improvement import Improvement
from arena_ls.results.wording import dollars
from arena_ls.text.phrases import counted

LineMark = Literal["passed", "failed", "skipped", "error", "caveat", "note", "quote"]


def improvement_lines(improvement: Improvement) -> Iterator[tuple[LineMark, str]]:
    for draft in improvement.drafts:
        what = f"the {draft.kind.replace('-', ' ')}"
        what += "" if draft.kind == "prompt" else f" “{draft.name}”"
        if draft.kept:
            yield "passed", f"Kept {what}. {draft.reason}"
        else:
            yield "skipped", f"Dropped {what}. {draft.reason}"
    for problem in improvement.problems:
        yield "caveat", problem
    if before := improvement.survivors_before:
        left = improvement.survivors_after
        yield "caveat" if left else "passed", f"Surviving mutants: {before} before, {left} now."
    if attempt := improvement.attempt:
        if attempt.solved is None:
            yield "error", f"No attempt at the task was judged. {attempt.reason}"
        else:
            outcome = "solved" if attempt.solved else "did not solve"
            said = f"From the prompt alone, {improvement.agent} {outcome} the task."
            yield "passed" if attempt.solved else "failed", f"{said} {attempt.reason}"
        for failure in attempt.failures:
            yield "quote", failure
    cost = improvement.cost_usd
    spent = "at an unknown cost" if cost is None else f"for {dollars(cost)}"
    yield "note", f"{counted(improvement.goes, 'go', 'goes')}, {spent}."


def improvement_text(improvement: Improvement) -> str:
    """A diff with the lines above it, each a comment, so that no line reads as a change."""
    said = [f"{improvement.task}: {improvement.summary}", ""]
    for mark, text in improvement_lines(improvement):
        said += wrap(text, 98, initial_indent="    " * (mark == "quote"), subsequent_indent="  ")
    if improvement.attempt and improvement.attempt.patch:
        said.append(f"The attempt: {improvement.attempt.patch}")
    return "\n".join([*(f"# {line}".rstrip() for line in said), "", improvement.diff])
