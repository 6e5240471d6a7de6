"""Packs from the bundled templates, filled in with what the repository has."""

from itertools import count
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.request import Options
from arena_ls.scaffold.from_goal import BASIC_CHECKS
from arena_ls.scaffold.health import Health, find_health
from arena_ls.scaffold.writing import Scaffolded, check_output, render, save, slug
from arena_ls.text.phrases import some_of

TEMPLATES = {
    "repo-health": "A small improvement, judged by the checks that run here with no download.",
    "json-api": "A JSON document that must fit a schema and hold given values.",
    "snapshot": "A generator whose output must equal a stored snapshot.",
    "bug-fix": "A bug, judged by tests, with places for hidden tests and known answers.",
}


def pack_from_template(
    repo: Path,
    name: str,
    output: Path,
    *,
    test_command: str | None = None,
    force: bool = False,
    options: Options | None = None,
) -> Scaffolded:
    if name not in TEMPLATES:
        raise ArenaError(f"There is no template {name}. Choose from: {', '.join(TEMPLATES)}.")
    check_output(output, force=force)
    is_health = name == "repo-health"
    health = find_health(repo, options or Options(), test_command, offline=is_health)
    hidden = _hidden_folder(output, force=force)
    pack_file = render(name, output, health=health, hidden=hidden.name)
    if name == "snapshot":
        write_atomically(hidden / "fixtures" / "expected.txt", b"Hello, snapshot!\n")
    save(pack_file, force=force)
    if is_health:
        return Scaffolded(output, [*health.warnings, *_left_out(health)], health.summary)
    warnings = [*health.warnings, "Fill in the lines marked TODO before you run the pack."]
    if name == "bug-fix" and health.tests is None:
        warnings.append("No tests were found. Put their command in the pack.")
    return Scaffolded(output, warnings)


def _hidden_folder(output: Path, *, force: bool) -> Path:
    """An existing folder may hold another pack's files, so only `force` reuses it."""
    stem = f"{slug(output.name.partition('.')[0])}-hidden"
    folders = (output.with_name(stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if force or not folder.exists())


def _left_out(health: Health) -> list[str]:
    if not health.left_out:
        return [BASIC_CHECKS]
    commands = some_of([f"`{check.command}`" for check in health.left_out], 6)
    return [
        f"Left out, for want of tools or dependencies that are not installed: {commands}. "
        "A pack made from a goal installs them in its setup.",
        BASIC_CHECKS,
    ]
