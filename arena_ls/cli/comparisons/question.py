"""The options that say what a comparison is to decide."""

from typing import Annotated

import typer

UntilDecided = Annotated[
    bool,
    typer.Option("--until-decided", help="Run in rounds, and stop once the evidence decides."),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        metavar="AGENT", help="Measure the others against it. The exit status follows the decision."
    ),
]
Margin = Annotated[
    float | None,
    typer.Option(
        metavar="M", help="With --baseline: a success rate this much lower is as good, as in 0.1."
    ),
]
Repeat = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="Trials per variant. Default: 1, or at most 10 until decided."
    ),
]
