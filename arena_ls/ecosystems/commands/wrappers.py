"""The one list of wrapper commands, and the other programs of every ecosystem."""

from arena_ls.ecosystems.commands.programs import Interpreter, Programs, WrapperProgram, names
from arena_ls.ecosystems.registry import ECOSYSTEMS

SHELLS = names("sh bash dash zsh ksh")

_SYSTEM = Programs(
    allowed=names("""
        git grep rg find fd ls cat echo printf printenv test diff cmp wc head tail sort uniq tr cut
        env type which where date jq yq tar gzip gunzip unzip zip mkdir cp touch true false sleep
        initdb
    """),
    wrappers=(
        *(WrapperProgram(name, "system") for name in ("env", "timeout", "nice", "nohup", "time")),
        *(WrapperProgram(name, "system", policed=False) for name in ("exec", "command", "stdbuf")),
        WrapperProgram("xargs", "system", repeats=True),
    ),
    interpreters={
        "env": Interpreter("S", names("--split-string"), "uC"),
        "perl": Interpreter("eE", value_letters="IMm"),
        **dict.fromkeys(SHELLS, Interpreter("c", value_letters="oO")),
    },
)
_ALL = (_SYSTEM, *(ecosystem.programs for ecosystem in ECOSYSTEMS))

ALLOWED = frozenset(name for programs in _ALL for name in programs.allowed)
TAKE_PATHS = frozenset(name for programs in _ALL for name in programs.take_paths)
WRAPPERS = {wrapper.name: wrapper for programs in _ALL for wrapper in programs.wrappers}
INTERPRETERS = {name: each for programs in _ALL for name, each in programs.interpreters.items()}


def wrappers_of(*kinds: str) -> frozenset[str]:
    return frozenset(name for name, wrapper in WRAPPERS.items() if wrapper.kind in kinds)
