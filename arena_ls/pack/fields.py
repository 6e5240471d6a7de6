"""The value types and the base class that every part of a pack shares."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Text = Annotated[str, Field(pattern=r"\S")]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(gt=0)]
# A number or a boolean here is read as the text that the author typed.
AsTyped = Annotated[str, Field(json_schema_extra={"x-as-typed": True})]

# `x-kind` tells the editor which dialect a string is in, so that a new field gets its checks,
# completion and hover from its type alone.
Glob = Annotated[Text, Field(json_schema_extra={"x-kind": "glob"})]
CommandLine = Annotated[Text, Field(json_schema_extra={"x-kind": "command"})]
WorkspacePath = Annotated[Text, Field(json_schema_extra={"x-kind": "workspace-path"})]
WorkspaceFolder = Annotated[
    Text, Field(json_schema_extra={"x-kind": "workspace-path", "x-folder": True})
]
PackFolder = Annotated[Text, Field(json_schema_extra={"x-kind": "pack-path", "x-folder": True})]
PackPath = Annotated[Text, Field(json_schema_extra={"x-kind": "pack-path"})]
ContainerPath = Annotated[Text, Field(json_schema_extra={"x-kind": "container-path"})]
ContainerFolder = Annotated[
    Text, Field(json_schema_extra={"x-kind": "container-path", "x-folder": True})
]
Commit = Annotated[Text, Field(json_schema_extra={"x-kind": "commit", "x-as-typed": True})]
Regex = Annotated[Text, Field(json_schema_extra={"x-kind": "regex"})]
RegexFlags = Annotated[str, Field(json_schema_extra={"x-kind": "regex-flags"})]
Pointer = Annotated[Text, Field(json_schema_extra={"x-kind": "json-pointer"})]
TestId = Annotated[Text, Field(json_schema_extra={"x-kind": "test-id"})]


class PackModel(BaseModel):
    """Snake case in Python, camel case in the file."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, frozen=True, defer_build=True
    )

    needs_one_of: ClassVar[tuple[str, ...]] = ()
    """Keys, as the file spells them, of which at least one must be there."""


class CommandSettings(PackModel):
    """How a step's or a judge's command is started."""

    cwd: WorkspaceFolder | None = Field(
        None, description="The folder to run in. Default: the workspace root."
    )
    env_allow_list: list[Text] = Field(
        [], description="Names of host variables to pass to this command."
    )
    env: dict[str, AsTyped] = Field(
        {}, description="Variables to set. Numbers and booleans are taken as typed."
    )
