"""Setup from the bare snapshot, with a patch's files in place."""

from arena_ls.execution.launcher import Launcher
from arena_ls.repository.git import GitError
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import Verdict
from arena_ls.runner.trial.steps import StepFailure, changes_dependencies, run_setup
from arena_ls.runner.trial.testbed import Testbed


class UnjudgeableError(Exception):
    """The workspace cannot be made ready. The verdict says whether the patch is to blame."""

    def __init__(self, verdict: Verdict, message: str, output: str = "") -> None:
        super().__init__(message)
        self.verdict = verdict
        self.output = output


def failed_setup(
    verdict: Verdict, when: str, failure: StepFailure, note: str = ""
) -> UnjudgeableError:
    message = f"Expected setup to succeed, but it failed {when}{note}: {failure.heading()}"
    return UnjudgeableError(verdict, message, failure.output)


def set_up_afresh(
    testbed: Testbed, edits: Edits, launcher: Launcher | None = None
) -> StepFailure | None:
    undo_setup(testbed, edits)
    return run_setup(testbed.setup_steps, launcher or testbed.launcher)


def undo_setup(testbed: Testbed, edits: Edits) -> None:
    """Leaves the bare snapshot, with those of the edits that setup would not make itself."""
    redone = testbed.undo_setup()
    early = [path for path in edits if path not in redone or changes_dependencies([path])]
    write_edits(testbed, {path: edits[path] for path in early})


def write_edits(testbed: Testbed, edits: Edits) -> None:
    """A patch can make this fail, so it counts as a failure and not as an unscored trial."""
    try:
        testbed.workspace.write(edits)
    except (GitError, PermissionError) as error:
        message = f"Expected a usable workspace, but its files cannot be written: {error}"
        raise UnjudgeableError("failed", message.partition("\n")[0]) from None
