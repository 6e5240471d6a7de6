"""The record of what an agent drafted for a pack, and of what the checks made of it."""

from typing import Literal

from arena_ls.results.records.evidence import Record

Go = Literal["prompt", "tests", "attempt"]
"""One turn of the agent, which is paid for like a trial."""


class ImprovementPlan(Record):
    """What would be spent."""

    agent: str
    goes: list[Go]
    cost_usd: float | None
    """Taking each go to cost what the agent's trials have. None if they do not say."""
    summary: str
    notes: list[str] = []
    """Why a go is left out."""


class DraftReview(Record):
    kind: Literal["prompt", "test", "wrong-solution"]
    name: str
    kept: bool
    reason: str
    """What the checks found, as a sentence."""
    tests: list[str] = []
    """The ids of the tests that it makes deciding."""


class BlindAttempt(Record):
    """The agent's answer to the task, given only the prompt."""

    solved: bool | None
    """None if no answer was judged."""
    reason: str
    failures: list[str] = []
    patch: str | None = None
    """The file that holds the answer."""


class Improvement(Record):
    schema_version: Literal["arena.improvement/v1"] = "arena.improvement/v1"
    task: str
    path: str
    agent: str
    changed: bool
    proven: bool
    cancelled: bool = False
    """During the attempt. Any earlier, there is no record, and the pack is as it was."""
    summary: str
    drafts: list[DraftReview] = []
    problems: list[str] = []
    """Why a go gave nothing, or why the pack was left as it was."""
    diff: str = ""
    """Of the pack, the hidden tests and the new wrong solutions."""
    survivors_before: int | None
    survivors_after: int | None
    """None if no mutants were tried."""
    attempt: BlindAttempt | None = None
    goes: int
    cost_usd: float | None
    answers: str | None = None
    """The folder that holds the questions, the answers and their diff, kept or not."""
