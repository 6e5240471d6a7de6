"""What a Python file imports and starts, and where its interpreter would look."""

import ast
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath

from arena_ls.ecosystems.commands.shell import UNKNOWN

_LOADERS = {"import_module", "__import__", "run_module"}
_LOADERS_BY_PATH = {"exec", "run_path", "spec_from_file_location", "SourceFileLoader"}
_STARTERS = {"Popen", "check_call", "check_output", "getoutput", "create_subprocess_shell"}
_STARTERS |= {"subprocess.run", "subprocess.call", "os.system", "os.popen"}
_OTHER_STARTERS = ("os.exec", "os.spawn", "os.posix_spawn", "asyncio.create_subprocess_exec")
_SITES = ("lib/python3*/*-packages", "local/lib/python3*/*-packages", "Lib/site-packages")


@dataclass(frozen=True)
class Import:
    name: str
    level: int = 0
    """The dots before a relative import."""
    optional: bool = False

    @property
    def is_standard(self) -> bool:
        return not self.level and self.name.partition(".")[0] in sys.stdlib_module_names


@dataclass
class PythonSource:
    imports: list[Import] = field(default_factory=list)
    commands: list[list[str]] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    computed: bool = False
    """Whether it loads or starts something that it names only as it runs."""


def read_source(content: bytes) -> PythonSource:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError, RecursionError):
        return PythonSource(computed=True)
    source = PythonSource()
    full_names: dict[str, str] = {}
    tried = {part for node in nodes if isinstance(node, ast.Try) for part in node.body}
    for node in nodes:
        if isinstance(node, ast.Import):
            source.imports += [Import(alias.name, 0, node in tried) for alias in node.names]
            full_names |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module or ''}.{alias.name}".lstrip(".")
                source.imports.append(Import(name, node.level, node in tried))
                full_names[alias.asname or alias.name] = name
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            source.strings.append(node.value)
    for node in nodes:
        if isinstance(node, ast.Call):
            first, dot, rest = _dotted(node.func).partition(".")
            _read_call(source, full_names.get(first, first) + dot + rest, node.args)
    return source


def imported_files(path: str, content: bytes, folder: str) -> Iterator[str]:
    for each in read_source(content).imports if path.endswith(".py") else ():
        roots = [PurePosixPath(folder), *PurePosixPath(folder).parents]
        if each.level:
            roots = list(PurePosixPath(path).parents[each.level - 1 : each.level])
        for root in roots:
            yield from _candidates(each.name, root)


def module_files(name: str, root: Path) -> list[Path]:
    """Those that importing it from this folder runs. The last part may be no module."""
    return [file for file in map(Path, _candidates(name, root)) if file.is_file()]


def _candidates(name: str, root: PurePath) -> Iterator[str]:
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        stem = root.joinpath(*parts[:depth])
        yield from (str(stem / "__init__.py"), f"{stem}.py")


def site_folders(interpreter: Path) -> list[Path]:
    prefixes = [interpreter.parent.parent]
    if not (prefixes[0] / "pyvenv.cfg").is_file():
        prefixes = [Path.home() / ".local", *interpreter.resolve().parents[:2]]
    return [site for prefix in prefixes for place in _SITES for site in sorted(prefix.glob(place))]


def editable_folders(sites: Sequence[Path]) -> Iterator[Path]:
    for file in (file for site in sites for file in sorted(site.glob("*.pth"))):
        with suppress(OSError):
            lines = file.read_text(encoding="utf-8", errors="replace").splitlines()
            yield from (Path(line) for line in lines if Path(line).is_absolute())


def _read_call(source: PythonSource, called: str, arguments: Sequence[ast.expr]) -> None:
    last = called.rpartition(".")[2]
    first = arguments[0] if arguments else ast.Constant(None)
    if last in _LOADERS and UNKNOWN not in (name := _text(first)) and not name.startswith("."):
        source.imports += [Import(name), Import(f"{name}.__main__")]
    elif called in _STARTERS or last in _STARTERS:
        words = first.elts if isinstance(first, ast.List | ast.Tuple) else None
        source.commands.append(list(map(_text, words)) if words else ["sh", "-c", _text(first)])
    elif last in _LOADERS | _LOADERS_BY_PATH or called.startswith(_OTHER_STARTERS):
        source.computed = True


def _text(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text, node.values))
    return "python" if _dotted(node) == "sys.executable" else UNKNOWN


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else UNKNOWN
