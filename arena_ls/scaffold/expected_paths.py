"""Where a goal's changes belong, from the lists of paths that people type."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from os.path import exists, isdir
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.dialects.globs import glob_problem

_QUOTED = re.compile(r"""(["'`])((?:(?!\1).)*)\1""")
_WILD = re.compile(r"[*?\[{]")
_LIKE_A_PATH = re.compile(r"""[*?]|\.\w+$|[/}"']$""")


def expected_globs(repo: Path, typed: Sequence[str]) -> list[str]:
    """Commas separate paths. Spaces do too, but only between words that are each a path."""
    listed = (part for text in typed for part in _separated(repo, text, ",\n"))
    paths = (path for part in listed for path in _words(repo, part))
    return list(dict.fromkeys(_glob(repo, path) for path in paths))


def _words(repo: Path, text: str) -> list[str]:
    words = _separated(repo, text, " \t")
    are_paths = all(_LIKE_A_PATH.search(word) or exists(repo / word) for word in words)  # noqa: PTH110
    return words if are_paths else [text]


def _separated(repo: Path, text: str, separators: str) -> list[str]:
    """The name of an existing file or folder is never split."""
    wild = _WILD.search(text)
    fixed = text[: wild.start()].rpartition("/")[0] if wild else text
    is_whole = exists(repo / fixed) and not list(_cuts(text[len(fixed) :], separators))  # noqa: PTH110
    cuts = [] if is_whole else list(_cuts(text, separators))
    parts = (text[start + 1 : end].strip() for start, end in pairwise([-1, *cuts, len(text)]))
    return [part for part in parts if part]


def _cuts(text: str, separators: str) -> Iterator[int]:
    """The separators that are not escaped, quoted, or inside a group such as `{js,ts}`."""
    depth = 0
    for token in re.finditer(rf"\\.|(?<![^\s,]){_QUOTED.pattern}|.", text, re.DOTALL):
        if token[0] in ("{", "[", "("):
            depth += 1
        elif token[0] in ("}", "]", ")"):
            depth = max(0, depth - 1)
        elif depth == 0 and token[0] in separators:
            yield token.start()


def _glob(repo: Path, typed: str) -> str:
    path = quoted[2] if (quoted := _QUOTED.fullmatch(typed)) else typed
    is_folder = path.endswith("/") or isdir(repo / path)  # noqa: PTH112
    glob = f"{path.rstrip('/')}/**" if is_folder and path else path
    if problem := glob_problem(glob):
        raise ArenaError(f"The expected path `{path}` cannot be used. {problem}")
    return glob
