"""The record of a mutation audit: which small breaks of the reference the judges let through."""

from collections.abc import Sequence
from typing import Literal

from arena_ls.pack.model import Pack
from arena_ls.results.records.evidence import Record
from arena_ls.text.phrases import counted


class Survivor(Record):
    """A mutant of the reference solution that every critical judge passes."""

    id: str
    path: str
    line: int
    """Counted from 1, in the file as the reference solution leaves it."""
    change: str
    diff: str
    """From the reference solution to the mutant."""
    patch: str
    """From the snapshot to the mutant: the whole wrong answer."""
    patch_encoding: Literal["utf-8", "latin-1"] = "utf-8"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def patch_bytes(self) -> bytes:
        return self.patch.encode(self.patch_encoding)

    def is_settled_in(self, pack: Pack) -> bool:
        """Whether the pack calls it harmless, or has it as a wrong solution, which is so named."""
        saved = (solution.patch or "" for solution in pack.wrong_solutions)
        is_saved = any(f"mutant-{self.id}" in name for name in saved)
        return is_saved or any(each.id == self.id for each in pack.harmless_mutants)


class Strength(Record):
    mutants: int
    """How many were judged. One that does not compile is not among them."""
    possible: int
    """How many there are, less those that were found not to compile."""
    survivors: list[Survivor] = []
    settled: list[Survivor] = []
    """The survivors that the pack calls harmless, or has as wrong solutions."""
    judge: str | None = None
    """The deciding judge, which is the one to strengthen."""
    key: str
    """The task's `judging_key`. Other solutions do not change what was found."""

    @property
    def every_survivor(self) -> Sequence[Survivor]:
        return sorted([*self.survivors, *self.settled], key=lambda each: (each.path, each.line))

    def in_view_of(self, pack: Pack) -> "Strength":
        """With the survivors sorted by what the pack says of them now."""
        settled = [each for each in self.every_survivor if each.is_settled_in(pack)]
        others = [each for each in self.every_survivor if each not in settled]
        return self.model_copy(update={"survivors": others, "settled": settled})

    @property
    def summary(self) -> str:
        if not self.mutants:
            why = f"none of {self.possible} could be judged"
            if not self.possible:
                why = "the reference solution changes no code that can be mutated"
            return f"The judges' strength is unknown: {why}."
        rejected = self.mutants - len(self.every_survivor)
        said = f"The judges reject {rejected} of {counted(self.mutants, 'mutant')} tried"
        said += f", of {self.possible} possible"
        return f"{said}; the pack accounts for {len(self.settled)}." if self.settled else f"{said}."
