"""The shell that is a container's first process, and the script that it is sent.

The script is the first line of its standard input. So no variable and no argument is on the
engine's command line, in its records or in an image, and none can steer the engine itself.
The shell says on stderr when the command starts and ends, which tells the command's exit status
from the engine's. As process 1, nothing in the container can kill it.
"""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

SHELL = "/bin/sh"
ARGUMENTS = ("-c", 'IFS= read -r arena_script && eval "$arena_script"')
STARTED, MISSING, ENDED = "started", "missing", "ended"

_NAME = re.compile(r"(?!(E?UID|PPID|SHELLOPTS|BASHOPTS)$)[A-Za-z_][A-Za-z0-9_]*")
_NEWLINE = r"arena_n=$(printf '\n.'); arena_n=${arena_n%.}"
# `command -v` would also find the shell's own `test` and `echo`.
_FIND = (
    'arena_find() { case $1 in */*) arena_p=$1; [ -f "$1" ] && [ -x "$1" ]; return;; esac; '
    'arena_r=$PATH:; while [ -n "$arena_r" ]; do arena_p=${arena_r%%:*}; '
    "arena_p=${arena_p:-.}/$1; arena_r=${arena_r#*:}; "
    '[ -f "$arena_p" ] && [ -x "$arena_p" ] && return; done; false; }'
)
_LINK_HOME = (
    'arena_link() { for arena_e in "$1"/* "$1"/.[!.]*; do [ -e "$arena_e" ] || continue; '
    'arena_t=$2/${arena_e##*/}; if [ ! -e "$arena_t" ]; then ln -sfn "$arena_e" "$arena_t"; '
    'elif [ ! -L "$arena_t" ]; then case ${arena_e##*/} in .local|share|state|.config|.cache) '
    'arena_link "$arena_e" "$arena_t";; esac; fi; done; }'
)


@dataclass(frozen=True)
class InnerCommand:
    """A command as the container knows it."""

    argv: Sequence[str]
    cwd: str = "/"
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    unset: Sequence[str] = ()
    home_links: str | None = None
    """The image's home folder, if HOME is another that must lead to the toolchains there."""

    def script(self, mark: str) -> bytes:
        """`mark` starts each thing that the shell itself says."""
        exported = {name: value for name, value in self.variables.items() if _NAME.fullmatch(name)}
        others = [f"{k}={v}" for k, v in self.variables.items() if k not in exported]
        setting = [
            f"cd {_quoted(self.cwd)} 2>&3 || {{ echo {mark}{MISSING} >&3; exit 1; }}",
            " ".join(["unset OLDPWD", *filter(_NAME.fullmatch, self.unset)]),
            *(f"export {name}={_quoted(value)}" for name, value in exported.items()),
        ]
        if self.home_links:
            setting += [_LINK_HOME, f'arena_link {_quoted(self.home_links)} "$HOME"']
        words = [*(["env", *map(_quoted, others)] if others else []), '"$arena_p"']
        starting = [
            _FIND,
            f"arena_find {_quoted(self.argv[0])} || {{ echo {mark}{MISSING} >&3; exit 1; }}",
            f"echo {mark}{STARTED} >&3",
            " ".join(["exec", *words, *map(_quoted, self.argv[1:]), "2>&3 3>&-"]),
        ]
        parts = [
            _NEWLINE,
            # The shell would add its own words, such as "Killed", to the command's.
            "exec 3>&2 2>/dev/null",
            f"({'; '.join([*setting, *starting])})",
            f"arena_s=$?; echo {mark}{ENDED} >&3; exit $arena_s",
        ]
        return os.fsencode("; ".join(parts) + "\n")


def shell_entry(script: str, *arguments: str) -> InnerCommand:
    return InnerCommand([SHELL, "-c", script, "sh", *arguments])


def _quoted(text: str) -> str:
    return '"$arena_n"'.join(map(shlex.quote, text.split("\n")))
