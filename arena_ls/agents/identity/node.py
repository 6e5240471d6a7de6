"""What a JavaScript or TypeScript file imports, and where Node would find it."""

import os
import re
from pathlib import Path

_IMPORT = re.compile(
    r"""(?:\b(?:require|import)\s*\(|\bimport|\b(?:import|export)\b[\w\s{},*$]*?\bfrom)"""
    r"""\s*["']([^"'\n]+)["']"""
)
_COMPUTED = re.compile(r"""\b(?:require|import)\s*\((?!\s*["'][^"'\n]*["']\s*[,)])|child_process""")
_STRING = re.compile(r"""["'`]([\w./-]+\.\w+)["'`]""")
_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts")
_BUILT_IN = re.compile(
    r"(node|bun):.*|(assert|buffer|child_process|crypto|dns|events|fs|http2?|https|module|net|os"
    r"|path|perf_hooks|process|querystring|readline|stream|string_decoder|timers|tls|tty|url|util"
    r"|vm|worker_threads|zlib)(/.*)?"
)


def imports(text: str) -> list[str]:
    return [name for name in _IMPORT.findall(text) if not _BUILT_IN.fullmatch(name)]


def is_computed(text: str) -> bool:
    """Whether it may load or start something that it names only as it runs."""
    return bool(_COMPUTED.search(text))


def file_names(text: str) -> list[str]:
    return _STRING.findall(text)


def module_file(name: str, folder: Path) -> Path | None:
    stem = os.path.normpath(folder / name)
    # TypeScript imports `a.ts` as `a.js`.
    names = [*(stem + ending for ending in _ENDINGS), re.sub(r"\.([cm]?)js$", r".\1ts", stem)]
    return next(map(Path, filter(os.path.isfile, names)), None)


def package_folder(name: str, folder: Path) -> Path | None:
    package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
    places = (above / "node_modules" / package for above in (folder, *folder.parents))
    return next(filter(os.path.isdir, places), None)
