"""What is known of a pack from running it: its last run, its proof, its working tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from arena_ls.pack.model import Pack, Solution
    from arena_ls.results.records.evidence import JudgeResult
    from arena_ls.results.records.proofs import Proof
    from arena_ls.results.records.run import Run, TaskRecord, Trial


class Citation(NamedTuple):
    """A piece of evidence, at a place in a file that an editor can open."""

    message: str
    file: Path | None = None
    """None where there is nothing to open, as for a file that is missing."""
    line: int = 0
    """Counted from 0, like `column`, which is in code points."""
    column: int = 0
    line_text: str = ""
    detail: str = ""
    """More than the message says, for the cited line itself."""
    in_work: bool = False
    """Whether the file is one that was judged, and not some stored output."""


@dataclass(frozen=True)
class CitedResult:
    """One judge's verdict on one trial, or on the working tree."""

    result: "JudgeResult"
    citations: Sequence[Citation] = ()
    trial: "Trial | None" = None
    pack: "Pack | None" = None
    """As it was when it judged the working tree."""


@dataclass(frozen=True, eq=False)
class LastRun:
    """One task's part of a run."""

    folder: Path
    run: "Run"
    task: "TaskRecord"
    pack: "Pack | None"
    """The pack as it ran. None if the stored copy cannot be read."""
    verdicts: Mapping[str, Sequence[CitedResult]]
    """By the id that the judge had then."""
    suspicions: Mapping[str, Sequence[Citation]] = field(default_factory=dict)
    """The suspicious lines of each agent's patches."""

    @property
    def trials(self) -> list["Trial"]:
        return [trial for trial in self.run.trials if trial.task == self.task.task]


@dataclass(frozen=True)
class UnreadableRun:
    """A newest run with no verdict that can be read. No older run may stand in for it."""

    folder: Path
    cause: str


@dataclass(frozen=True, eq=False)
class LastProof:
    proof: "Proof"
    inputs_unchanged: bool
    """Whether the snapshot, the solutions and the hidden files are still those that it saw."""
    solutions: "Sequence[Sequence[Solution]]" = ((), ())
    """The pack's `listed_solutions` when its inputs were looked at."""
    judged_alike: bool = False
    """As `inputs_unchanged`, but whatever became of the wrong and alternative solutions."""


def listed_solutions(pack: "Pack") -> "Sequence[Sequence[Solution]]":
    return tuple(pack.wrong_solutions), tuple(pack.alternative_solutions)


@dataclass(frozen=True)
class PackResults:
    last_run: LastRun | None = None
    last_proof: LastProof | None = None
    proof_known: bool = False
    """False until the proof was looked for, and while the user has cleared it."""
    working_tree: Mapping[str, CitedResult] = field(default_factory=dict)
    working_tree_changed: frozenset[str] = frozenset()
    """The ids of the judges above that ran before a file last changed."""
    unreadable_run: UnreadableRun | None = None
    hidden_files_changed: bool = False
    """Whether the hidden files or the reference patch differ from those of the last run."""

    @property
    def is_empty(self) -> bool:
        return not (self.last_run or self.unreadable_run or self.last_proof or self.working_tree)

    @property
    def test_ids(self) -> list[str]:
        """The tests of the last baseline, be it a run's or a proof's."""
        baselines = []
        if self.last_run:
            baselines.append((self.last_run.run.created_at, self.last_run.task.baseline))
        if self.last_proof:
            baselines.append((self.last_proof.proof.created_at, self.last_proof.proof.baseline))
        baseline = max(baselines, key=lambda dated: dated[0].timestamp())[1] if baselines else []
        # A judge that lists its tests answers only for those, but knows where all are defined.
        tests = (test for judge in baseline for test in (*(judge.tests or ()), *judge.test_files))
        return list(dict.fromkeys(tests))
