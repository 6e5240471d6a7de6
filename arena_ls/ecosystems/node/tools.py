"""The test runners and linters of JavaScript and TypeScript."""

from arena_ls.ecosystems.tools import Tools

TOOLS = Tools()
