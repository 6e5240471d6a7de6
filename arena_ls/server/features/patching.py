"""Bringing an agent's patch into the user's working tree, after a preview."""

import asyncio
from pathlib import Path
from typing import Any

from arena_ls.errors import ArenaError
from arena_ls.server.homes import TrialArguments, stored_trial
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.server import Server


class ApplyArguments(TrialArguments):
    digest: str


def register(server: Server) -> None:
    server.add_command("arena.previewPatch", TrialArguments, preview_patch)
    server.add_command("arena.applyPatch", ApplyArguments, apply_patch)


async def preview_patch(server: Server, arguments: TrialArguments) -> dict[str, Any]:
    def work() -> dict[str, Any]:
        from arena_ls.server.trial_patch import preview

        patch, tree = _patch_and_tree(server, arguments)
        shown = preview(patch, tree)
        files = [
            {
                "path": change.path,
                "before": None if change.added else (tree / change.path).as_uri(),
                "after": None if change.deleted else (shown.folder / change.path).as_uri(),
            }
            for change in shown.changes
        ]
        return {"files": files, "digest": shown.digest}

    refuse_if_restricted(server)
    return await asyncio.to_thread(work)


async def apply_patch(server: Server, arguments: ApplyArguments) -> dict[str, Any]:
    def work() -> dict[str, Any]:
        from arena_ls.server.trial_patch import apply

        changes = apply(*_patch_and_tree(server, arguments), arguments.digest)
        return {"changedFiles": [change.path for change in changes]}

    refuse_if_restricted(server)
    return await asyncio.to_thread(work)


def _patch_and_tree(server: Server, arguments: TrialArguments) -> tuple[Path, Path]:
    from arena_ls.pack.load import load_pack
    from arena_ls.results.store import PATCH_FILE, runs_folder

    stored, run, trial = stored_trial(server, arguments)
    [task] = (each for each in run.tasks if each.task == trial.task)
    source = load_pack(Path(task.pack_path), stored.pack_text(task.task)).pack.repo_source
    if source.startswith("builtin://"):
        raise ArenaError(
            f"{task.task} ran on {source}, which is the pack's own repository and not yours. "
            "Changing it would change the task."
        )
    # The recorded path is out of date if the repository was moved or copied with its runs.
    holder = stored.folder.parent.parent.parent
    tree = holder if runs_folder(holder) == stored.folder.parent else Path(run.repository)
    return stored.trial_folder(trial) / PATCH_FILE, tree
