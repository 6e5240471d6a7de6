"""The docstring of each module, class and function of a Python file, and the examples in it."""

import ast
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import accumulate

from arena_ls.ecosystems.tools import DocComment

_Owner = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
_EXAMPLE = re.compile(r"(?m)^[ \t]*>>>.*(?:\n(?![ \t]*>>>)[ \t]*\S.*)*")


def docstrings(content: bytes) -> dict[str, DocComment]:
    code = content.removeprefix(BOM_UTF8)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    lengths = map(len, code.splitlines(keepends=True))
    starts = [0, *accumulate(lengths, initial=len(content) - len(code))]
    found = {}
    for name, owner in _owners(module, ""):
        first, text = owner.body[0], ast.get_docstring(owner)
        line = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
        start = starts[line] + first.col_offset
        if text is None:
            margin = content[starts[line] : start]
            found[name] = DocComment(start, start, [], b"; " if margin.strip() else b"\n" + margin)
        else:
            end = starts[first.end_lineno or line] + (first.end_col_offset or 0)
            found[name] = DocComment(start, end, [each.encode() for each in _EXAMPLE.findall(text)])
    return found


def _owners(owner: _Owner, name: str) -> Iterator[tuple[str, _Owner]]:
    if owner.body:
        yield name, owner
    for node in owner.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            # A property's setter has the name of its getter.
            is_setter = any(getattr(each, "attr", "") == "setter" for each in node.decorator_list)
            yield from _owners(node, f"{name}.{node.name}{'=' * is_setter}")
