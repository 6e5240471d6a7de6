"""Tells the tests in a Rust file from its source.

It reads tokens and no grammar, so that syntax of any edition or nightly is split alike.
"""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

SIGN = r"\bmod tests?\b|#\[(cfg\(test\)|(\w+::)*test\b)|\bfn test_|^\+\s*assert_(eq|ne)!"

_TOKEN = re.compile(
    rb"""//[^\r\n]*|/\*|[bc]?r(\#*)".*?"\1|"(?:[^"\\]|\\.)*"
    |'(?:\\.[^'\n]*|[^\\'\x80-\xff]|[\xc0-\xff][\x80-\xbf]+)'|[\w\x80-\xff]+|\S""",
    re.DOTALL | re.VERBOSE,
)
_COMMENT_MARK = re.compile(rb"/\*|\*/")
_DOC_COMMENT = re.compile(rb"///(?!/)|/\*\*(?![*/])")
_CONTINUES_ITEM = re.compile(rb"[;,.>=?+*/&|^-]|(else|as|where)$")
_TEST_ATTRIBUTE = re.compile(
    rb"\[(\w+::)*(test|bench|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)[(\]]"
    rb"|\[cfg\((test[,)]|all\((([^()]|\([^()]*\))*,)?test[,)])"
)
_TEST_MACRO = re.compile(rb"(\w+ : : )*(proptest|quickcheck) !")
_VISIBILITY = re.compile(rb"^pub (\( [^)]*\) )?")
_DEEPEST = 50


class _Token(NamedTuple):
    text: bytes
    start: int
    end: int
    depth: int
    """A bracket counts as outside its own pair."""


@dataclass(frozen=True)
class _Item:
    start: int
    """The end of the item before it, so that the items of a module leave no gap."""
    end: int
    heading: bytes
    """Such as `fn add` or `mod tests`. Empty for a comment or an inner attribute."""
    is_test: bool
    body: tuple[int, int] | None
    """What is between a module's braces."""


def tests_in(content: bytes) -> list[bytes]:
    """Each test and each of their helpers, with the modules that it is in."""
    return list(_tests(content.removeprefix(BOM_UTF8), b"", is_inside=False, depth=0))


def with_tests_of(content: bytes, other: bytes) -> bytes:
    mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    return mark + _joined(content.removeprefix(mark), other.removeprefix(BOM_UTF8), 0)


def _tests(code: bytes, place: bytes, *, is_inside: bool, depth: int) -> Iterator[bytes]:
    for item in _items(code, depth):
        is_test = is_inside or item.is_test
        if item.body:
            start, end = item.body
            if is_test:
                yield place + b"".join(code[item.start : start].split())
            inner = place + item.heading + b" "
            yield from _tests(code[start:end], inner, is_inside=is_test, depth=depth + 1)
        elif is_test:
            yield place + code[item.start : item.end].strip().replace(b"\r\n", b"\n")


def _joined(code: bytes, other: bytes, depth: int) -> bytes:
    """A test goes before the item that it preceded, since a macro must come before its uses."""
    items = _items(code, depth)
    kept = dict(_numbered([item for item in items if not item.is_test]))
    theirs = _items(other, depth)
    keys = {item: key for key, item in _numbered([item for item in theirs if not item.is_test])}
    before: dict[tuple[bytes, int], bytes] = {}
    bodies: dict[tuple[bytes, int], bytes] = {}
    waiting = b""
    for item in theirs:
        if item.is_test:
            text = other[item.start : item.end]
            waiting += text if re.match(rb"\s*\n", text) else b"\n" + text
        elif item.heading and keys[item] in kept:
            before[keys[item]], waiting = waiting, b""
            bodies[keys[item]] = other[slice(*item.body)] if item.body else b""
    parts = []
    for key, item in kept.items():
        text = code[item.start : item.end]
        if item.body:
            start, end = item.body
            body = _joined(code[start:end], bodies.get(key, b""), depth + 1)
            text = code[item.start : start] + body + code[end : item.end]
        if before.get(key) and not text[:1].isspace():
            text = b"\n" + text
        parts += [before.get(key, b""), text]
    return b"".join([*parts, waiting, code[items[-1].end if items else 0 :]])


def _numbered(items: Sequence[_Item]) -> Iterator[tuple[tuple[bytes, int], _Item]]:
    seen: Counter[bytes] = Counter()
    for item in items:
        seen[item.heading] += 1
        yield (item.heading, seen[item.heading]), item


def _items(code: bytes, depth: int) -> list[_Item]:
    """What is left unfinished at the end is no item."""
    tokens = [token for token in _tokens(code) if token.depth == 0]
    items: list[_Item] = []
    pending: list[_Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        is_comment = token.text.startswith((b"//", b"/*"))
        if is_comment and pending:
            continue
        pending.append(token)
        if (
            token.text == b";"
            or (token.text == b"}" and not _continues(following))
            or (token.text == b"]" and [each.text for each in pending[:2]] == [b"#", b"!"])
            or (is_comment and not _DOC_COMMENT.match(token.text))
        ):
            items.append(_item(code, pending, items[-1].end if items else 0, depth))
            pending = []
    return items


def _continues(token: _Token | None) -> bool:
    """Whether a closing brace before this token is in the middle of an item."""
    if token is None or token.text.startswith((b"//", b"/*")):
        return False
    return bool(_CONTINUES_ITEM.match(token.text))


def _item(code: bytes, tokens: list[_Token], start: int, depth: int) -> _Item:
    end = tokens[-1].end
    tokens = [token for token in tokens if not token.text.startswith((b"//", b"/*"))]
    is_test = False
    while [token.text for token in tokens[:3]] == [b"#", b"[", b"]"]:
        attribute = b"".join(code[tokens[1].start : tokens[2].end].split())
        is_test = is_test or bool(_TEST_ATTRIBUTE.match(attribute))
        tokens = tokens[3:]
    line = _VISIBILITY.sub(b"", b" ".join(token.text for token in tokens))
    words = takewhile(lambda word: word not in b"({;=#", line.split())
    heading = b" ".join(words)
    is_module = heading.startswith(b"mod ") and tokens[-1].text == b"}" and depth < _DEEPEST
    body = (tokens[-2].end, tokens[-1].start) if is_module else None
    # A module of tests need not be marked, since `#[test]` alone keeps them out of a build.
    is_test = is_test or heading == b"mod tests" or bool(_TEST_MACRO.match(heading))
    return _Item(start, end, heading, is_test, body)


def _tokens(code: bytes) -> Iterator[_Token]:
    at = depth = 0
    while found := _TOKEN.search(code, at):
        text = found[0]
        at = _comment_end(code, found.start()) if text == b"/*" else found.end()
        depth -= text in (b")", b"]", b"}")
        yield _Token(code[found.start() : at], found.start(), at, depth)
        depth += text in (b"(", b"[", b"{")


def _comment_end(code: bytes, start: int) -> int:
    """Block comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(code, start):
        depth += 1 if mark[0] == b"/*" else -1
        if depth == 0:
            return mark.end()
    return len(code)
