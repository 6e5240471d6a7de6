"""Setup and teardown steps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from arena_ls.ecosystems.failures import telling_lines
from arena_ls.ecosystems.files import is_dependency_file
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.ecosystems.servers import refuses_root
from arena_ls.errors import ArenaError
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import DEFAULT_TIMEOUT_MS, Command, ProcessEnding
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.model import Step

_SHOWN_LINES = 20


@dataclass(frozen=True)
class StepFailure:
    step: Step
    ending: ProcessEnding
    exit_code: int | None
    output: str
    """The first error and the last lines, indented."""
    missing_package: str | None = None
    """A system package whose absence explains the failure."""

    def heading(self, *, advice: bool = True) -> str:
        """`advice` names a key of the pack, so it is for a pack that the user can edit."""
        label = f"“{self.step.label}”"
        if package := self.missing_package:
            return f"{label} needs the system package {package}. Install it, and try again."
        hint = " (raise its timeoutMs)" if advice else ""
        how = {
            "timed-out": f"did not end within {_timeout_ms(self.step)} ms{hint}",
            "not-started": "could not start",
        }.get(self.ending, f"exited with status {self.exit_code}")
        return f"{label} ({self.step.command.strip()}) {how}{'' if self.output else '.'}"

    def describe(self, *, advice: bool = True) -> str:
        heading = self.heading(advice=advice)
        return f"{heading}:\n{self.output}" if self.output else heading

    def redacted(self, redact: Callable[[str], str]) -> "StepFailure":
        texts = {"label": redact(self.step.label), "command": redact(self.step.command)}
        return replace(self, step=self.step.model_copy(update=texts), output=redact(self.output))


class SetupError(ArenaError):
    """A setup step failed on the untouched snapshot."""

    def __init__(self, task_id: str, failure: StepFailure) -> None:
        super().__init__(f"{task_id} cannot run: its setup step {failure.describe()}")
        self.task_id, self.failure = task_id, failure

    def __reduce__(self) -> tuple[object, ...]:
        # A cluster's worker sends its errors back pickled.
        return SetupError, (self.task_id, self.failure)


def run_setup(
    steps: Sequence[Step], launcher: Launcher, announce: Callable[[Step], None] = lambda step: None
) -> StepFailure | None:
    """Runs the steps until one fails."""
    for step in steps:
        announce(step)
        if failure := _run_step(step, launcher, network=True):
            return failure
    return None


def run_teardown(steps: Sequence[Step], launcher: Launcher) -> list[str]:
    """Runs every step. Their failures are noted, and are never the agent's."""
    try:
        failures = [_run_step(step, launcher, network=False) for step in steps]
    except BackendError as error:
        return [error.problem]
    return [failure.describe() for failure in failures if failure]


def changes_dependencies(paths: Iterable[str]) -> bool:
    return any(map(is_dependency_file, paths))


def _timeout_ms(step: Step) -> int:
    return DEFAULT_TIMEOUT_MS if step.timeout_ms is None else step.timeout_ms


def _run_step(step: Step, launcher: Launcher, *, network: bool) -> StepFailure | None:
    command = Command(
        split_command(step.command),
        cwd=step.cwd,
        pass_env=step.env_allow_list,
        env=step.env,
        timeout_ms=_timeout_ms(step),
        network=network,
        installs=network,
    )
    completed = launcher.run(command)
    if completed.exit_code and refuses_root(completed.stderr):
        completed = launcher.run(replace(command, unprivileged=True))
    if completed.exit_code == 0:
        return None
    for sign, package in (pair for each in TOOLCHAINS for pair in each.missing_packages):
        if sign in completed.stdout:
            return StepFailure(step, completed.ending, completed.exit_code, "", package)
    lines = telling_lines(f"{completed.stdout}\n{completed.stderr}".strip(), _SHOWN_LINES)
    output = "\n".join(f"  {line}" for line in lines)
    return StepFailure(step, completed.ending, completed.exit_code, output)
