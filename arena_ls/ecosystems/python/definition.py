"""The ecosystem of Python."""

from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.python.tools import TOOLS

    return TOOLS


PYTHON = Ecosystem(name="python", tools=_tools)
