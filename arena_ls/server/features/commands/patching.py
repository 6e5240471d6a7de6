"""Bringing an agent's patch into the user's working tree, after a preview."""

import asyncio
from typing import TYPE_CHECKING, Any, Literal

from arena_ls.errors import ArenaError
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import TrialArguments, stored_trial

if TYPE_CHECKING:
    from arena_ls.runner.stored.applying import Application


class PreviewArguments(TrialArguments):
    include: Literal["judged", "new-tests", "all"] = "judged"


class ApplyArguments(PreviewArguments):
    digest: str


def register(server: Server) -> None:
    server.add_command("arena.previewPatch", PreviewArguments, preview_patch)
    server.add_command("arena.applyPatch", ApplyArguments, apply_patch)


async def preview_patch(server: Server, arguments: PreviewArguments) -> dict[str, Any]:
    refuse_if_restricted(server)
    return await asyncio.to_thread(_preview, server, arguments)


async def apply_patch(server: Server, arguments: ApplyArguments) -> dict[str, Any]:
    refuse_if_restricted(server)
    return await asyncio.to_thread(_apply, server, arguments)


def _preview(server: Server, arguments: PreviewArguments) -> dict[str, Any]:
    from arena_ls.reports.view.application import described, summary
    from arena_ls.runner.stored.applying import write_preview

    application = _planned(server, arguments)
    told = summary(application, done=False)
    if application.conflicts:
        raise ArenaError(told["message"])
    folder = write_preview(application)
    for file, step in zip(told["files"], application.steps, strict=True):
        file["uri"] = (application.tree / step.path).as_uri()
        file["before"] = file["uri"] if step.current else None
        file["after"] = (folder / step.path).as_uri() if step.result else None
        file["described"] = described(step)
    return {**told, "digest": application.digest}


def _apply(server: Server, arguments: ApplyArguments) -> dict[str, Any]:
    from arena_ls.reports.view.application import summary
    from arena_ls.runner.stored.applying import carry_out

    application = _planned(server, arguments)
    if application.digest != arguments.digest:
        raise ArenaError("Nothing was changed: the files differ from the preview. Preview again.")
    carry_out(application)
    told = summary(application, done=True)
    return {**told, "changedFiles": [file["path"] for file in told["files"]]}


def _planned(server: Server, arguments: PreviewArguments) -> "Application":
    from arena_ls.runner.stored.applying import plan_application

    return plan_application(*stored_trial(server, arguments), arguments.include)
