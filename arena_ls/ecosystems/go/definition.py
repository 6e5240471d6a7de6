"""The ecosystem of Go."""

from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.go.tools import TOOLS

    return TOOLS


GO = Ecosystem(name="go", tools=_tools)
