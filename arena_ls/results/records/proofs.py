"""The record of a proof: whether a pack's judges tell right work from wrong."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from arena_ls.errors import ArenaError
from arena_ls.results.records.evidence import Caveat, JudgeResult, Record, Verdict
from arena_ls.results.records.strength import Strength, Survivor
from arena_ls.results.store.atomic import arena_folder, write_atomically
from arena_ls.text.phrases import listed

Worth = Literal[
    "catches the defect", "guards against regressions", "fails even on the reference", "flaky"
]


class JudgeProof(Record):
    id: str
    before: Verdict
    after: Verdict | None
    """On the reference solution; None if the pack has none."""
    worth: Worth | None = None
    """None for the change policy, for a skipped judge, and where there is no reference."""
    message: str = ""
    flaky_tests: list[str] = []
    fingerprint: str = ""


class WrongSolutionProof(Record):
    name: str
    rejected_by: list[str]
    """The critical judges that failed it, the change policy aside."""
    applies: bool = True
    cause: str = ""
    """Why it does not apply, or why no judge rejects it."""

    @property
    def problem(self) -> str | None:
        if not self.applies:
            return f"The wrong solution {self.name} does not apply: {self.cause}"
        if self.rejected_by:
            return None
        said = f"No critical judge tells the wrong solution {self.name} from a right one."
        return f"{said} {self.cause}".rstrip()


class AlternativeSolutionProof(Record):
    name: str
    failed_by: list[str]
    """The critical judges that it does not pass, the change policy included."""
    applies: bool = True
    cause: str = ""
    """Why it does not apply, or what the first of those judges said."""

    @property
    def problem(self) -> str | None:
        if not self.applies:
            return f"The alternative solution {self.name} does not apply: {self.cause}"
        if not self.failed_by:
            return None
        judges = listed(self.failed_by)
        return f"The alternative solution {self.name} does not pass {judges}: {self.cause}"


class Hunk(Record):
    """A part of the reference solution."""

    path: str
    line: int
    text: str
    missed_by: list[str]
    """The judges that fail without it. If none does, the judges are weak here."""


class Proof(Record):
    schema_version: Literal["arena.proof/v1"] = "arena.proof/v1"
    task: str
    created_at: datetime
    proven: bool
    problems: list[str] = []
    """Why the pack is not proven."""
    judges: list[JudgeProof]
    wrong_solutions: list[WrongSolutionProof] = []
    alternative_solutions: list[AlternativeSolutionProof] = []
    ablation: list[Hunk] | None = None
    strength: Strength | None = None
    """From the last proof with mutants, for as long as the task is judged in the same way."""
    caveats: list[Caveat] = []
    baseline: list[JudgeResult] = []
    reference: list[JudgeResult] = []
    exam: str
    """`judging_fingerprint` of the pack: cheap to compare while the user types."""
    key: str
    """The task's `proof_key`, which also covers the snapshot, solutions and hidden files."""
    image: str | None = None
    """For a pack with a container, the image's ID, or the recipe of one that was built."""


def proof_path(home: Path, task: str) -> Path:
    return home / ".arena" / "proofs" / f"{task}.json"


def save_proof(home: Path, proof: Proof) -> None:
    arena_folder(home)
    write_atomically(proof_path(home, proof.task), proof.model_dump_json(indent=2).encode())


def known_strength(home: Path, task: str, judging_key: str, image: str | None) -> Strength | None:
    proof = load_proof(home, task)
    if proof and proof.image != image:
        return None
    return (
        proof.strength if proof and proof.strength and proof.strength.key == judging_key else None
    )


def stored_survivor(home: Path, task: str, mutant_id: str) -> Survivor:
    proof = load_proof(home, task)
    survivors = proof.strength.every_survivor if proof and proof.strength else []
    if found := next((each for each in survivors if each.id == mutant_id), None):
        return found
    known = f"It has {listed([each.id for each in survivors])}." if survivors else ""
    way_out = known or "Prove it with mutants first."
    raise ArenaError(f"The last proof of {task} has no surviving mutant {mutant_id}. {way_out}")


def load_proof(home: Path, task: str) -> Proof | None:
    """The task's last proof, current or not. One that cannot be read proves nothing."""
    try:
        return Proof.model_validate_json(proof_path(home, task).read_bytes())
    except (OSError, ValidationError):
        return None
