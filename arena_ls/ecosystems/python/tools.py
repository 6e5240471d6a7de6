"""The test runners and linters of Python."""

from arena_ls.ecosystems.tools import Tools

TOOLS = Tools()
