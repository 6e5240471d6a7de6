"""Runs a judge. The type `file-exists` is `evaluate` in `types/file_exists.py`, and so on."""

import errno
import logging
import time
from collections.abc import Callable
from importlib import import_module

from arena_ls.errors import CancelledError
from arena_ls.execution.backends.errors import BackendError
from arena_ls.judges.commands.tidying import Tidier
from arena_ls.judges.evaluation import Evaluation, FailedError, MachineError
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.identity import judge_fingerprint
from arena_ls.pack.judges import AnyJudge, BaseJudge
from arena_ls.results.records.evidence import JudgeResult

_MACHINE_FAULTS = {errno.EAGAIN, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOSPC}

log = logging.getLogger(__name__)


def run_judge(judge: AnyJudge, context: JudgeContext) -> JudgeResult:
    """Raises nothing but CancelledError."""
    evaluate = import_module(f"arena_ls.judges.types.{judge.type.replace('-', '_')}").evaluate
    return record(
        judge, judge.type, judge_fingerprint(judge), context, lambda: evaluate(judge, context)
    )


def record(
    judge: BaseJudge,
    kind: str,
    fingerprint: str,
    context: JudgeContext,
    evaluate: Callable[[], Evaluation],
) -> JudgeResult:
    """However `evaluate` ends, the result keeps the judge's name, weight and criticality."""
    context.launcher.cancellation.check()
    started = time.monotonic()
    evaluation = _contained(evaluate)
    tidy = Tidier(context.root, context.launcher.temp)
    return JudgeResult(
        id=judge.id,
        label=judge.label,
        type=kind,
        critical=judge.critical,
        weight=judge.weight,
        fingerprint=fingerprint,
        duration_ms=round((time.monotonic() - started) * 1000),
        verdict=evaluation.verdict,
        message=tidy.line(evaluation.message),
        evidence=tidy.evidence(evaluation.evidence),
        remedy=tidy.line(evaluation.remedy) if evaluation.remedy else None,
        tests=evaluation.tests,
        test_files=evaluation.test_files,
        run_errors=evaluation.run_errors,
        fail_to_pass=evaluation.fail_to_pass,
        pass_to_pass=evaluation.pass_to_pass,
        lint=evaluation.lint,
    )


def _contained(evaluate: Callable[[], Evaluation]) -> Evaluation:
    try:
        return evaluate()
    except CancelledError:
        raise
    except FailedError as failure:
        return failure.evaluation
    except Exception as error:
        faulty = isinstance(error, OSError) and error.errno in _MACHINE_FAULTS
        if faulty or isinstance(error, MachineError | BackendError):
            return Evaluation("error", f"The machine could not run this judge: {error}")
        # Judges read what the patch wrote. Were a surprise an `error`, a patch could provoke one
        # and go unscored instead of failing.
        log.debug("A judge met something unexpected", exc_info=True)
        found = f"{type(error).__name__}: {error}"
        return Evaluation("failed", f"Expected evidence that can be read, but met {found}")
