"""A testbed on which a task is tried as it would be with other hidden files and another text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from arena_ls.ecosystems.reports.cases import Case
from arena_ls.ecosystems.reports.renaming import without_volatile_values
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.recording import Recording
from arena_ls.repository.objects import LINK, Edits, ObjectStore
from arena_ls.repository.patches.edits import write_patch
from arena_ls.repository.patches.versions import FileVersion
from arena_ls.repository.task import Task
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.scaffold.improvement.answers import UnfitDraftError
from arena_ls.scaffold.improvement.revision import PackRevision
from arena_ls.text.decoding import exact_text

JudgedTest = tuple[str, str]
"""The id of a judge, and that of a test in its report."""


@dataclass(frozen=True)
class Showing:
    """How one answer fares with the critical judges."""

    unmet: list[JudgeResult]
    cases: Mapping[JudgedTest, Case]
    """Every reported test, whether or not its judge answers for it."""
    deciding: set[JudgedTest]
    builds: bool

    def having(self, status: str) -> set[JudgedTest]:
        return {test for test, case in self.cases.items() if case.status == status}

    def new_since(self, earlier: "Showing") -> set[JudgedTest]:
        """An id that holds an address or a time is not new for having changed."""
        gone = earlier.cases.keys() - self.cases.keys()
        renamed = {(judge, without_volatile_values(name)) for judge, name in gone}
        new = self.cases.keys() - earlier.cases.keys()
        return {test for test in new if (test[0], without_volatile_values(test[1])) not in renamed}


class DraftBench:
    def __init__(
        self, testbed: Testbed, baseline: Sequence[JudgeResult], observer: Observer
    ) -> None:
        self.testbed = testbed
        self.observer = observer
        self._task = testbed.task
        self._baseline = baseline
        # The task's own objects, so that whatever reads a task finds the drafts there too.
        self.store = ObjectStore(self._task.folder)
        self.reference = testbed.read_reference() or {}
        testbed.protection.learn_from(baseline)
        self.failing_untouched = {
            (result.id, name)
            for result in baseline
            for name, status in (result.tests or {}).items()
            if status == "failed"
        }
        self.fix: Edits = testbed.protection.sort(self.reference).judged

    def task_with(self, revision: PackRevision) -> Task:
        drafted = {path: self.store.put(f.content, f.mode) for path, f in revision.tests.items()}
        manifest = self._task.manifest
        manifest = manifest.model_copy(update={"hidden": {**manifest.hidden, **drafted}})
        return replace(self._task, pack_file=revision.pack_file(), manifest=manifest)

    def use(self, task: Task) -> None:
        if task is not self.testbed.task:
            self.testbed.switch_to(task, self.testbed.guards, self.observer)
            self.testbed.read_reference()
            self.testbed.protection.learn_from(self._baseline)

    def solved(self) -> Edits:
        """The reference solution under the hidden files, which is what a drafting agent sees."""
        return {**self.fix, **self.testbed.protection.hidden_over(self.fix)}

    def file(self, edits: Edits, path: str) -> FileVersion | None:
        """As it is after the edits. Raises where no plain file could be."""
        files = {**self.testbed.workspace.files, **edits}
        blob = files.get(path)
        is_crossed = any(
            f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/")
            for other, there in files.items()
            if there and other != path
        )
        if is_crossed or (blob and blob.mode == LINK):
            raise UnfitDraftError(f"{path} is not a plain file.")
        return blob and FileVersion(blob.mode, self.testbed.workspace.store.read(blob))

    def patch(self, edits: Edits, over: Edits | None = None) -> bytes:
        """From the snapshot, or from the snapshot with `over`."""
        workspace, file = self.testbed.workspace, self.testbed.private / "draft.patch"
        files = {path: blob for path, blob in {**workspace.files, **(over or {})}.items() if blob}
        write_patch(workspace.store, files, edits, file)
        return file.read_bytes()

    def diff(self, edits: Edits, over: Edits | None = None) -> str:
        return exact_text(self.patch(edits, over)).encode(errors="replace").decode()

    def judge(self, edits: Edits) -> Showing:
        recording = Recording()
        results = judge_edits(
            self.testbed, edits, baseline=self._baseline, recording=recording
        ).judges
        self.observer.cancellation.check()
        critical = [result for result in results if result.critical]
        runs = {each.id: recording.suite_runs.get(each.id) for each in critical}
        reports = {
            judge: run.report
            for judge, run in runs.items()
            if run and not isinstance(run, FailedError)
        }
        return Showing(
            unmet=[result for result in critical if result.verdict in ("failed", "error")],
            cases={
                (judge, name): case
                for judge, report in reports.items()
                for name, case in report.cases.items()
            },
            deciding={(result.id, name) for result in critical for name in result.tests or {}},
            builds=not any(set(report.built) & report.cases.keys() for report in reports.values()),
        )
