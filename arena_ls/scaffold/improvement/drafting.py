"""The two goes in which the agent drafts. It sees the reference solution and the hidden tests."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path

from arena_ls.repository.fairness.reading import task_expectations
from arena_ls.repository.objects import Edits
from arena_ls.repository.patches.edits import apply_patch
from arena_ls.results.records.improvement import DraftReview, Go
from arena_ls.results.records.proofs import Proof
from arena_ls.results.records.strength import Survivor
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.assistant import Answer, Assistant
from arena_ls.runner.events import Stage
from arena_ls.scaffold.improvement.answers import PromptAnswer, TestsAnswer, UnfitDraftError
from arena_ls.scaffold.improvement.bench import DraftBench
from arena_ls.scaffold.improvement.planning import GOES
from arena_ls.scaffold.improvement.prompts import checked_prompt
from arena_ls.scaffold.improvement.questions import prompt_question, tests_question
from arena_ls.scaffold.improvement.revision import PackRevision
from arena_ls.scaffold.improvement.screening import OtherAnswer, Screening


class Drafting:
    """Gathers what is kept in `revision`. It changes nothing of the user's."""

    def __init__(self, assistant: Assistant, bench: DraftBench, proof: Proof, log: Path) -> None:
        self._assistant = assistant
        self._bench = bench
        self._proof = proof
        self._log = log
        self._task = bench.testbed.task
        self._solved = bench.solved()
        self._fix = bench.diff(bench.fix)
        self._tests = bench.diff(self._solved, over=bench.fix)
        self.revision = PackRevision(self._task.pack_file, assistant.name)
        self.reviews: list[DraftReview] = []
        self.rejected: set[str] = set()
        """The ids of the surviving mutants that the kept tests reject."""

    def draft_prompt(self) -> None:
        pack, needed = self._task.pack, task_expectations(self._task)
        question = prompt_question(pack, self._fix, self._tests, needed)
        answer = self._ask("prompt", question, PromptAnswer)
        try:
            wording = checked_prompt(answer, pack, self._fix, self._tests, needed)
        except UnfitDraftError as error:
            kept, reason = False, error.problem
        else:
            kept, reason = True, "It quotes no code of the fix, and gives what the tests need."
            self.revision = replace(self.revision, wording=wording)
        self.reviews.append(DraftReview(kind="prompt", name="prompt", kept=kept, reason=reason))

    def draft_tests(self) -> None:
        strength = self._proof.strength
        survivors = strength.survivors if strength else []
        mutants = {each.id: self._mutant(each) for each in survivors}
        wrong = [*self._passing_wrong_solutions(), *mutants.values()]
        right = list(self._right_answers())
        # Before the agent is paid, since this finds a machine on which the reference now fails.
        screening = Screening(self._bench, self.revision, right, wrong)
        question = tests_question(self.revision.pack_file().pack, self._fix, self._tests, wrong)
        answer = self._ask("tests", question, TestsAnswer)
        try:
            screening.screen(answer)
        except UnfitDraftError:
            screening = Screening(self._bench, self.revision, right, wrong, is_wary=True)
            screening.screen(answer)
        self.revision = screening.revision
        self.reviews += screening.reviews
        self.rejected = {name for name, each in mutants.items() if each in screening.rejected}

    def without_tests(self) -> "Drafting":
        """Only the prompt, which cannot undo a proof."""
        rest = copy(self)
        rest.revision = replace(self.revision, tests={}, lenders=(), listed=(), wrong=())
        rest.reviews = [each for each in self.reviews if each.kind == "prompt"]
        rest.reviews += undone([each for each in self.reviews if each.kind != "prompt"])
        rest.rejected = set()
        return rest

    def diff(self) -> str:
        """Tests are shown where they run, against the hidden files that they add to."""
        revision, store = self.revision, self._bench.store
        old, new = revision.original, revision.pack_file()
        edits = {path: store.put(file.content, file.mode) for path, file in revision.tests.items()}
        parts = [_text_diff(old.path, old.text, new.text), self._bench.diff(edits, self._solved)]
        for name, patch in revision.patches().items():
            parts.append(_text_diff(Path(name), None, patch.decode(errors="replace")))
        return "".join(parts)

    def _ask(self, go: Go, question: str, form: type[Answer]) -> Answer:
        testbed = self._bench.testbed
        self._bench.observer.tell(Stage(f"Asking {self._assistant.name} to {GOES[go]}"))
        write_atomically(self._log / f"{go}-question.md", question.encode(errors="replace"))
        testbed.workspace.write(self._solved)
        return self._assistant.ask(testbed, question, form, copy=self._log / f"{go}-answer.json")

    def _passing_wrong_solutions(self) -> Iterator[OtherAnswer]:
        for patch, judged in zip(self._task.wrong, self._proof.wrong_solutions, strict=True):
            if not judged.rejected_by:
                edits = self._judged(patch.read_bytes())
                described = f"In place of the reference solution:\n\n{self._bench.diff(edits)}"
                yield OtherAnswer(judged.name, edits, described)

    def _right_answers(self) -> Iterator[OtherAnswer]:
        for each in self._task.manifest.alternatives:
            yield OtherAnswer(each.name, self._judged((self._task.folder / each.file).read_bytes()))
        harmless = {each.id for each in self._task.pack.harmless_mutants}
        settled = self._proof.strength.settled if self._proof.strength else []
        yield from (self._mutant(each) for each in settled if each.id in harmless)

    def _mutant(self, survivor: Survivor) -> OtherAnswer:
        described = (
            f"The reference solution with one change, which may be harmless. {survivor.place}: "
            f"{survivor.change}\n\n{survivor.diff}"
        )
        return OtherAnswer(f"mutant {survivor.id}", self._judged(survivor.patch_bytes), described)

    def _judged(self, patch: bytes) -> Edits:
        testbed = self._bench.testbed
        edits = apply_patch(testbed.workspace.store, testbed.workspace.files, patch)
        return testbed.protection.sort(edits).judged


def undone(reviews: Sequence[DraftReview]) -> list[DraftReview]:
    facts = {"kept": False, "reason": "It passed its own checks, but the pack cannot take it."}
    return [each.model_copy(update=facts) if each.kept else each for each in reviews]


def _text_diff(path: Path, old: str | None, new: str) -> str:
    before, after = (
        text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
        for text in (old, new)
    )
    names = "/dev/null" if old is None else f"a/{path.name}", f"b/{path.name}"
    lines = list(unified_diff(before, after, *names, lineterm=""))
    header = [f"diff --git a/{path.name} b/{path.name}", *["new file mode 100644"] * (old is None)]
    return "\n".join([*header, *lines, ""]) if lines else ""
