"""The commands that compare an edited instruction file with the committed one."""

from pydantic import Field

from arena_ls.results.records.run import NetworkMode
from arena_ls.server.messages.base import Arguments, Outgoing


class InstructionsArguments(Arguments):
    uri: str = Field(
        description="A file such as AGENTS.md. It counts as it is shown, saved or not."
    )
    agent: str | None = Field(None, description="The agent that tries both versions.")
    repeat: int | None = Field(None, ge=1, strict=True, description="The most that may run.")
    network: NetworkMode | None = Field(
        None, description="Without it, the server offers a seal where one matters and works."
    )
    allowed_hosts: list[str] = []


class InstructionsPlan(Outgoing):
    path: str = Field(description="The file, from the top of the repository.")
    is_new: bool = Field(
        description="Whether it is compared with its absence, as it has no commit."
    )
    uris: list[str] = Field(description="The repository's packs.")
    broken_packs: list[str] = Field(description="The names of those left out for their errors.")
    readers: list[str] = Field(description="The agents that read the file.")
    variants: list[str] = Field(
        description="With `agent`: the baseline and the edited variant, as `agents` takes them."
    )


class InstructionWarnings(Outgoing):
    warnings: list[str] = Field(description="That they give a fix away, or do not reach a task.")
