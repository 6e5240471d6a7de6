"""The test runners and linters of Go."""

from arena_ls.ecosystems.tools import Tools

TOOLS = Tools()
