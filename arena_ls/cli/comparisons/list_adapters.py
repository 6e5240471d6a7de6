"""`arena list-adapters`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena_ls.agents.drivers.capabilities import capabilities
from arena_ls.cli.options import JsonOption, print_json


def command(as_json: JsonOption = False) -> None:
    """List the agents that can be driven, and what each one reports."""
    rows = capabilities()
    if as_json:
        print_json({"adapters": [row.model_dump(mode="json") for row in rows]})
        return
    table = Table("Adapter", "Tier", "Tokens", "Cost", "Trace", "Tested", box=None, pad_edge=False)
    for row in rows:
        cells = (row.name, row.tier, row.tokens, row.cost, row.trace, row.tested_version or "")
        table.add_row(*(Text("-" if cell == "unavailable" else cell) for cell in cells))
    console = Console(highlight=False, markup=False)
    console.print(table)
    notes = [f"{row.name}: {row.note}" for row in rows if row.note]
    legend = (
        "Tested: that version ran against a mock model; none has met a real provider.",
        "An estimated cost needs a known model, or [prices]. `arena doctor` checks this machine.",
    )
    for line in ("", *notes, "", *legend):
        console.print(line, soft_wrap=True)
