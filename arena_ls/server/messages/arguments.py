"""The one object that each command takes, and the answers that say why a command failed."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeVar

from lsprotocol import types
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from arena_ls.errors import ArenaError
from arena_ls.remedies import for_editor


class Arguments(BaseModel):
    """Snake case in Python, camel case on the wire. A misspelt key is an error."""

    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, defer_build=True
    )


A = TypeVar("A", bound=Arguments)


class NotRunError(ArenaError):
    """Nothing is wrong with the request, but it may not run. A client can stay quiet about it."""

    def __init__(self, reason: Literal["declined", "restricted", "busy"], message: str) -> None:
        super().__init__(message)
        self.reason = reason


def parse_arguments(command: str, model: type[A], given: list[Any]) -> A:
    keys = ", ".join(to_camel(name) for name in model.model_fields) or "none"
    usage = f"{command} takes one object. Its keys are: {keys}."
    values = [value for value in given if value is not None] or [{}]
    if len(values) > 1 or not isinstance(values[0], dict):
        raise JsonRpcInvalidParams(usage)
    try:
        return model.model_validate(values[0])
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors())
        raise JsonRpcInvalidParams(" ".join([*causes, usage])) from None


def request_failed(message: str, reason: str, **details: Any) -> JsonRpcException:
    code = types.LSPErrorCodes.RequestFailed.value
    return JsonRpcException(message, code=code, data={"reason": reason, **details})


def command_failed(error: ArenaError | OSError, folders: Iterable[Path]) -> JsonRpcException:
    """The error in the editor's terms, with its remedy for a client that can offer a button."""
    message = with_short_paths(explained(error), folders)
    if isinstance(error, ArenaError) and error.remedy:
        return request_failed(message, "failed", remedy=error.remedy._asdict())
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
