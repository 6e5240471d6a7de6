"""Which commands a pack may run. This guards against accidents; the sandbox is the boundary."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena_ls.ecosystems.commands.programs import names, program_name
from arena_ls.ecosystems.commands.wrappers import ALLOWED, INTERPRETERS, SHELLS, WRAPPERS
from arena_ls.remedies import Remedy

RISKY = names("curl wget sed awk tee")
_POLICED = {name: wrapper for name, wrapper in WRAPPERS.items() if wrapper.policed}
_ROOTED = re.compile(r"[/\\~]|[A-Za-z]:")


class Refusal(NamedTuple):
    code: Literal["command-not-allowed", "inline-eval"]
    message: str
    argument: int
    """The index in argv of the word at fault."""
    remedy: Remedy


@dataclass(frozen=True)
class CommandPolicy:
    allow_eval: bool = False
    allow: frozenset[str] = frozenset()
    """Programs allowed beyond the built-in list."""

    @property
    def relaxations(self) -> list[str]:
        """How this policy differs from the default, each as the flag that does it."""
        programs = [f"--allow {program}" for program in sorted(self.allow)]
        return ["--allow-eval", *programs] if self.allow_eval else programs

    def refusal(self, argv: Sequence[str]) -> Refusal | None:
        return self._refusal_at(argv, 0, listed_only=True) if argv else None

    def _refusal_at(self, argv: Sequence[str], at: int, *, listed_only: bool) -> Refusal | None:
        name = program_name(argv[at])
        option, script = _read_interpreter_options(name, argv, at)
        if option is not None and not self.allow_eval:
            message = (
                f"`{name} {argv[option][:20]}` runs inline code, which the command policy refuses. "
                "Move the code into a script in the repository."
            )
            return Refusal("inline-eval", message, option, Remedy("allow-eval"))
        own_script = script is not None and not _ROOTED.match(argv[script])
        is_fine_shell = name in SHELLS and (option is not None or own_script)
        if (listed_only or name in RISKY) and not (is_fine_shell or self._allows(argv[at])):
            message = (
                f"`{name}` is not among the programs that the command policy allows. "
                "Run it from a script in the repository."
            )
            return Refusal("command-not-allowed", message, at, Remedy("allow-program", name))
        return self._wrapped_refusal(name, argv, at)

    def _wrapped_refusal(self, name: str, argv: Sequence[str], at: int) -> Refusal | None:
        if name == "env":
            inner = _program_after_env(argv, at)
            return None if inner is None else self._refusal_at(argv, inner, listed_only=True)
        # What a package manager runs is the project's own tool, so it need not be listed.
        for inner in _wrapped_programs(name, argv, at):
            if refusal := self._refusal_at(argv, inner, listed_only=False):
                return refusal
        return None

    def _allows(self, program: str) -> bool:
        in_repository = "/" in program.replace("\\", "/") and not _ROOTED.match(program)
        name = program_name(program)
        return in_repository or name in ALLOWED or name in map(program_name, self.allow)


def script_index(argv: Sequence[str]) -> int | None:
    """Which argument is the file that runs: the program by its path, or an interpreter's script."""
    name = program_name(argv[0])
    if name in INTERPRETERS and name not in WRAPPERS:
        return _read_interpreter_options(name, argv, 0)[1]
    return 0 if "/" in argv[0] else None


def _read_interpreter_options(
    name: str, argv: Sequence[str], at: int
) -> tuple[int | None, int | None]:
    """Where the interpreter is told to run inline code, or else where its script is."""
    interpreter = INTERPRETERS.get(name)
    if interpreter is None:
        return None, None
    places = iter(range(at + 1, len(argv)))
    for place in places:
        word = argv[place]
        if word == "--":
            return None, next(places, None)
        if not word.startswith("-"):
            return None, place
        if word.partition("=")[0] in interpreter.eval_words:
            return place, None
        if word in interpreter.value_words:
            next(places, None)
        for position, letter in enumerate("" if word.startswith("--") else word[1:], 2):
            if letter in interpreter.eval_letters:
                return place, None
            if letter in interpreter.final_letters:
                return None, None
            if letter in interpreter.value_letters:
                if position == len(word):
                    next(places, None)
                break
    return None, None


def _program_after_env(argv: Sequence[str], at: int) -> int | None:
    places = iter(range(at + 1, len(argv)))
    for place in places:
        if argv[place] in ("-u", "--unset", "-C", "--chdir"):
            next(places, None)
        elif not argv[place].startswith("-") and "=" not in argv[place]:
            return place
    return None


def _wrapped_programs(name: str, argv: Sequence[str], at: int) -> Iterator[int]:
    """The arguments that may be a program for this one to start."""
    rest = range(at + 1, len(argv))
    if name == "find":
        yield from (place for place in rest if argv[place - 1] in ("-exec", "-execdir"))
        return
    wrapper = _POLICED.get(name)
    if wrapper is None:
        return
    if wrapper.subcommands:
        subcommand = next((place for place in rest if argv[place] in wrapper.subcommands), None)
        if subcommand is None and wrapper.needs_subcommand:
            return
        rest = range((subcommand or at) + 1, len(argv))
    for place in rest:
        word, previous = argv[place], argv[place - 1]
        if word.startswith("-") or word[:1].isdigit():
            continue
        yield place
        may_be_a_value = previous.startswith("-") and previous != "--" and "=" not in previous
        if not may_be_a_value or program_name(word) in _POLICED:
            return
