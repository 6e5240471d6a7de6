"""Runs a judge. The type `file-exists` is the function `rule` in `file_exists.py`, and so on."""

import errno
import logging
import time
from collections.abc import Callable
from importlib import import_module

from arena_ls.errors import CancelledError
from arena_ls.judges.commands.tidying import Tidier
from arena_ls.judges.evaluation import FailedError, MachineError, Ruling
from arena_ls.judges.protocol import Exam
from arena_ls.pack.identity import judge_fingerprint
from arena_ls.pack.judges import AnyJudge, BaseJudge
from arena_ls.results.records.evidence import JudgeResult

_MACHINE_FAULTS = {errno.EAGAIN, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOSPC}

log = logging.getLogger(__name__)


def run_judge(judge: AnyJudge, exam: Exam) -> JudgeResult:
    """Raises nothing but CancelledError."""
    rule = import_module(f"arena_ls.judges.types.{judge.type.replace('-', '_')}").rule
    return record(judge, judge.type, judge_fingerprint(judge), exam, lambda: rule(judge, exam))


def record(
    judge: BaseJudge, kind: str, fingerprint: str, exam: Exam, rule: Callable[[], Ruling]
) -> JudgeResult:
    """However the rule ends, the result keeps the judge's name, weight and criticality."""
    exam.launcher.cancellation.check()
    started = time.monotonic()
    ruling = _contained(rule)
    tidy = Tidier(exam.root, exam.launcher.temp)
    return JudgeResult(
        id=judge.id,
        label=judge.label,
        type=kind,
        critical=judge.critical,
        weight=judge.weight,
        fingerprint=fingerprint,
        duration_ms=round((time.monotonic() - started) * 1000),
        verdict=ruling.verdict,
        message=tidy.line(ruling.message),
        evidence=tidy.evidence(ruling.evidence),
        remedy=tidy.line(ruling.remedy) if ruling.remedy else None,
        tests=ruling.tests,
        test_files=ruling.test_files,
        fail_to_pass=ruling.fail_to_pass,
        pass_to_pass=ruling.pass_to_pass,
        lint=ruling.lint,
    )


def _contained(rule: Callable[[], Ruling]) -> Ruling:
    try:
        return rule()
    except CancelledError:
        raise
    except FailedError as failure:
        return failure.ruling
    except Exception as error:
        faulty = isinstance(error, OSError) and error.errno in _MACHINE_FAULTS
        if faulty or isinstance(error, MachineError):
            return Ruling("error", f"The machine could not run this judge: {error}")
        # Judges read what the patch wrote. Were a surprise an `error`, a patch could provoke one
        # and go unscored instead of failing.
        log.debug("A judge met something unexpected", exc_info=True)
        found = f"{type(error).__name__}: {error}"
        return Ruling("failed", f"Expected evidence that can be read, but met {found}")
