"""Why a command failed, as an error answer."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from lsprotocol import types
from pydantic import Field
from pygls.exceptions import JsonRpcException

from arena_ls.errors import ArenaError
from arena_ls.remedies import Action, for_editor
from arena_ls.server.messages.base import Outgoing

FailureReason = Literal["failed", "declined", "restricted", "busy", "bug"]


class OfferedRemedy(Outgoing):
    """A way out, for a client that can offer a button."""

    action: Action
    subject: str = Field(description="A program's name, a run's folder, or empty.")


class FailureData(Outgoing):
    """The `data` of error -32803: the command could not be done."""

    reason: FailureReason = Field(
        description="`busy`: a run, or else the same command, is under way on that pack."
    )
    remedy: OfferedRemedy | None = Field(None, description="Only with `failed`, and not always.")


class NotRunError(ArenaError):
    """Nothing is wrong with the request, but it may not run. A client can stay quiet about it."""

    def __init__(self, reason: Literal["declined", "restricted", "busy"], message: str) -> None:
        super().__init__(message)
        self.reason = reason


def request_failed(
    message: str, reason: FailureReason, remedy: OfferedRemedy | None = None
) -> JsonRpcException:
    code = types.LSPErrorCodes.RequestFailed.value
    data = FailureData(reason=reason, remedy=remedy).model_dump(exclude_none=True)
    return JsonRpcException(message, code=code, data=data)


def command_failed(error: ArenaError | OSError, folders: Iterable[Path]) -> JsonRpcException:
    """The error in the editor's terms, with its remedy for a client that can offer a button."""
    message = with_short_paths(explained(error), folders)
    if isinstance(error, ArenaError) and error.remedy:
        return request_failed(message, "failed", OfferedRemedy(**error.remedy._asdict()))
    return request_failed(message, "failed")


def explained(error: ArenaError | OSError) -> str:
    return for_editor(error.problem, error.remedy) if isinstance(error, ArenaError) else str(error)


def with_short_paths(message: str, folders: Iterable[Path]) -> str:
    """Paths start from the workspace folder's name, as the editor shows them."""
    named = (folder for folder in folders if folder.name)
    for folder in sorted(named, key=lambda folder: -len(folder.parts)):
        mentions = re.split(rf"(?<![\w./\\-]){re.escape(str(folder))}", message)
        message = folder.name.join(mentions)
    return message
