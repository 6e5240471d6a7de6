"""The checks of drafted tests and wrong solutions. Each is judged by the pack's real judges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from arena_ls.pack.judges import PatchValidationJudge, TestResultJudge
from arena_ls.repository.fairness.expectation import unstated
from arena_ls.repository.fairness.reading import task_expectations
from arena_ls.repository.objects import REGULAR, Edits
from arena_ls.repository.patches.leaks import quoted_lines
from arena_ls.repository.task import Task
from arena_ls.results.records.improvement import DraftReview
from arena_ls.runner.events import Stage
from arena_ls.runner.proof.proving import REFERENCE_RUNS
from arena_ls.runner.proof.solutions import rejecting_judges
from arena_ls.scaffold.improvement.answers import (
    MOST_TESTS,
    MOST_WRONG_SOLUTIONS,
    DraftedChange,
    Replacement,
    TestsAnswer,
    UnfitDraftError,
    applied,
)
from arena_ls.scaffold.improvement.bench import DraftBench, JudgedTest, Showing
from arena_ls.scaffold.improvement.placement import with_test
from arena_ls.scaffold.improvement.revision import (
    STILL_PASS,
    TO_PASS,
    PackRevision,
    judges_with_lists,
)
from arena_ls.scaffold.writing import readable
from arena_ls.text.phrases import listed, shortened


@dataclass(frozen=True, eq=False)
class OtherAnswer:
    """A solution other than the reference, be it right or wrong."""

    name: str
    edits: Edits
    description: str = ""


class Screening:
    """Takes the tests one by one, each on top of those that were kept."""

    def __init__(
        self,
        bench: DraftBench,
        revision: PackRevision,
        right: Sequence[OtherAnswer],
        wrong: Sequence[OtherAnswer],
        *,
        is_wary: bool = False,
    ) -> None:
        """`wrong` are answers that pass today. `is_wary` checks soundness test by test."""
        self.revision = revision
        self.reviews: list[DraftReview] = []
        self.rejected: set[OtherAnswer] = set()
        self._bench = bench
        self._right = right
        self._wrong = list(wrong)
        self._is_wary = is_wary
        self._new: set[JudgedTest] = set()
        self._passing_untouched: set[JudgedTest] = set()
        self._made: list[Replacement] = []
        self._task = bench.task_with(revision)
        bench.use(self._task)
        self._tell("Judging the reference solution")
        self._on_reference = bench.judge(bench.reference)
        if unmet := self._on_reference.unmet:
            raise UnfitDraftError(f"The reference solution now fails here. {unmet[0].message}")

    def screen(self, answer: TestsAnswer) -> None:
        """Raises if the kept tests are unsound together. A wary screening then finds which."""
        proposed = list(self._passing(answer.wrong_solutions))
        self._wrong += proposed
        for number, test in enumerate(answer.tests, start=1):
            try:
                if number > MOST_TESTS:
                    raise UnfitDraftError(f"Only {MOST_TESTS} tests are checked.")
                self._tell(f"Checking drafted test {number} of {len(answer.tests)}")
                self._keep(test)
            except UnfitDraftError as error:
                self._review("test", test.name, error.problem)
            self._bench.use(self._task)
        if self.revision.tests:
            self._settle()
        for each in proposed:
            if each in self.rejected:
                wrong = [*self.revision.wrong, (each.name, self._bench.patch(each.edits))]
                self.revision = replace(self.revision, wrong=wrong)
                self._review("wrong-solution", each.name, "A drafted test rejects it.", kept=True)
            else:
                self._review("wrong-solution", each.name, "It passes, even with the kept tests.")

    def _passing(self, drafts: Sequence[DraftedChange]) -> Iterator[OtherAnswer]:
        for number, draft in enumerate(drafts, start=1):
            try:
                if number > MOST_WRONG_SOLUTIONS:
                    raise UnfitDraftError(f"Only {MOST_WRONG_SOLUTIONS} are checked.")
                self._tell(f"Judging drafted wrong solution {number} of {len(drafts)}")
                yield self._wrong_solution(draft)
            except UnfitDraftError as error:
                self._review("wrong-solution", draft.name, error.problem)

    def _wrong_solution(self, draft: DraftedChange) -> OtherAnswer:
        bench, edits = self._bench, dict(self._bench.fix)
        contents = applied(draft.edits, lambda p: (file := bench.file(edits, p)) and file.content)
        for path, content in contents.items():
            old = bench.file(edits, path)
            edits[path] = bench.store.put(content, old.mode if old else REGULAR)
        judged = bench.testbed.protection.sort(edits).judged
        if judged == bench.fix:
            raise UnfitDraftError("What is judged of it is the reference solution.")
        if same := next((each for each in self._right if each.edits == judged), None):
            raise UnfitDraftError(f"It is {same.name}, which the pack takes for right.")
        if bench.judge(judged).unmet:
            raise UnfitDraftError("The judges reject it already.")
        return OtherAnswer(draft.name, judged)

    def _keep(self, test: DraftedChange) -> None:
        """Raises unless the test passes every check. The cheapest come first."""
        bench, edits = self._bench, [edit for edit in test.edits if edit not in self._made]
        revision = with_test(bench, self.revision, edits)
        self._check_for_source(edits)
        task = bench.task_with(revision)
        bench.use(task)
        first = bench.judge(bench.reference)
        new = first.new_since(self._on_reference)
        if failure := _failure(first, new):
            raise UnfitDraftError(f"It fails on the reference solution. {failure}")
        if new and not new & first.having("passed"):
            raise UnfitDraftError("It is skipped.")
        new &= first.having("passed")
        self._check_expectations(bench.task_with(self._listing(revision, new)))
        beaten = self._first_rejected(test, task, first, new)
        for other in self._right:
            if failure := _failure(bench.judge(other.edits), new, must_run=True):
                raise UnfitDraftError(f"It fails on {other.name}, which is right. {failure}")
        if self._is_wary:
            self._check_soundness(new)
        self._new |= new
        self.revision, self._on_reference = self._listing(revision, new), first
        self._task = bench.task_with(self.revision)
        self._made += edits
        self.rejected.add(beaten)
        names = sorted(name for _, name in new)
        self._review("test", test.name, f"It rejects {beaten.name}.", kept=True, tests=names)

    def _check_soundness(self, new: set[JudgedTest]) -> None:
        """Drafts seldom fail this, so at first it is run once for all of them."""
        bench = self._bench
        for _ in range(REFERENCE_RUNS - 1):
            if failure := _failure(bench.judge(bench.reference), new, must_run=True):
                raise UnfitDraftError(f"It is flaky on the reference solution. {failure}")
        passing = bench.judge({}).having("passed")
        if weakened := sorted(passing & bench.failing_untouched & self._on_reference.deciding):
            raise UnfitDraftError(f"It lets {weakened[0][1]} pass without the fix.")
        self._passing_untouched = passing

    def _check_for_source(self, edits: Sequence[Replacement]) -> None:
        """A test that reads the source for the fix's lines would reject every other answer."""
        patch = self._bench.diff(self._bench.fix)
        old, new = ("\n".join(getattr(edit, side) for edit in edits) for side in ("old", "new"))
        if lines := set(quoted_lines(new, patch)) - set(quoted_lines(old, patch)):
            raise UnfitDraftError(f"It repeats a line of the fix: `{shortened(min(lines), 100)}`.")

    def _check_expectations(self, task: Task) -> None:
        said = f"{task.pack.title}\n{task.pack.prompt}"
        before, after = (unstated(task_expectations(each), said) for each in (self._task, task))
        known = {part for each in before for part in each.parts}
        if added := [each.description for each in after if not known.issuperset(each.parts)]:
            raise UnfitDraftError(f"It needs {listed(added, 3)}, which the prompt does not state.")

    def _first_rejected(
        self, test: DraftedChange, task: Task, on_reference: Showing, new: set[JudgedTest]
    ) -> OtherAnswer:
        bench = self._bench
        in_order = sorted(
            self._wrong, key=lambda w: (w.name not in test.rejects, w in self.rejected)
        )
        for wrong in in_order:
            showing = bench.judge(wrong.edits)
            failed = showing.having("failed") & on_reference.having("passed")
            if showing.builds and failed & new:
                return wrong
            # A row of a table, or a case in a C program, fails under an id that was there before.
            fails_old = showing.builds and failed & on_reference.deciding
            if rejecting_judges(showing.unmet) and (fails_old or not self._has_reports):
                if wrong not in self.rejected and self._passes_without(wrong, task):
                    return wrong
                self.rejected.add(wrong)
        if new or not self._has_reports:
            raise UnfitDraftError("It rejects no wrong answer that passes today.")
        raise UnfitDraftError("No new test ran, and it rejects no wrong answer that passes today.")

    def _passes_without(self, wrong: OtherAnswer, task: Task) -> bool:
        """So that no test gets the credit for an earlier one."""
        if not self.revision.tests:
            return True
        self._bench.use(self._task)
        passes = not rejecting_judges(self._bench.judge(wrong.edits).unmet)
        self._bench.use(task)
        return passes

    @property
    def _has_reports(self) -> bool:
        suites = (TestResultJudge, PatchValidationJudge)
        return any(each.critical and isinstance(each, suites) for each in self._task.pack.judges)

    def _listing(self, revision: PackRevision, new: set[JudgedTest]) -> PackRevision:
        with_lists = judges_with_lists(self._task.pack)
        more = [(judge, TO_PASS, name) for judge, name in sorted(new) if judge in with_lists]
        return replace(revision, listed=[*revision.listed, *more])

    def _settle(self) -> None:
        """Finds the list for each test, and the other wrong answers that the tests reject."""
        if not self._is_wary:
            self._tell("Judging the reference solution and the snapshot by the kept tests")
            self._check_soundness(self._new)
        for wrong in self._wrong:
            if wrong not in self.rejected:
                self._tell(f"Judging {wrong.name} by the kept tests")
                if rejecting_judges(self._bench.judge(wrong.edits).unmet):
                    self.rejected.add(wrong)
        sorted_tests = [
            (judge, STILL_PASS if (judge, name) in self._passing_untouched else TO_PASS, name)
            for judge, _, name in self.revision.listed
        ]
        self.revision = replace(self.revision, listed=sorted_tests)

    def _review(
        self, kind: str, name: str, reason: str, *, kept: bool = False, tests: Sequence[str] = ()
    ) -> None:
        facts = {"kind": kind, "kept": kept, "reason": reason, "tests": tests}
        name = shortened(" ".join(readable(name).split()), 100)
        self.reviews.append(DraftReview.model_validate({**facts, "name": name}))

    def _tell(self, message: str) -> None:
        self._bench.observer.tell(Stage(message))


def _failure(showing: Showing, new: set[JudgedTest], *, must_run: bool = False) -> str | None:
    """A judge with lists does not yet answer for the new tests, so they are looked up."""
    if failed := sorted(new & showing.having("failed")):
        case = showing.cases[failed[0]]
        return shortened(f"{case.id}: {case.message}".removesuffix(": "), 300)
    if showing.unmet:
        return showing.unmet[0].message
    if must_run and (absent := sorted(new - showing.having("passed"))):
        return f"{absent[0][1]} did not run."
    return None
