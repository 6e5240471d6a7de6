"""The control: the reference solution, or else the untouched snapshot, judged here and now."""

from collections.abc import Callable, Sequence

from arena_ls.ecosystems.files import is_dependency_file, is_test_file
from arena_ls.ecosystems.reports.renaming import without_volatile_values
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.recording import Recording
from arena_ls.judges.suites.regressions import known_tests
from arena_ls.pack.judges import RunningJudge
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import Control, Judgement, JudgeResult
from arena_ls.results.usage import Tokens
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import Testbed

Results = Sequence[JudgeResult]


def with_reference(
    testbed: Testbed, reference: Edits, untouched: Results, recording: Recording | None
) -> tuple[list[JudgeResult], list[JudgeResult]]:
    """The baseline, with what the reference adds to it, and the reference's own results."""
    in_full: list[Results] = []
    baseline, results = _run_control(testbed, reference, untouched, recording, in_full.append)
    informed = []
    for before, after in zip(baseline, in_full[-1], strict=True):
        new = _new_tests(testbed, before, after, reference)
        others = sorted(after.test_files.keys() - known_tests(before).keys() - new.keys())
        informed.append(
            _controlled(before, reference=after.verdict, new_tests=new, other_tests=others)
        )
    return informed, results


def allowing_for_age(before: JudgeResult) -> JudgeResult:
    """For a baseline that no control will follow: an id with a date or the like may be old."""
    dated = {name for name in before.test_files if without_volatile_values(name) != name}
    changing = before.control.changing_tests if before.control else []
    return _controlled(before, changing_tests=sorted({*changing, *dated}))


def fault_of_machine(testbed: Testbed, baseline: Results) -> str | None:
    """Why no agent should start. A cached or stored baseline does not show how things are now."""
    watched = {before.id for before in _critical(testbed, baseline) if _should_pass(before)}
    if testbed.has_passed_control or not watched:
        return None
    _, results = _run_control(testbed, testbed.read_reference(), baseline)
    for result in results:
        if result.id in watched and result.verdict != "passed":
            fault = f"{_name(testbed)} now fails the judge {result.id}. {result.message}"
            # With no verdict, the output is that of a service or of setup, and names the cause.
            outputs = [item.detail for item in result.evidence if result.verdict == "error"]
            return "\n".join(filter(None, [fault, *outputs]))
    testbed.has_passed_control = True
    return None


def judge_answer(
    testbed: Testbed,
    edits: Edits,
    *,
    baseline: Results,
    tokens: Tokens | None = None,
    may_excuse: bool = True,
    before_teardown: Callable[[Results], None] = lambda results: None,
) -> Judgement:
    """As `judge_edits`, but a critical judge's failure is an `error` if the control shares it."""
    recording = Recording()

    def judged() -> Judgement:
        return judge_edits(
            testbed,
            edits,
            baseline=baseline,
            tokens=tokens,
            before_teardown=before_teardown,
            recording=recording,
        )

    judgement = judged()
    if recording.lost_service:
        judgement = judged()
    if recording.lost_service:
        return _blamed_for_service(testbed, judgement, baseline, recording.lost_service)
    critical = {before.id: before for before in _critical(testbed, baseline)}
    excusable = {name for name in critical if may_excuse and _can_excuse(critical[name])}
    if not any(
        _is_in_doubt(result, critical[result.id])
        and (result.id in excusable or _has_lost_tests(result, critical[result.id], recording))
        for result in judgement.judges
        if result.id in critical
    ):
        return judgement
    informed, controls = _run_control(testbed, testbed.read_reference(), baseline)
    results = judgement.judges
    if informed != list(baseline) and recording.covers(testbed.task.pack.judges):
        results = judge_edits(
            testbed, edits, baseline=informed, tokens=tokens, recording=recording
        ).judges
    failing = {
        each.id: each for each in controls if each.id in excusable and each.verdict != "passed"
    }
    if failing:
        testbed.has_passed_control = False
    cause = f"{_name(testbed)} fails in the same way here, so the patch is not to blame."
    results = [
        result.model_copy(update={"verdict": "error", "message": f"{cause} {result.message}"})
        if result.id in failing and _fails_alike(result, failing[result.id])
        else result
        for result in results
    ]
    return judgement.model_copy(update={"judges": results})


def _blamed_for_service(
    testbed: Testbed, judgement: Judgement, baseline: Results, loss: str
) -> Judgement:
    """A patch that stops a service must not go unscored instead of failing."""
    _, controls = _run_control(testbed, testbed.read_reference(), baseline)
    if any(result.verdict == "error" for result in controls):
        return judgement
    cause = f"That happened twice with this patch, and not with {_name(testbed).lower()}."
    results = [
        result.model_copy(update={"verdict": "failed", "message": f"{result.message} {cause}"})
        if result.verdict == "error" and result.message == loss
        else result
        for result in judgement.judges
    ]
    return judgement.model_copy(update={"judges": results})


def _run_control(
    testbed: Testbed,
    reference: Edits | None,
    baseline: Results,
    recording: Recording | None = None,
    before_teardown: Callable[[Results], None] = lambda results: None,
) -> tuple[list[JudgeResult], list[JudgeResult]]:
    """The baseline, told which ids did not come again, and the control's results by that."""
    recording = recording or Recording()

    def judged(against: Results) -> list[JudgeResult]:
        return judge_edits(
            testbed,
            reference or {},
            baseline=against,
            before_teardown=before_teardown,
            recording=recording,
        ).judges

    results = judged(baseline)
    informed = [
        _informed(before, after, recording, is_reference=reference is not None)
        for before, after in zip(baseline, results, strict=True)
    ]
    if informed != list(baseline) and recording.covers(testbed.task.pack.judges):
        results = judged(informed)
    return informed, results


def _informed(
    before: JudgeResult, after: JudgeResult, recording: Recording, *, is_reference: bool
) -> JudgeResult:
    if before.id not in recording.suite_runs:
        return before
    earlier = before.control or Control()
    changing = sorted({*earlier.changing_tests, *_absent_tests(before, recording)})
    # Errors that begin later are the machine's, and must fail the control to be excused.
    if is_reference and earlier.reference is None:
        facts = {"reference": after.verdict, "run_errors": after.run_errors or []}
        return _controlled(before, changing_tests=changing, **facts)
    return _controlled(before, changing_tests=changing)


def _controlled(before: JudgeResult, **facts: object) -> JudgeResult:
    control = (before.control or Control()).model_copy(update=facts)
    return before.model_copy(update={"control": control})


def _absent_tests(before: JudgeResult, recording: Recording) -> set[str]:
    run = recording.suite_runs.get(before.id)
    if run is None or isinstance(run, FailedError):
        return set()
    return known_tests(before).keys() - run.report.cases.keys()


def _has_lost_tests(result: JudgeResult, before: JudgeResult, recording: Recording) -> bool:
    known, failed = known_tests(before), _failed(result)
    absent = _absent_tests(before, recording)
    return any(known[name] == "passed" or name in failed for name in absent)


def _new_tests(
    testbed: Testbed, before: JudgeResult, after: JudgeResult, reference: Edits
) -> dict[str, str]:
    """Leaves out the tests that come with the reference, which no agent would write alike."""
    protection, known = testbed.protection, known_tests(before)
    may_add_tests = any(
        is_test_file(path) or is_dependency_file(path) for path in protection.sort(reference).judged
    )

    def is_protected(name: str) -> bool:
        if file := after.test_files.get(name):
            return protection.protects(file) or protection.protects_inline_test(name, file)
        return name in known or not may_add_tests

    return {
        name: after.test_files.get(name, "")
        for name, status in (after.tests or {}).items()
        if status == "passed" and known.get(name, "skipped") == "skipped" and is_protected(name)
    }


def _critical(testbed: Testbed, baseline: Results) -> list[JudgeResult]:
    """Only a judge that runs a command can depend on the machine."""
    running = {each.id for each in testbed.task.pack.judges if isinstance(each, RunningJudge)}
    return [before for before in baseline if before.critical and before.id in running]


def _should_pass(before: JudgeResult) -> bool:
    return ((before.control and before.control.reference) or before.verdict) == "passed"


def _can_excuse(before: JudgeResult) -> bool:
    """The untouched snapshot fails a deciding judge by design, so it cannot speak for that one."""
    return bool(before.control and before.control.reference) or before.verdict == "passed"


def _is_in_doubt(result: JudgeResult, before: JudgeResult) -> bool:
    """A failure that the baseline had, word for word, and the reference mended, is the task."""
    if result.verdict != "failed":
        return False
    if before.verdict != "failed" or (_can_excuse(before) and not _should_pass(before)):
        return True
    causes = {item.message for item in result.evidence if item.kind == "test"}
    if causes:
        return not causes <= {item.message for item in before.evidence}
    return (result.message, result.evidence) != (before.message, before.evidence)


def _fails_alike(result: JudgeResult, control: JudgeResult) -> bool:
    if result.verdict != "failed":
        return False
    failed, errors = _failed(result), set(result.run_errors or ())
    if not failed:
        return result.message == control.message
    return failed <= _failed(control) and errors <= set(control.run_errors or ())


def _failed(result: JudgeResult) -> set[str]:
    return {name for name, status in (result.tests or {}).items() if status == "failed"}


def _name(testbed: Testbed) -> str:
    return "The reference solution" if testbed.task.reference else "The untouched snapshot"
