"""What a task's installation depends on, and what is compiled ahead of its judgings."""

from pathlib import Path
from typing import NamedTuple

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.identity import digest
from arena_ls.pack.judges import RunningJudge, command_line
from arena_ls.pack.model import Pack
from arena_ls.repository.task import Task
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.guards import Guards

# Listed are the keys that do not matter, so that a new one keeps packs apart until it is added.
_NOT_FOR_SETUP = {
    *("schema_version", "id", "title", "description", "metadata", "base_commit", "prompt"),
    *("expected_changed_paths", "change_policy", "reference_solution", "wrong_solutions"),
    *("hidden_files", "protected_paths", "judges", "teardown_commands"),
    *("alternative_solutions", "harmless_mutants", "drafted_prompt"),
}
_NOT_FOR_CHECKOUT = {
    *("pack_path", "snapshot", "tags", "base_commit", "hidden"),
    *("reference", "wrong", "alternatives"),
}
_WARM_UP_MS = 30 * 60 * 1000


class WarmUp(NamedTuple):
    argv: tuple[str, ...]
    cwd: str | None
    env: tuple[tuple[str, str], ...]

    def command(self) -> Command:
        return Command(
            self.argv, self.cwd, env=dict(self.env), timeout_ms=_WARM_UP_MS, installs=True
        )


def installation_key(task: Task, guards: Guards) -> str:
    """Equal for tasks whose setup does the same, given the same files."""
    image = guards.image_for(task, Observer())
    return digest(
        [
            task.pack.model_dump(mode="json", exclude={*_NOT_FOR_SETUP, "setup_commands"}),
            [step.model_dump(exclude={"label", "id"}) for step in task.pack.setup_commands],
            task.manifest.model_dump(mode="json", exclude=_NOT_FOR_CHECKOUT),
            guards.backend.isolates,
            image and image.id,
            _repository(task, guards),
        ]
    )


def cache_scope(task: Task, guards: Guards) -> str:
    """Setup can write anything in a cache, so each repository has its own.

    So has each folder of packs from outside the repository, which a stranger may have written.
    """
    folder, checkout = Path(task.manifest.pack_path).parent, guards.user_checkout
    is_own = task.pack.repo_source == "user" and checkout and folder.is_relative_to(checkout)
    return digest([_repository(task, guards), None if is_own else str(folder)])[:16]


def warm_ups(pack: Pack, launcher: Launcher) -> list[WarmUp]:
    """Without a sandbox, a tool that has build caches uses the user's own, which are warm."""
    planners = [
        each.warm_up
        for each in TOOLCHAINS
        if each.warm_up and (launcher.sandboxed or not each.build_caches)
    ]
    found = (
        WarmUp(tuple(argv), judge.cwd, tuple(judge.env.items()))
        for judge in pack.judges
        if isinstance(judge, RunningJudge) and (line := command_line(judge))
        for plan in planners
        for argv in plan(split_command(line), launcher.root / (judge.cwd or ""))
    )
    return list(dict.fromkeys(found))


def _repository(task: Task, guards: Guards) -> str:
    source = task.pack.repo_source
    return str(guards.user_checkout) if source == "user" else source
