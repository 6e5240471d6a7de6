"""One way to set a project up and to check it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SetupStep:
    label: str
    command: str
    cwd: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    timeout_ms: int | None = None


@dataclass(frozen=True)
class Check:
    """A judge that runs a command."""

    id: str
    type: str
    label: str
    command: str
    cwd: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    runner: str | None = None
    """The test runner behind the command, where it is known."""
    built_by: str = ""
    """For a commit's tests, a command that must run before them, each time."""
    may_miss: bool = False
    """Whether it finds a fault only on some runs, as a race detector does."""


@dataclass(frozen=True)
class Recipe:
    setup: Sequence[SetupStep] = ()
    build: Check | None = None
    tests: Check | None = None
    lint: Check | None = None
    lint_setup: Sequence[SetupStep] = ()
    """What only the linter needs. It downloads, whatever `offline` says."""
    offline: bool = False
    """Whether this machine has all that the checks need, with no download."""
    toolchain: Mapping[str, str] = field(default_factory=dict)
    """The pack's `toolchain`, such as `{"python": "3.8"}`. Without it, PATH decides."""
    is_narrower: bool = False
    """Whether it runs only a part of an earlier recipe's tests, for where the rest do not build."""
    stricter: "Recipe | None" = None
    """What to try if a commit's tests pass before it, since the usual build may hide its fault."""
    subject: str = ""
    """Of a stricter recipe, a regex for the commit messages for which it comes first."""

    @property
    def checks(self) -> list[Check]:
        return [check for check in (self.build, self.tests, self.lint) if check]


def suite(
    command: str, cwd: str, runner: str | None, env: Mapping[str, str] | None = None
) -> Check:
    """A command that gives no report can only be judged by its exit status."""
    kind = "test-result" if runner else "command"
    return Check("tests", kind, "The tests pass", command, cwd, env or {}, runner)


def build(command: str, cwd: str) -> Check:
    return Check("build", "compilation", "The project builds", command, cwd)


def lint(command: str, cwd: str, *, reports: bool = False) -> Check:
    return Check("lint", "lint-check" if reports else "command", "Lint is clean", command, cwd)
