"""The ecosystem of Rust."""

from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.tools import Tools


def _tools() -> Tools:
    from arena_ls.ecosystems.rust.tools import TOOLS

    return TOOLS


RUST = Ecosystem(name="rust", tools=_tools)
