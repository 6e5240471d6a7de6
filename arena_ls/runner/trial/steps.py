"""Setup and teardown steps."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import DEFAULT_TIMEOUT_MS, Command
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.model import Step

_NO_ENSUREPIP = "not created successfully because ensurepip is not"
"""What `python -m venv` prints on Debian and Ubuntu, whose Python comes without pip."""
_SHOWN_LINES = 20
_DEPENDENCY_FILES = """
    package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock
    bun.lock bun.lockb pyproject.toml setup.py setup.cfg *requirements*.txt constraints*.txt uv.lock
    poetry.lock pdm.lock pylock*.toml Pipfile Pipfile.lock go.mod go.sum Cargo.toml Cargo.lock
    Gemfile Gemfile.lock pom.xml build.gradle build.gradle.kts composer.json composer.lock
"""


def run_setup(
    steps: Sequence[Step], launcher: Launcher, announce: Callable[[Step], None] = lambda step: None
) -> str | None:
    """Runs the steps until one fails, and says how it did."""
    for step in steps:
        announce(step)
        if failure := _run_step(step, launcher, network=True):
            return failure
    return None


def run_teardown(steps: Sequence[Step], launcher: Launcher) -> list[str]:
    """Runs every step. Their failures are noted, and are never the agent's."""
    return [failure for step in steps if (failure := _run_step(step, launcher, network=False))]


def changes_dependencies(paths: Iterable[str]) -> bool:
    patterns = _DEPENDENCY_FILES.split()
    return any(
        "/requirements/" in f"/{path}"
        or any(fnmatchcase(path.rpartition("/")[2], pattern) for pattern in patterns)
        for path in paths
    )


def _run_step(step: Step, launcher: Launcher, *, network: bool) -> str | None:
    timeout_ms = DEFAULT_TIMEOUT_MS if step.timeout_ms is None else step.timeout_ms
    completed = launcher.run(
        Command(
            split_command(step.command),
            cwd=step.cwd,
            pass_env=step.env_allow_list,
            env=step.env,
            timeout_ms=timeout_ms,
            network=network,
        )
    )
    if completed.exit_code == 0:
        return None
    how = {
        "timed-out": f"did not end within {timeout_ms} ms (raise its timeoutMs)",
        "not-started": "could not start",
    }.get(completed.ending, f"exited with status {completed.exit_code}")
    if _NO_ENSUREPIP in completed.stdout:
        return f"“{step.label}” needs the system package python3-venv. Install it, and try again."
    output = f"{completed.stdout}\n{completed.stderr}".strip().splitlines()[-_SHOWN_LINES:]
    heading = f"“{step.label}” ({step.command.strip()}) {how}{':' if output else '.'}"
    return "\n".join([heading, *(f"  {line[:400]}" for line in output)])
