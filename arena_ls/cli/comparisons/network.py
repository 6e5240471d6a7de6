"""The options that say what agents may reach."""

from enum import StrEnum
from typing import Annotated

import typer


class NetworkChoice(StrEnum):
    open = "open"
    sealed = "sealed"


NetworkOption = Annotated[
    NetworkChoice | None,
    typer.Option(
        "--network", help="Sealed: agents reach only their model and allowed hosts. Default: open."
    ),
]
AllowHost = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-host",
        metavar="HOST",
        help="With --network sealed: HOST, HOST:PORT or *.DOMAIN. Repeatable.",
    ),
]
