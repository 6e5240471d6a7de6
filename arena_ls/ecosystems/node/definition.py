"""The ecosystem of JavaScript and TypeScript."""

from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.node.tools import TOOLS

    return TOOLS


NODE = Ecosystem(name="node", tools=_tools)
