"""Follows a command through shells, wrappers and imports to the files that it runs.

It starts nothing. Files of the workspace are left out, since the task's snapshot covers them.
"""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from pathlib import Path

from arena_ls.ecosystems.commands import shell
from arena_ls.ecosystems.commands.shell import UNKNOWN
from arena_ls.ecosystems.commands.wrappers import WRAPPERS, wrappers_of
from arena_ls.ecosystems.node import imports as node
from arena_ls.ecosystems.python import imports as python
from arena_ls.text.decoding import decode

CODE_SUFFIX = re.compile(r"\.(py|[cm]?[jt]s|sh|bash|rb|pl|php|ps1|jar)$")
_INPUT_SUFFIX = re.compile(r"\.(md|prompt|j2|ya?ml|toml|patch|diff|awk|sed)$")
_OUTPUT_SUFFIX = re.compile(r"\.(txt|json)$")
"""As likely to be written as read, unless the sandbox rules that out."""

_SHELL = re.compile(r"(ba|da|z|k)?sh")
_PYTHON = re.compile(r"(python|pypy)[\d.]*|py")
_NODE = re.compile(r"node|deno|bun|tsx|ts-node")
_OTHER_INTERPRETER = re.compile(r"ruby|perl|php|pwsh|java")
_SYSTEM_WRAPPERS = wrappers_of("system")
_DECLARATION = re.compile(r"export|local|readonly|declare|typeset")
_PROJECT_RUNNERS = {
    name for name in wrappers_of("environment") if "run" in WRAPPERS[name].subcommands
}
_PACKAGE_RUNNERS = wrappers_of("download")
_REMOTE = re.compile(r"docker|podman|kubectl|ssh|curl|wget|make|go|cargo|npm|pnpm|yarn|dotnet")
_STANDARD_TOOL = re.compile(
    r"[:\[]|\[\[|true|false|test|echo|printf|read|set|unset|shift|exit|return|break|continue|wait"
    r"|trap|umask|ulimit|for|case|esac|type|which|pwd|popd|kill|sleep|date|seq|expr|cat|tee|head"
    r"|tail|cut|tr|sort|uniq|wc|[ef]?grep|rg|sed|awk|jq|diff|cmp|patch|git|ls|find|cp|mv|rm|ln"
    r"|mkdir|rmdir|mktemp|touch|chmod|dirname|basename|readlink|realpath|tar|dd|yes|id|uname"
    r"|printenv|base64|stat"
)
_TAKES_A_VALUE = {"-W", "-X", "-o", "-u", "-s", "--with", "--python", "--env-file", "--extra"}
_PRELOADS = {"-r", "--require", "--import", "--loader"}
_EXACT_VERSION = re.compile(r"(@|==)\d+\.\d+\.\d+[\w.+-]*$")
_LOADS_MORE = re.compile(r"(?m)^\s*(require|load|use|include|import|Import-Module|\. )|system|exec")
_OWN_PLACE = re.compile(
    r"__file__|__path__|__spec__|argv\[0\]|sys\.path|inspect|pkgutil|resources"
    r"|\$\{?0|BASH_SOURCE|%[xN]"
)
_LARGEST_SCRIPT = 2 << 20
_DEEPEST = 40


@dataclass
class Code:
    paths: set[Path] = field(default_factory=set)
    """Files, and the folders of installed packages."""
    unpinned: set[str] = field(default_factory=set)
    """Programs, modules and scripts that run more than can be found."""
    modules: set[Path] = field(default_factory=set)
    """The Python files among `paths` that are imported from beside a script."""
    immovable: set[Path] = field(default_factory=set)
    """Files that may depend on where they are, so that a copy would act differently."""


def find_code(
    argv: Sequence[str], variables: Mapping[str, str], workspace: Path, *, sandboxed: bool
) -> Code:
    search = _Search(workspace, sandboxed=sandboxed)
    search.command(argv, _Scope(dict(variables), str(workspace)))
    return search.code


@dataclass
class _Scope:
    variables: dict[str, str]
    cwd: str
    script: Path | None = None
    interpreter: Path | None = None
    roots: tuple[Path, ...] = ()
    """Where Python looks first."""
    depth: int = 0

    def child(self) -> "_Scope":
        return replace(self, variables=dict(self.variables), depth=self.depth + 1)


class _Search:
    def __init__(self, workspace: Path, *, sandboxed: bool) -> None:
        self.code = Code()
        self._workspace = workspace
        self._sandboxed = sandboxed
        self._read: set[Path] = set()

    def command(self, argv: Sequence[str], scope: _Scope) -> None:
        while argv and (assignment := re.fullmatch(r"(?s)(\w+)=(.*)", argv[0])):
            scope.variables[assignment[1]] = assignment[2]
            argv = argv[1:]
        if not argv:
            return
        program, *arguments = argv
        name = Path(program).name.lower().removesuffix(".exe")
        for argument in arguments:
            if Path(value := argument.partition("=")[2] or argument).is_absolute():
                self._input(Path(value))
            elif UNKNOWN in value:
                self._input(self._path(value, scope))
        if scope.depth > _DEEPEST:
            self._give_up(scope)
        elif program in ("cd", "pushd"):
            scope.cwd = str(Path(scope.cwd, *arguments[-1:]))
        elif program in (".", "source"):
            self._script("".join(arguments[:1]), "sh", scope)
        elif _DECLARATION.fullmatch(name):
            self.command([word for word in arguments if "=" in word], scope)
        elif name in _SYSTEM_WRAPPERS:
            if arguments[:1] != ["-v"]:
                self.command(
                    _operands(" ".join(argv).split()[1:] if "-S" in argv else arguments), scope
                )
        elif name in _PROJECT_RUNNERS and "run" in arguments:
            self._project_runner(name, arguments, scope.child())
        elif name in _PACKAGE_RUNNERS:
            self._package_runner(name, _operands(arguments), scope)
        elif any(kind.fullmatch(name) for kind in (_SHELL, _PYTHON, _NODE, _OTHER_INTERPRETER)):
            scope = scope.child()
            if _PYTHON.fullmatch(name):
                scope.interpreter = self._which(program, scope)
            self._interpreter(name, arguments, scope)
        elif program != "[[" and not _STANDARD_TOOL.fullmatch(name or program):
            self._program(program, scope.child())

    def _project_runner(self, name: str, arguments: list[str], scope: _Scope) -> None:
        if {"--project", "--directory", "-C"} & {word.partition("=")[0] for word in arguments}:
            self.code.unpinned.add(f"{name} run")
        rest = arguments[arguments.index("run") + 1 :]
        operands = _operands(rest)
        if "-m" in rest[: len(rest) - len(operands)]:
            operands = ["python", "-m", *operands]
        elif operands and operands[0].endswith(".py"):
            operands = ["python", *operands]
        self.command(operands, scope)

    def _package_runner(self, name: str, operands: list[str], scope: _Scope) -> None:
        package = "".join(operands[:1])
        if _NODE.fullmatch(package.partition("@")[0]):
            self.command([package.partition("@")[0], *operands[1:]], scope)
        elif not _EXACT_VERSION.search(package):
            installed = self._which(package, scope)
            if not installed or not installed.is_relative_to(self._workspace):
                self.code.unpinned.add(f"{name} {package}")

    def _interpreter(self, name: str, arguments: Sequence[str], scope: _Scope) -> None:
        is_shell, is_python = _SHELL.fullmatch(name), _PYTHON.fullmatch(name)
        words = iter(arguments)
        for word in words:
            if is_shell and re.fullmatch(r"-[a-z]*c[a-z]*", word):
                text, *positional = [*words] or [""]
                scope.variables |= {str(at): value for at, value in enumerate(positional)}
                return self._shell(text, scope)
            if is_python and re.fullmatch(r"-[A-Za-z]*[cm]", word):
                scope.roots = (self._path(".", scope) or self._workspace,)
                if word.endswith("c"):
                    return self._python(next(words, "").encode(errors="replace"), scope)
                return self._import(python.Import(f"{next(words, '')}.__main__"), scope)
            if _NODE.fullmatch(name) and word in ("-e", "--eval", "-p"):
                return self._node(next(words, ""), Path(scope.cwd), scope)
            if _NODE.fullmatch(name) and word.partition("=")[0] in _PRELOADS:
                self._require(word.partition("=")[2] or next(words, ""), Path(scope.cwd), scope)
            elif word in ("-W", "-X", "--env-file") or (is_shell and re.fullmatch(r"-\w*o", word)):
                next(words, None)
            elif word in ("-e", "-cp", "-"):
                break
            elif not word.startswith("-") and word != "run":
                return self._script(word, name, scope)
        self.code.unpinned.add(name)
        return None

    def _program(self, program: str, scope: _Scope) -> None:
        is_path = Path(program).name != program
        file = self._path(program, scope) if is_path else self._which(program, scope)
        if file and file.is_relative_to(self._workspace):
            return
        if file is None or not _is_file(file):
            self._give_up(scope, program)
            return
        self.code.paths.add(file)
        if first_line := re.match(rb"#!(.*)", _content(file)):
            if file not in self._read:
                self.command([*os.fsdecode(first_line[1]).split(), str(file)], scope)
            return
        self.code.immovable.add(file)
        # An installed program often only launches the real agent, which cannot be hashed.
        is_installed = self._which(file.name, scope) == file or _REMOTE.fullmatch(file.stem)
        if is_installed or file.suffix.lower() in (".cmd", ".bat"):
            self.code.unpinned.add(file.name)

    def _script(self, name: str, interpreter: str, scope: _Scope) -> None:
        file = self._path(name, scope)
        if file and _NODE.fullmatch(interpreter):
            file = node.module_file(file.name, file.parent) or file
        if file and file.is_relative_to(self._workspace):
            return
        if file is None or not _is_file(file):
            self._give_up(scope, name)
            return
        if _PYTHON.fullmatch(interpreter):
            scope.roots = (file.resolve().parent,)
        self._file(file, interpreter, scope)

    def _file(self, file: Path, interpreter: str, scope: _Scope) -> None:
        if file in self._read or file.is_relative_to(self._workspace):
            return
        self._read.add(file)
        self.code.paths.add(file)
        content = _content(file)
        text = decode(content)
        is_shell, is_python = _SHELL.fullmatch(interpreter), _PYTHON.fullmatch(interpreter)
        if _OWN_PLACE.search(text) or not (is_shell or is_python):
            self.code.immovable.add(file)
        # A sourced file shares its variables with the script that sources it.
        scope = replace(scope, script=file)
        if len(content) > _LARGEST_SCRIPT:
            self._give_up(scope)
        elif is_shell:
            self._shell(text, scope)
        elif is_python:
            self._python(content, scope)
        elif _NODE.fullmatch(interpreter):
            self._node(text, file.resolve().parent, scope)
        elif _LOADS_MORE.search(text):
            self._give_up(scope)

    def _shell(self, text: str, scope: _Scope) -> None:
        try:
            commands, substituted = shell.commands(text)
        except ValueError:
            self._give_up(scope)
            return
        for words in (*commands, *substituted):
            self.command([shell.expand(word, scope.variables) for word in words], scope)

    def _python(self, content: bytes, scope: _Scope) -> None:
        source = python.read_source(content)
        if source.computed:
            self._give_up(scope)
        if b"sys.path" in content:
            named = (self._beside(text, scope) for text in [*source.strings, "..", "../.."])
            scope.roots += tuple(path for path in named if path and os.path.isdir(path))  # noqa: PTH112
        for each in source.imports:
            self._import(each, scope)
        for argv in source.commands:
            self.command(argv, scope.child())
        for text in source.strings:
            if Path(text).is_absolute() or b"__file__" in content:
                self._input(self._beside(text, scope))

    def _import(self, wanted: python.Import, scope: _Scope) -> None:
        top = wanted.name.partition(".")[0]
        sites = (
            python.site_folders(scope.interpreter)
            if scope.interpreter and not wanted.is_standard
            else []
        )
        given = filter(None, scope.variables.get("PYTHONPATH", "").split(os.pathsep))
        roots = [*scope.roots, *filter(None, (self._path(each, scope) for each in given))]
        roots += python.editable_folders(sites)
        if wanted.level and scope.script:
            roots = list(scope.script.parents[wanted.level - 1 : wanted.level])
        root = next((root for root in roots if python.module_files(wanted.name, root)), None)
        files = python.module_files(wanted.name, root) if root else []
        if wanted.level or root in scope.roots[:1]:
            self.code.modules.update(files)
        elif scope.script and not wanted.is_standard:
            # A library may look beside the file that calls it, as python-dotenv does.
            self.code.immovable.add(scope.script)
        for file in files:
            self._file(file, "python", scope)
        if files:
            return
        places = (site / name for site in sites for name in (top, f"{top}.py"))
        if installed := next((place for place in places if place.exists()), None):
            self._package(installed)
        elif not (wanted.is_standard or wanted.optional or wanted.level):
            self.code.unpinned.add(f"the module {top}")

    def _node(self, text: str, folder: Path, scope: _Scope) -> None:
        if node.is_computed(text):
            self._give_up(scope)
        for name in node.imports(text):
            self._require(name, folder, scope)
        for name in node.file_names(text):
            if Path(name).is_absolute() or "__dirname" in text or "import.meta" in text:
                self._input(self._beside(name, scope))

    def _require(self, name: str, folder: Path, scope: _Scope) -> None:
        is_file = name.startswith(".") or Path(name).is_absolute()
        if is_file and (file := node.module_file(name, folder)):
            self._file(file, "node", scope)
        elif not is_file and (package := node.package_folder(name, folder)):
            self._package(package)
        else:
            self.code.unpinned.add(f"the module {name}")

    def _package(self, folder: Path) -> None:
        if not folder.is_relative_to(self._workspace):
            self.code.paths.add(folder)

    def _input(self, file: Path | None) -> None:
        kinds = [CODE_SUFFIX, _INPUT_SUFFIX, *([_OUTPUT_SUFFIX] if self._sandboxed else [])]
        if file and any(kind.search(file.name) for kind in kinds) and _is_file(file):
            self._package(file)

    def _path(self, name: str, scope: _Scope) -> Path | None:
        path = str(Path(scope.cwd, name))
        if UNKNOWN not in path:
            return Path(os.path.normpath(path))
        # Nearly always the script's own folder, as in `"$(dirname "$0")/lib.sh"`.
        rest = path.rpartition(UNKNOWN)[2]
        is_own = scope.script in self.code.immovable and rest[:1] in ("", os.sep)
        return self._beside(f".{rest}", scope) if is_own else None

    def _beside(self, name: str, scope: _Scope) -> Path | None:
        folder = scope.script.resolve().parent if scope.script else self._workspace
        return Path(os.path.normpath(folder / name)) if name and name.isprintable() else None

    def _which(self, program: str, scope: _Scope) -> Path | None:
        found = shutil.which(program, path=scope.variables.get("PATH"))
        return Path(found).absolute() if found else None

    def _give_up(self, scope: _Scope, name: str = UNKNOWN) -> None:
        starter = scope.script.name if scope.script else "the command"
        self.code.unpinned.add(f"what {starter} loads or starts" if UNKNOWN in name else name)


def _operands(arguments: Sequence[str]) -> list[str]:
    """A wrapper's arguments, from the command that it runs."""
    pairs = zip(["", *arguments], arguments, strict=False)
    rest = dropwhile(lambda pair: pair[0] in _TAKES_A_VALUE or re.match(r"-|\d", pair[1]), pairs)
    return [word for _, word in rest]


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a very long argument)


def _content(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(_LARGEST_SCRIPT + 1)
    return b""
