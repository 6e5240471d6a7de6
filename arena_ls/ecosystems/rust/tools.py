"""The test runners and linters of Rust."""

from arena_ls.ecosystems.tools import Tools

TOOLS = Tools()
