"""`task.toml`."""

from collections.abc import Iterable
from fnmatch import filter as matching
from math import ceil

import tomli_w

from arena_ls import __version__
from arena_ls.execution.process.command import DEFAULT_TIMEOUT_MS
from arena_ls.integrations.harbor.rendering import WORKDIR
from arena_ls.pack.judges import RunningJudge
from arena_ls.pack.model import Pack, Step
from arena_ls.repository.objects import ALWAYS_IGNORED, Files
from arena_ls.repository.task import Task
from arena_ls.runner.request import Comparison

_SPARE_SECONDS = 900


def task_config(task: Task, files: Files) -> str:
    pack = task.pack
    running = [judge for judge in pack.judges if isinstance(judge, RunningJudge)]
    setup = _seconds(pack.setup_commands)
    judging = _seconds([*running, *pack.teardown_commands])
    needs_network = pack.setup_commands or any(judge.network for judge in running)
    image = {"workdir": WORKDIR, "build_timeout_sec": setup + _SPARE_SECONDS}
    return tomli_w.dumps(
        {
            "schema_version": "1.4",
            "artifacts": [{"source": WORKDIR, "exclude": _excluded_names(files)}],
            "task": {"name": f"arena-ls/{pack.id}", "description": pack.title.strip()},
            "metadata": {**_labels(pack), "arena": _origin(task)},
            "agent": {"timeout_sec": Comparison.agent_timeout_ms // 1000},
            "environment": image,
            "verifier": {
                "environment_mode": "separate",
                # Our own limits must expire first, since they give a verdict. The snapshot, the
                # reference and the work are each judged, and either patch can repeat setup twice.
                "timeout_sec": 5 * setup + 3 * judging + _SPARE_SECONDS,
                "environment": {
                    **image,
                    "network_mode": "public" if needs_network else "no-network",
                },
            },
        }
    )


def _seconds(commands: Iterable[Step | RunningJudge]) -> int:
    return ceil(sum(command.timeout_ms or DEFAULT_TIMEOUT_MS for command in commands) / 1000)


def _excluded_names(files: Files) -> list[str]:
    """Names that no patch holds, less tracked ones, whose absence would count as a deletion."""
    tracked = {name for path in files for name in path.split("/")}
    # `.arena` holds the record of what setup did.
    unused = [name for name in ALWAYS_IGNORED if name != ".arena" and not matching(tracked, name)]
    return [".git", *unused]


def _labels(pack: Pack) -> dict[str, object]:
    return (
        pack.metadata.model_dump(include={"difficulty", "tags"}, exclude_none=True)
        if pack.metadata
        else {}
    )


def _origin(task: Task) -> dict[str, str]:
    origin = {"version": __version__, "identity": task.identity, "snapshot": task.manifest.snapshot}
    return origin | ({"base_commit": commit} if (commit := task.manifest.base_commit) else {})
