"""The value types and the base class that every part of a pack shares."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Text = Annotated[str, Field(pattern=r"\S")]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(gt=0)]

# `x-kind` tells the editor which dialect a string is in, so that a new field gets its checks,
# completion and hover from its type alone.
Glob = Annotated[Text, Field(json_schema_extra={"x-kind": "glob"})]
CommandLine = Annotated[Text, Field(json_schema_extra={"x-kind": "command"})]
WorkspacePath = Annotated[Text, Field(json_schema_extra={"x-kind": "workspace-path"})]
PackPath = Annotated[Text, Field(json_schema_extra={"x-kind": "pack-path"})]
Commit = Annotated[Text, Field(json_schema_extra={"x-kind": "commit"})]
TestId = Annotated[Text, Field(json_schema_extra={"x-kind": "test-id"})]


class PackModel(BaseModel):
    """Snake case in Python, camel case in the file."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, frozen=True, defer_build=True
    )


class CommandSettings(PackModel):
    """How a step's or a judge's command is started."""

    cwd: WorkspacePath | None = Field(
        None, description="The folder to run in. Default: the workspace root."
    )
    env_allow_list: list[Text] = Field(
        [], description="Names of host variables to pass to this command."
    )
    env: dict[str, str] = Field(
        {}, description="Variables to set. Numbers and booleans are taken as typed."
    )
