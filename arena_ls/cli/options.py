"""The options and the output that commands share."""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena_ls.text.ci_commands import inert_json


class SandboxChoice(StrEnum):
    auto = "auto"
    require = "require"
    off = "off"


PackArgument = Annotated[str, typer.Argument(metavar="PACK", help="A pack file, or core:<id>.")]
TrialTask = Annotated[
    str | None, typer.Option(metavar="ID", help="The task, if the run has several.")
]
TrialRepeat = Annotated[
    int | None, typer.Option(metavar="N", help="The trial, if the agent's patches differ.")
]
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's folder, its id, or `latest`.")
]
Repo = Annotated[
    Path | None,
    typer.Option("--repo", help="The repository. Default: the git top level, else this folder."),
]
Config = Annotated[
    Path | None, typer.Option("--config", help="Default: arena.toml in the repository.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", help="The folder of runs. Default: .arena/runs in the repository."),
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON document and nothing else.")
]
SandboxOption = Annotated[
    SandboxChoice | None, typer.Option("--sandbox", help="Default: auto, which uses one if it can.")
]
AllowEval = Annotated[
    bool, typer.Option("--allow-eval", help="Allow inline code, such as `node -e`.")
]
Allow = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="PROGRAM", help="Allow a program that the policy refuses."),
]


def agent_names(values: Iterable[str]) -> list[str]:
    """From each `--agents A,B`."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def print_json(document: Any) -> None:
    """Prints a record or a plain value, in ASCII so that no console encoding can harm it."""
    if hasattr(document, "model_dump"):
        document = document.model_dump(mode="json", by_alias=True)
    print(inert_json(json.dumps(document, indent=2)))
