"""Bringing an agent's patch into the user's working tree, after a preview."""

from arena_ls.errors import ArenaError
from arena_ls.reports.view.application import described, summary
from arena_ls.runner.stored.applying import Application, carry_out, plan_application, write_preview
from arena_ls.server.jobs import refuse_if_restricted
from arena_ls.server.messages.patches import (
    AppliedPatch,
    ApplyPatchArguments,
    PatchPreview,
    PreviewPatchArguments,
)
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import stored_trial


def preview_patch(server: Server, arguments: PreviewPatchArguments) -> PatchPreview:

    application = _planned(server, arguments)
    result = summary(application, done=False)
    if application.conflicts:
        raise ArenaError(result["message"])
    folder = write_preview(application)
    for file, step in zip(result["files"], application.steps, strict=True):
        file["uri"] = (application.tree / step.path).as_uri()
        file["before"] = file["uri"] if step.current else None
        file["after"] = (folder / step.path).as_uri() if step.result else None
        file["described"] = described(step)
    return PatchPreview(**result, digest=application.digest)


def apply_patch(server: Server, arguments: ApplyPatchArguments) -> AppliedPatch:

    application = _planned(server, arguments)
    if application.digest != arguments.digest:
        raise ArenaError("Nothing was changed: the files differ from the preview. Preview again.")
    carry_out(application)
    result = summary(application, done=True)
    return AppliedPatch(**result, changed_files=[file["path"] for file in result["files"]])


def _planned(server: Server, arguments: PreviewPatchArguments) -> Application:

    refuse_if_restricted(server)
    return plan_application(*stored_trial(server, arguments), arguments.include)
