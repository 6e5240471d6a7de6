"""What the models of all messages share, and the reading of a command's arguments."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pygls.exceptions import JsonRpcInvalidParams


class Arguments(BaseModel):
    """No keys."""

    # Snake case in Python, camel case on the wire. A misspelt key is an error.
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, defer_build=True
    )


class Outgoing(BaseModel):
    """An answer or a notification, or a part of one."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,
    )

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


A = TypeVar("A", bound=Arguments)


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
