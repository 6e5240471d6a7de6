"""Python 3.11.2's `re` mishandles possessive quantifiers and atomic groups, so it is given none."""

import ast
import itertools
import re
import warnings
from pathlib import Path
from re import _parser

import pytest

import arena_ls
from arena_ls.pack.dialects.globs import _Translation

SOURCE = Path(arena_ls.__file__).parent
_MAY_BE_ONE = re.compile(r"[*+?}]\+|\(\?>")


def is_unportable(pattern):
    if not _MAY_BE_ONE.search(pattern):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = repr(_parser.parse(pattern))
    except re.error:
        return False
    return "POSSESSIVE_REPEAT" in parsed or "ATOMIC_GROUP" in parsed


def patterns_in(source):
    """Raw strings and arguments to `re`, with a digit for each field of an f-string."""
    if not _MAY_BE_ONE.search(source):
        return
    lines = source.encode().splitlines()
    for node in ast.walk(ast.parse(source)):
        is_call = isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re.")
        text = node.args[0] if is_call and node.args else node
        if not isinstance(text, ast.Constant | ast.JoinedStr):
            continue
        if is_call or re.match(rb"[fb]?r", lines[text.lineno - 1][text.col_offset :]):
            parts = text.values if isinstance(text, ast.JoinedStr) else [text]
            values = (part.value if isinstance(part, ast.Constant) else "1" for part in parts)
            yield "".join(v.decode("latin-1") if isinstance(v, bytes) else str(v) for v in values)


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ('A = r"(?:a|b)*+"', True),
        ('re.compile("a++")', True),
        ('A = rf"{B}{{0,{n}}}+"', True),
        ('re.match(rb"(?>a)", b)', True),
        ('A = r"[*+]\\++"; B = "C++"', False),
    ],
)
def test_the_search_tells_them_from_lookalikes(source, is_found):
    assert any(map(is_unportable, patterns_in(source))) is is_found


def test_the_source_has_none():
    found = [
        (file.name, pattern)
        for file in SOURCE.rglob("*.py")
        for pattern in patterns_in(file.read_text(encoding="utf-8"))
        if is_unportable(pattern)
    ]
    assert found == []


def test_no_glob_becomes_one():
    pieces = ["*", "+", "?", "(a)", "[a]", "{a,b}", "{1}", "(?>a)", "@", "!"]
    globs = map("".join, itertools.product(pieces, repeat=4))
    assert [glob for glob in globs if is_unportable(_Translation(glob).regex)] == []
