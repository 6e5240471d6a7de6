"""What a JavaScript or TypeScript file imports, and where Node would find it."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from arena_ls.text.decoding import decode

_IMPORT = re.compile(
    r"""(?:\b(?:require|import)\s*\(|\bimport|\b(?:import|export)\b[\w\s{},*$]*?\bfrom"""
    r"""|\bfrom(?=\s*["']\.\.?/))"""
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


def imported_files(path: str, content: bytes, _folder: str) -> Iterator[str]:
    for name in imports(decode(content)) if re.search(r"\.[cm]?[jt]sx?$", path) else ():
        if name.startswith(("./", "../")):
            yield from _candidates(
                posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            )


def module_file(name: str, folder: Path) -> Path | None:
    names = _candidates(os.path.normpath(folder / name))
    return next(map(Path, filter(os.path.isfile, names)), None)


def _candidates(stem: str) -> list[str]:
    # TypeScript imports `a.ts` as `a.js`.
    return [*(stem + ending for ending in _ENDINGS), re.sub(r"\.([cm]?)js$", r".\1ts", stem)]


def package_folder(name: str, folder: Path) -> Path | None:
    package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
    places = (above / "node_modules" / package for above in (folder, *folder.parents))
    return next(filter(os.path.isdir, places), None)
