"""The modules that a check script imports from its own folder, as far as their text tells."""

import ast
import posixpath
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath

# A judge may also run the program under test, whose modules are the agent's to change.
_CHECK_WORD = re.compile(
    r"(?<![a-z])(scripts?|tools?|ci|check(s|er)?|verify|validate|judges?|grad(e|er|ing))(?![a-z])"
)
_JS_NAME = re.compile(r"\.[cm]?[jt]s$")
_JS_IMPORT = re.compile(r"""\b(?:require|import|from)\s*\(?\s*["'](\.\.?/[^"'\n]*)["']""")
_JS_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts")


def helpers_of(script: str, files: Collection[str], read: Callable[[str], bytes]) -> set[str]:
    """Includes paths that do not exist, where a new file would be imported first."""
    folder = posixpath.dirname(script)
    if not folder or not _CHECK_WORD.search(script):
        return set()
    found, pending = {script}, [script]
    while pending:
        for path in _imports(module := pending.pop(), read(module), folder):
            if path.startswith(f"{folder}/") and path not in found:
                found.add(path)
                if path in files:
                    pending.append(path)
    return found - {script}


def _imports(path: str, content: bytes, folder: str) -> Iterator[str]:
    if path.endswith(".py"):
        for stem in _python_stems(path, content, folder):
            yield from (f"{stem}.py", f"{stem}/__init__.py")
    elif _JS_NAME.search(path):
        for name in _JS_IMPORT.findall(content.decode(errors="replace")):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            yield from (target + ending for ending in _JS_ENDINGS)
            # TypeScript imports `a.ts` as `a.js`.
            yield re.sub(r"\.([cm]?)js$", r".\1ts", target)


def _python_stems(path: str, content: bytes, folder: str) -> Iterator[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        roots = [PurePosixPath(folder), *PurePosixPath(folder).parents]
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
            if node.level:
                roots = list(PurePosixPath(path).parents[node.level - 1 : node.level])
        else:
            continue
        for parts in (name.split(".") for name in names):
            for depth in range(1, len(parts) + 1):
                yield from (str(root.joinpath(*parts[:depth])) for root in roots)
