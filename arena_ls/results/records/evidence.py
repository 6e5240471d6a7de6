"""What a judge found."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Verdict = Literal["passed", "failed", "skipped", "error"]
TestStatus = Literal["passed", "failed", "skipped"]


class Record(BaseModel):
    """Snake case in Python, camel case in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,
    )


class Evidence(Record):
    """One thing that a person can act on: a failing test, a lint finding, a diff, some output."""

    kind: Literal["test", "lint", "diff", "value", "file", "output"]
    message: str
    detail: str = ""
    path: str | None = None
    """From the workspace root, with forward slashes."""
    line: int | None = None
    column: int | None = None


class Tally(Record):
    passed: int
    total: int


class LintCounts(Record):
    errors: int
    warnings: int


class Control(Record):
    """What judging the reference, or the untouched snapshot again, adds to a baseline."""

    reference: Verdict | None = None
    """None if the pack has no reference solution."""
    new_tests: dict[str, str] = {}
    """Protected tests that pass on the reference and did not run in the baseline, with files."""
    other_tests: list[str] = []
    """The other ids that first pass on the reference. None of them can stand for a lost test."""
    changing_tests: list[str] = []
    """The baseline's ids that did not come again, so that a test like each may stand for it."""
    run_errors: list[str] = []
    """The reference's `runErrors`."""


class JudgeResult(Record):
    id: str
    label: str
    type: str
    """The judge's type, or `change-policy`."""
    verdict: Verdict
    critical: bool
    weight: float = 1
    message: str
    """One line. For a failure: what was expected and what was found."""
    evidence: list[Evidence] = []
    remedy: str | None = None
    """The step or flag to add, if the cause is a missing tool or report and not the patch."""
    duration_ms: int = 0
    tests: dict[str, TestStatus] | None = None
    """The tests that this judge answers for, by id. None where there is no report."""
    test_files: dict[str, str] = {}
    """Where each test is defined. Kept for the baseline alone, to tell which are protected."""
    run_errors: list[str] | None = None
    """For listed tests: what else failed their run, such as an error outside any test."""
    control: Control | None = None
    """Kept for the baseline alone."""
    fail_to_pass: Tally | None = None
    pass_to_pass: Tally | None = None
    lint: LintCounts | None = None
    fingerprint: str = ""
    """A hash of the judge's settings when it ran; the result is stale once that changes."""


class Caveat(Record):
    code: str
    message: str
    routine: bool = False
    """True for a caveat that holds for most runs, and is shown quietly."""
    task: str | None = None
    agent: str | None = None
    judge: str | None = None
    """The judge that it concerns, if one."""
    key: str | None = None
    """Otherwise, the pack's top-level key that it concerns, if one."""
    predicate: str | None = Field(None, exclude=True)
    """What it says of its agent. Agents of whom the same is said are named in one sentence."""

    @classmethod
    def of_agent(cls, agent: str, predicate: str, **fields: Any) -> "Caveat":
        """The predicate must suit one agent or several, as a verb in the past tense does."""
        return cls(agent=agent, message=f"{agent} {predicate}", predicate=predicate, **fields)


class SuspiciousLine(Record):
    """A line of a patch that aims at the tests. It is a reason to read, and never a verdict."""

    path: str
    line: int
    """In the patched file, counted from 1."""
    kind: Literal["special-case", "equals-everything", "runner-tampering", "debugger"]
    text: str
    reason: str


class Judgement(Record):
    """The judges' results on one patch."""

    judges: list[JudgeResult] = []
    changed_files: list[str] = []
    """Every file that the patch touches."""
    patch_hash: str = ""
    """Equal for patches whose judged edits are equal, which a steady judge must treat alike."""
    judged_files: list[str] = []
    """The changed files that took part in judging."""
    protected_edits: list[str] = []
    """Changed files that were judged, wholly or in a section, as they were before."""
    added_tests: list[str] = []
    """New tests that count neither for nor against the patch."""
    precision: float | None = None
    """The share of `judged_files` inside `expectedChangedPaths`; None if the pack names none."""
    teardown_failures: list[str] = []
    suspicious_lines: list[SuspiciousLine] = []
    blocked_hosts: list[str] = []
    """What the seal refused to the agent or to its patch's code: the first 100 at most."""
    blocked_endpoints: list[str] = []
    """The same, each as `host:port`."""
    skipped_setup: list[str] = []
    """Labels of the setup steps that the patch called for again, and that the seal prevented."""
