"""What arena.toml may hold: named variants, provider profiles and prices."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from arena_ls.settings.adapters import ADAPTERS

VARIABLE = r"^[A-Za-z_][A-Za-z0-9_]*$"
_NonBlank = Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
_Argument = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_Variable = Annotated[str, Field(pattern=VARIABLE)]
_File = Annotated[_NonBlank, Field(json_schema_extra={"x-kind": "pack-path"})]
_Folder = Annotated[_NonBlank, Field(json_schema_extra={"x-kind": "pack-path", "x-folder": True})]
_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _SettingsModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Variant(_SettingsModel):
    """An agent with its model and settings, under the name that results show."""

    adapter: _NonBlank = Field(
        description="The agent CLI to drive, or `command` for any program.",
        examples=list(ADAPTERS),
    )
    description: _NonBlank | None = Field(None, description="Shown beside the name in agent lists.")
    version: _NonBlank | None = Field(
        None,
        description="Your own name for this state of the agent. Change it when the agent changes "
        "in a way that no file shows, such as a service or an image that it calls. History keeps "
        "versions apart.",
        examples=["1"],
    )
    model: _NonBlank | None = Field(
        None, description="The model, as the CLI spells it. Default: the CLI's own choice."
    )
    reasoning: _NonBlank | None = Field(
        None,
        description="The reasoning effort, as the CLI spells it. Default: the CLI's own choice.",
        examples=["low", "medium", "high"],
    )
    provider: _NonBlank | None = Field(
        None, description="A profile under `[providers]`. Default: the CLI's own login."
    )
    isolated: bool = Field(
        False,
        description="Run without your own instructions, skills and settings. "
        "Your login and the repository's instructions still apply.",
    )
    max_turns: int | None = Field(
        None, gt=0, description="Stop the agent after this many turns. Its work is still judged."
    )
    command: list[_Argument] | None = Field(
        None,
        min_length=1,
        description="The program and its arguments, run with no shell. Required by the `command` "
        "adapter; for a CLI, it replaces the program's name. A relative path to the program or "
        "its script starts from this file.",
    )
    env: dict[_Variable, _Argument] = Field(
        {}, description="Variables to set. Keep secrets out of here: name them in `pass_env`."
    )
    pass_env: list[_Variable] = Field(
        [], description="Names of host variables to pass to this agent."
    )
    instructions: list[_File] | None = Field(
        None,
        description="Files of instructions, in place of all of the repository's own that the "
        "agent would read. `[]` means none. Paths start from this file. Default: the repository's.",
        examples=[["AGENTS.md"]],
    )
    skills: list[_Folder] = Field(
        [],
        description="Skills to add, each a folder with a `SKILL.md`. Paths start from this file.",
    )
    mcp: _File | None = Field(
        None,
        description='MCP servers to add: a JSON file of the shape `{"mcpServers": ...}`. '
        "In it, `${NAME}` stands for a host variable. The path starts from this file.",
    )
    files: _Folder | None = Field(
        None,
        description="A folder whose files are laid over the workspace while the agent works. "
        "The path starts from this file.",
    )


class Provider(_SettingsModel):
    """Another address for a CLI's model calls: a gateway, a proxy or a local server."""

    base_url: _NonBlank = Field(
        description="The API's address, as the CLI expects it.",
        examples=["https://gateway.example.com/v1"],
    )
    api_key_env: _Variable | None = Field(
        None,
        description="The name of the host variable that holds the key, never the key itself. "
        "Leave it out for a server that needs no key.",
    )


class Price(_SettingsModel):
    """US dollars per million tokens, in place of list prices, for a cost that is not reported."""

    input: _Dollars = Field(description="Dollars per million fresh input tokens.")
    output: _Dollars = Field(description="Dollars per million output tokens, reasoning included.")
    cache_read: _Dollars | None = Field(
        None, description="Dollars per million tokens read from the cache. Default: as `input`."
    )
    cache_write: _Dollars | None = Field(
        None, description="Dollars per million tokens written to the cache. Default: as `input`."
    )


class ProjectSettings(_SettingsModel):
    """The agents that a repository compares."""

    agents: dict[str, Variant] = Field({}, description="Variants, by name.")
    providers: dict[str, Provider] = Field({}, description="Provider profiles, by name.")
    prices: dict[str, Price] = Field({}, description="Prices, by model name.")

    _folder: Path = PrivateAttr(default_factory=Path)

    @property
    def folder(self) -> Path:
        """Where the file's relative paths start."""
        return self._folder

    def price(self, *models: str | None) -> Price | None:
        """That of the first model that has one, with or without its `provider/` prefix."""
        names = [name for model in models if model for name in (model, model.partition("/")[2])]
        return next((self.prices[name] for name in names if name in self.prices), None)
