"""`arena list-packs`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena_ls.cli.options import JsonOption, print_json
from arena_ls.pack.bundled import CORE_PREFIX, core_packs
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import Pack


def command(as_json: JsonOption = False) -> None:
    """List the bundled packs."""
    rows = [_row(load_pack(path).pack) for path in core_packs().values()]
    if as_json:
        print_json({"packs": rows})
        return
    table = Table(box=None, pad_edge=False)
    table.add_column("Pack", no_wrap=True)
    for heading in ("Language", "Difficulty", "Task"):
        table.add_column(heading)
    for row in rows:
        cells = (f"{CORE_PREFIX}{row['id']}", row["language"], row["difficulty"], row["title"])
        table.add_row(*(Text(cell or "") for cell in cells))
    console = Console(highlight=False)
    console.print(table)
    example = f"arena run --task {CORE_PREFIX}failing-test-fix --agents demo-fast,demo-thorough"
    console.print(f"\nTry one: {example}", soft_wrap=True)


def _row(pack: Pack) -> dict[str, str | None]:
    metadata = pack.metadata
    return {
        "id": pack.id,
        "title": pack.title,
        "language": next(iter(metadata.repo_types), None) if metadata else None,
        "difficulty": metadata.difficulty if metadata else None,
    }
