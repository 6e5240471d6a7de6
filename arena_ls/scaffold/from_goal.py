"""A pack from a goal in the user's words, judged by the checks that the repository has."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.runner.request import Options
from arena_ls.scaffold.expected_paths import expected_globs
from arena_ls.scaffold.health import find_health
from arena_ls.scaffold.writing import Scaffolded, check_output, readable, render, save, slug

BASIC_CHECKS = (
    "The checks show that the repository is in working order, not that the task was done "
    "(basic-checks). Add a judge that fails until it is, then remove that tag from the pack."
)
_UNCONSTRAINED = (
    "No path is expected to change, so an edit anywhere counts (scope-unconstrained). "
    "Name the paths in expectedChangedPaths."
)
_NO_CHECKS = "No build, test or lint check was found. Add a judge that runs the tests."


def pack_from_goal(
    repo: Path,
    goal: str,
    expect: Sequence[str],
    output: Path,
    *,
    test_command: str | None = None,
    force: bool = False,
    options: Options | None = None,
) -> Scaffolded:
    check_output(output, force=force)
    prompt = readable(goal)
    if not prompt:
        raise ArenaError("The goal is empty. Say what the agent is to do.")
    globs = expected_globs(repo, expect)
    health = find_health(repo, options or Options(), test_command, about=globs)
    first_line = prompt.partition("\n")[0]
    title = textwrap.shorten(first_line, 80, placeholder="...")
    pack_file = render(
        "goal",
        output,
        id=slug(prompt, "goal"),
        title=first_line[:80] if title == "..." else title,
        prompt=prompt,
        expected=globs,
        health=health,
    )
    save(pack_file, force=force)
    warnings = [*health.warnings, *([] if health.checks else [_NO_CHECKS]), BASIC_CHECKS]
    return Scaffolded(output, warnings if globs else [*warnings, _UNCONSTRAINED], health.summary)
