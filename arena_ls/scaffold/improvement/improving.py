"""Improves one pack. It ends proven, or is left as it was."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime

from arena_ls.errors import ArenaError, CancelledError
from arena_ls.pack.load import read_pack_text
from arena_ls.pack.model import PackFile
from arena_ls.results.records.improvement import BlindAttempt, Go, Improvement
from arena_ls.results.records.proofs import Proof, load_proof, save_proof
from arena_ls.results.store.atomic import arena_folder, write_atomically
from arena_ls.results.store.writer import new_run_id
from arena_ls.runner.assistant import Assistant, NoAnswerError
from arena_ls.runner.comparison.planning import GuardedTask, frozen_tasks
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.proof.mutation import measure_strength
from arena_ls.runner.proof.proving import prove_on, with_strength
from arena_ls.runner.request import Options
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.scaffold.additions import write_pack
from arena_ls.scaffold.improvement.attempt import attempt_task
from arena_ls.scaffold.improvement.bench import DraftBench
from arena_ls.scaffold.improvement.drafting import Drafting, undone
from arena_ls.scaffold.improvement.planning import GOES
from arena_ls.text.phrases import counted, listed


def improve(
    pack_file: PackFile,
    assistant: Assistant,
    goes: Sequence[Go],
    options: Options,
    observer: Observer,
    *,
    most_mutants: int | None = None,
    pool: TestbedPool | None = None,
) -> Improvement:
    with ExitStack() as cleanup:
        pool = pool or cleanup.enter_context(closing(TestbedPool()))
        job = _Job(pack_file, assistant, options, observer, pool, cleanup)
        return job.run(goes, most_mutants)


class _Job:
    def __init__(
        self,
        pack_file: PackFile,
        assistant: Assistant,
        options: Options,
        observer: Observer,
        pool: TestbedPool,
        cleanup: ExitStack,
    ) -> None:
        self._original = pack_file
        self._assistant = assistant
        self._options = options
        self._observer = observer
        self._pool = pool
        self._cleanup = cleanup
        self._frozen = self._freeze(pack_file)
        folder = arena_folder(self._frozen.home) / "drafts" / pack_file.pack.id
        self._log = folder / new_run_id(datetime.now(UTC))
        self._problems: list[str] = []

    def run(self, goes: Sequence[Go], most_mutants: int | None) -> Improvement:
        assistant = self._assistant
        asked, spent = assistant.questions, assistant.cost.usd
        with self._pool.lend(self._frozen.task, self._frozen.guards, self._observer) as testbed:
            assistant.check(testbed)
            first = self._first_proof(testbed, "tests" in goes, most_mutants)
            bench = DraftBench(testbed, first.baseline, self._observer)
            drafting = Drafting(assistant, bench, first, self._log)
            drafting.revision.check_editable(goes)
            for go, draft in (("prompt", drafting.draft_prompt), ("tests", drafting.draft_tests)):
                try:
                    if go in goes:
                        draft()
                except NoAnswerError as error:
                    self._problems.append(error.problem)
            diff, prompt_diff = drafting.diff(), drafting.without_tests().diff()
        proof = None
        if diff:
            write_atomically(self._log / "drafts.diff", diff.encode(errors="replace"))
            proof = self._adopt(drafting, first)
        if proof is None and first.proven and prompt_diff not in ("", diff):
            drafting, diff = drafting.without_tests(), prompt_diff
            proof = self._adopt(drafting, first)
        changed, last = proof is not None, proof or first
        reviews = drafting.reviews if changed else undone(drafting.reviews)
        if not diff:
            self._problems += first.problems
        drafted = {name for each in reviews if each.kept for name in each.tests}
        attempt = self._attempt(last, drafted) if "attempt" in goes and last.proven else None
        total = assistant.cost.usd
        kinds = [each.kind for each in reviews if each.kept]
        return Improvement(
            task=self._original.pack.id,
            path=str(self._original.path),
            agent=assistant.name,
            changed=changed,
            proven=last.proven,
            cancelled=self._observer.cancellation.is_set(),
            summary=_summary(kinds, is_proven=last.proven),
            drafts=reviews,
            problems=list(dict.fromkeys(self._problems)),
            diff=diff if changed else "",
            survivors_before=_survivors(first),
            survivors_after=_survivors(last),
            attempt=attempt,
            goes=assistant.questions - asked,
            cost_usd=None if total is None or spent is None else round(total - spent, 6),
            answers=str(self._log) if self._log.exists() else None,
        )

    def _freeze(self, pack_file: PackFile) -> GuardedTask:
        tasks = frozen_tasks([pack_file], self._options, self._observer)
        return self._cleanup.enter_context(tasks)[0]

    def _first_proof(self, testbed: Testbed, drafts_tests: bool, most_mutants: int | None) -> Proof:
        """Raises, before anything is spent, if more is amiss than a test could mend."""
        task, home = self._frozen.task, self._frozen.home
        proof = load_proof(home, task.pack.id)
        if proof is None or proof.key != task.proof_key or not proof.proven:
            proof = prove_on(testbed, self._frozen, self._observer, ablate=False)
        mendable = {each.problem for each in proof.wrong_solutions if each.applies and drafts_tests}
        if others := [problem for problem in proof.problems if problem not in mendable]:
            lines = [f"{task.pack.id} is not proven, so no draft could be checked:", *others]
            raise ArenaError("\n  ".join(lines) + "\nNo agent was started.")
        if proof.strength and (not drafts_tests or (most_mutants or 0) <= proof.strength.mutants):
            proof = with_strength(proof, proof.strength.in_view_of(task.pack))
        elif drafts_tests and most_mutants != 0:
            strength = measure_strength(testbed, proof, self._observer, most_mutants)
            proof = with_strength(proof, strength)
        save_proof(home, proof)
        return proof

    def _adopt(self, drafting: Drafting, first: Proof) -> Proof | None:
        """Writes the pack last, and only if it is proven, so that until then it is as it was."""
        revised, path = drafting.revision.pack_file(), self._original.path
        with drafting.revision.files_written() as written:
            frozen, proof = self._freeze(revised), first
            if frozen.task.proof_key != first.key:
                with self._pool.lend(frozen.task, frozen.guards, self._observer) as testbed:
                    proof = prove_on(testbed, frozen, self._observer, ablate=False)
            if not proof.proven:
                self._problems += [f"With the drafts: {each}" for each in proof.problems]
                return None
            self._observer.cancellation.check()
            if read_pack_text(path) != self._original.text:
                self._problems.append(f"{path.name} was edited meanwhile, so it is not replaced.")
                return None
            write_pack(path, revised.text)
            written.clear()
        if strength := first.strength:
            # Tests were only added, so what they rejected before, they still reject.
            left = [each for each in strength.survivors if each.id not in drafting.rejected]
            facts = {"survivors": left, "key": frozen.task.judging_key}
            proof = with_strength(proof, strength.model_copy(update=facts))
        save_proof(frozen.home, proof)
        self._frozen = frozen
        return proof

    def _attempt(self, proof: Proof, drafted: set[str]) -> BlindAttempt:
        """The pack is written by now, so that whatever happens here, its diff must be shown."""
        frozen, patch = self._frozen, self._log / "attempt.patch"
        try:
            with self._pool.lend(frozen.task, frozen.guards, self._observer) as testbed:
                testbed.read_reference()
                self._observer.tell(Stage(f"Asking {self._assistant.name} to {GOES['attempt']}"))
                return attempt_task(self._assistant, testbed, proof.baseline, drafted, patch)
        except CancelledError:
            return BlindAttempt(solved=None, reason="It was cancelled.")
        except ArenaError as error:
            return BlindAttempt(solved=None, reason=error.problem)


def _survivors(proof: Proof) -> int | None:
    return len(proof.strength.survivors) if proof.strength else None


def _summary(kept: Sequence[str], *, is_proven: bool) -> str:
    if not kept:
        return f"The pack is as it was, and {'proven' if is_proven else 'not proven'}."
    nouns = {"test": "test", "wrong-solution": "wrong solution"}
    gains = ["a drafted prompt"] * ("prompt" in kept)
    gains += [counted(kept.count(k), f"drafted {noun}") for k, noun in nouns.items() if k in kept]
    return f"The pack has gained {listed(gains)}, and is proven."
