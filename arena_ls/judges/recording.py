"""What one judging ran, so that a judge with other lists of tests can rule on the same reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from arena_ls.execution.process.command import Completed
from arena_ls.judges.evaluation import FailedError
from arena_ls.pack.identity import digest, judge_fingerprint
from arena_ls.pack.judges import AnyJudge, PatchValidationJudge, TestResultJudge, command_line
from arena_ls.results.records.evidence import JudgeResult

if TYPE_CHECKING:
    from arena_ls.judges.suites.running import SuiteRun

_HOW_A_SUITE_RUNS = {
    "id",
    "cwd",
    "env",
    "env_allow_list",
    "format",
    "network",
    "report_file",
    "timeout_ms",
}


@dataclass
class Recording:
    """It belongs to one patch on one testbed."""

    commands: list[Completed] = field(default_factory=list)
    suite_runs: dict[str, "SuiteRun | FailedError"] = field(default_factory=dict)
    """By judge."""
    results: dict[str, JudgeResult] = field(default_factory=dict)
    lost_service: str | None = None
    """If a service stopped under the judges, the message of those that it left with no verdict."""
    _keys: list[str] | None = None

    def covers(self, judges: Sequence[AnyJudge]) -> bool:
        """Whether these judges would run just what was recorded."""
        suites = {judge.id for judge in judges if _runs_a_suite(judge)}
        is_whole = bool(self.results) and suites <= self.suite_runs.keys()
        return is_whole and not self.lost_service and self._keys == list(map(_key, judges))

    def start(self, judges: Sequence[AnyJudge]) -> None:
        self.commands, self.suite_runs, self.results = [], {}, {}
        self.lost_service = None
        self._keys = list(map(_key, judges))

    def suite_run(self, judge_id: str, run: Callable[[], "SuiteRun"]) -> "SuiteRun":
        """Calls `run` only the first time."""
        if judge_id not in self.suite_runs:
            try:
                self.suite_runs[judge_id] = run()
            except FailedError as failure:
                self.suite_runs[judge_id] = failure
        outcome = self.suite_runs[judge_id]
        if isinstance(outcome, FailedError):
            raise outcome
        return outcome


def _runs_a_suite(judge: AnyJudge) -> bool:
    return isinstance(judge, TestResultJudge | PatchValidationJudge)


def _key(judge: AnyJudge) -> str:
    if not _runs_a_suite(judge):
        return digest([judge.id, judge.label, judge_fingerprint(judge)])
    return digest([command_line(judge), judge.model_dump(mode="json", include=_HOW_A_SUITE_RUNS)])
