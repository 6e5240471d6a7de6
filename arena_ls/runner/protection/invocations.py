"""Follows a pack's judges through package scripts and Makefiles to what they really start."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise, product

from arena_ls.ecosystems.commands import shell
from arena_ls.ecosystems.commands.makefiles import included, recipes
from arena_ls.ecosystems.commands.programs import program_name
from arena_ls.ecosystems.commands.shell import UNKNOWN
from arena_ls.ecosystems.commands.wrappers import WRAPPERS, wrappers_of
from arena_ls.ecosystems.node.scripts import MANIFEST, scripts_in, scripts_run_by
from arena_ls.ecosystems.testing.catalog import all_tools

_INTERPRETERS = {"python", "node", "bun", "deno", "tsx", "ts-node", "ruby", "perl"}
_PRELOADS = {"-r", "--require", "--import", "--loader", "--test-reporter"}
_OPTIONS_WITH_VALUES = {"-W", "-X", "-I", "--env-file"}
_CONFIG_OPTIONS = {"-c", "--config", "--config-file", "--rcfile", "--project", "-p"}
_PACKAGE_MANAGERS = wrappers_of("packages", "scripts")
_CHECKERS = {name for tools in all_tools() for name in tools.checkers}
_FOLLOWED = {*_INTERPRETERS, *WRAPPERS, *_CHECKERS, "sh", "bash", "make"}
_PREFIXES = {"time", "command"}
"""Shell keywords, which take any program and so need no search for a known one."""
_SHELLS = {"sh", "bash", "dash", "zsh", "source", "."}
_SHELL_SHEBANG = re.compile(rb"#![^\n]*\b(ba|da|z|k)?sh\b")
_NODE_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", "/index.js", "/__main__.py")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_SCRIPT_SUFFIX = re.compile(r"\.(py|[cm]?[jt]s|rb|pl|sh)$")

_SETTINGS_NAME = re.compile(r"(?i)(conf|config|rc)(\.[cm]?[jt]s|\.py)?$|\.(ini|cfg|toml|ya?ml)$")


@dataclass
class Invocations:
    """What the judges start. It errs towards listing too little source code, never too much."""

    files: Collection[str]
    read: Callable[[str], bytes]
    scripts: set[str] = field(default_factory=set)
    """Files of the repository that are run, or that configure what is run."""
    missing: set[str] = field(default_factory=set)
    """Scripts that a judge's own command names, and that the repository lacks."""
    programs: set[str] = field(default_factory=set)
    package_scripts: set[str] = field(default_factory=set)
    outside_modules: set[str] = field(default_factory=set)
    """Modules run with `python -m` that the repository does not hold."""
    import_roots: set[str] = field(default_factory=set)
    """Folders from which Python would import ahead of the standard library."""
    _followed: set[tuple[str, ...]] = field(default_factory=set)

    def follow_judge(self, argv: Sequence[str], cwd: str) -> None:
        self.follow(argv, cwd)
        words = argv[1:2] if program_name(argv[0]) in _INTERPRETERS | _SHELLS else argv[:1]
        for word in words:
            path = _join(cwd, word)
            is_inside = not path.startswith(("/", "../", "-"))
            if is_inside and _SCRIPT_SUFFIX.search(word) and path not in self.files:
                self.missing.add(path)

    def follow(self, argv: Sequence[str], cwd: str) -> None:
        while argv and (argv[0] in _PREFIXES or re.match(r"\w+=", argv[0])):
            argv = argv[1:]
        if not argv or (cwd, *argv) in self._followed:
            return
        self._followed.add((cwd, *argv))
        self.import_roots.add(_join(cwd, ""))
        name, arguments = program_name(argv[0]), argv[1:]
        self.programs.add(name)
        if "/" in argv[0]:
            self._add_script(cwd, argv[0])
        for option, value in pairwise(argv):
            option, equals, attached = (value if "=" in value else option).partition("=")
            value = attached if equals else value
            if _names_settings(name, option, value):
                self._add_script(cwd, value)
        if name in _PACKAGE_MANAGERS:
            self._follow_package_scripts(arguments)
        subcommands = WRAPPERS[name].subcommands if name in WRAPPERS else ()
        if arguments and (name == UNKNOWN or arguments[0] in subcommands):
            self._follow_wrapper(arguments, cwd)
        elif name == "make":
            self._follow_make(arguments, cwd)
        elif name in _INTERPRETERS | _SHELLS:
            self._follow_interpreter(arguments, cwd, by_shell=name in _SHELLS)
        elif name in WRAPPERS:
            self._follow_wrapper(arguments, cwd)

    def _add_script(self, cwd: str, name: str, *, by_shell: bool = False) -> None:
        for path in self._resolve(cwd, name):
            # A manifest is protected by section, since dependencies are the agent's to change.
            if path in self.scripts or path.endswith(("pyproject.toml", "package.json")):
                continue
            self.scripts.add(path)
            if path.endswith(".py"):
                self.import_roots.add(posixpath.dirname(path))
            elif by_shell or path.endswith(".sh") or _SHELL_SHEBANG.match(self.read(path)):
                self._follow_shell(self.read(path).decode(errors="replace"), cwd)

    def _resolve(self, cwd: str, name: str) -> list[str]:
        """Where only a shell could tell the folder, every file that the rest of the path fits."""
        if UNKNOWN in cwd or UNKNOWN in name:
            rest = posixpath.join(cwd, name).rpartition(UNKNOWN)[2].partition("/")[2]
            rest = re.sub(r"^(\.\./)+", "", posixpath.normpath(rest))
            return [path for path in self.files if f"/{path}".endswith(f"/{rest}")]
        candidates = (_join(cwd, name + ending) for ending in _NODE_ENDINGS)
        return [path for path in candidates if path in self.files][:1]

    def _follow_interpreter(self, arguments: Sequence[str], cwd: str, *, by_shell: bool) -> None:
        for at, word in enumerate(arguments):
            if word == "-m" and arguments[at + 1 :]:
                self._follow_module(arguments[at + 1 :], cwd)
                return
            if word == "-c" and by_shell:
                self._follow_shell("".join(arguments[at + 1 : at + 2]), cwd)
            if word in ("--check", "-c", "-n"):
                return
            is_value = at and arguments[at - 1] in _PRELOADS | _OPTIONS_WITH_VALUES
            if not word.startswith("-") and not is_value and word != "run":
                self._add_script(cwd, word, by_shell=by_shell)
                return

    def _follow_module(self, argv: Sequence[str], cwd: str) -> None:
        stem, top = argv[0].replace(".", "/"), argv[0].partition(".")[0]
        own = (f"{stem}.py", f"{stem}/__main__.py")
        self.scripts.update(_join(cwd, path) for path in own if _join(cwd, path) in self.files)
        if top in _CHECKERS:
            self.outside_modules.add(top)
            self.follow([top, *argv[1:]], cwd)

    def _follow_wrapper(self, arguments: Sequence[str], cwd: str) -> None:
        for at, word in enumerate(arguments):
            if word == "-m":
                self._follow_module(arguments[at + 1 :] or [""], cwd)
            elif program_name(word) in _FOLLOWED:
                self.follow(arguments[at:], cwd)
            elif _SCRIPT_SUFFIX.search(word):
                self._add_script(cwd, word)
            else:
                continue
            return

    def _follow_package_scripts(self, arguments: Sequence[str]) -> None:
        """In every package, because a workspace's runner may start the script in any of them."""
        names = scripts_run_by(arguments)
        self.package_scripts.update(names)
        for manifest in self.files:
            if posixpath.basename(manifest) == MANIFEST:
                for name, line in scripts_in(self.read(manifest)).items():
                    if name in names:
                        self._follow_shell(line, posixpath.dirname(manifest))

    def _follow_make(self, arguments: Sequence[str], cwd: str) -> None:
        options = dict(pairwise(arguments))
        cwd = _join(cwd, options.get("-C", ""))
        names = [options["-f"]] if "-f" in options else _MAKEFILES
        makefiles = [_join(cwd, name) for name in names]
        present = [path for path in makefiles if path in self.files]
        if not present:
            return
        # A new GNUmakefile would be read in place of the Makefile.
        self.scripts.update(makefiles)
        text = self._makefile_text(present[0], cwd, set())
        for recipe in recipes(text, arguments):
            self._follow_shell(recipe, cwd)

    def _makefile_text(self, path: str, cwd: str, seen: set[str]) -> str:
        seen.add(path)
        self.scripts.add(path)
        text = self.read(path).decode(errors="replace")
        for name in included(text):
            for inner in set(self._resolve(cwd, name)) - seen:
                text += "\n" + self._makefile_text(inner, cwd, seen)
        return text

    def _follow_shell(self, text: str, cwd: str) -> None:
        # A `cd` may be undone by a subshell's end, so the first folder stays possible.
        folders = [cwd]
        commands, substituted = _read_shell(text)
        for words in commands:
            command = list(map(shell.without_variables, words))
            if command[0] in ("cd", "pushd") and command[1:]:
                folders.append(posixpath.join(folders[-1], command[1]))
            for folder in dict.fromkeys((cwd, folders[-1])):
                self.follow(command, folder)
        for words, folder in product(substituted, folders):
            self.follow(list(map(shell.without_variables, words)), folder)


def _names_settings(program: str, option: str, value: str) -> bool:
    """To `cc`, `cp` or `gzip`, a short option such as `-c` is followed by what they work on."""
    if option.startswith("--"):
        return option in _CONFIG_OPTIONS | _PRELOADS and program not in ("grep", "rg")
    if program in _INTERPRETERS:
        return option in _PRELOADS
    if option not in _CONFIG_OPTIONS | _PRELOADS or program in _SHELLS:
        return False
    return program in _CHECKERS or program in WRAPPERS or bool(_SETTINGS_NAME.search(value))


def _read_shell(text: str) -> tuple[list[list[str]], list[list[str]]]:
    """Line by line if the whole cannot be read, so that one odd quote hides no other command."""
    with suppress(ValueError):
        return shell.commands(text)
    commands, substituted = [], []
    for line in text.replace("\\\n", " ").splitlines():
        with suppress(ValueError):
            outer, inner = shell.commands(line)
            commands += outer
            substituted += inner
    return commands, substituted


def _join(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path
