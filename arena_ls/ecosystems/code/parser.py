"""Whether source code can be parsed here. ast-grep has no wheel for the newest Python."""

from importlib.util import find_spec

from arena_ls.errors import ArenaError

HAS_PARSER = find_spec("ast_grep_py") is not None

_WHY = (
    "ast-grep-py is not installed, as it has no wheel for Python 3.15 and later. "
    "Install arena-ls with Python 3.11 to 3.14, or build that package with pip and Rust."
)
UNCHECKED = f"Prompts are not checked for unstated expectations, nor patches for cheats: {_WHY}"


def require_parser(purpose: str) -> None:
    if not HAS_PARSER:
        raise ArenaError(f"{purpose} needs a parser. {_WHY}")
