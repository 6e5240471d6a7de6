"""Cargo, which cannot be asked for a test report."""

from arena_ls.ecosystems.tools import ANY_REPORT, Tools, ToolSettings

TOOLS = Tools(
    signs={r"^test result: ": ANY_REPORT}, settings=ToolSettings(path_parts="/.cargo/config")
)
