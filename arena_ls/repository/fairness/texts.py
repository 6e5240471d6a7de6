"""The messages and other literals that a reference introduces and its tests look for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from arena_ls.repository.fairness.additions import Addition
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.patches.revisions import Revision

_PLACEHOLDER = re.compile(
    r"\$?\{[^{}\n]*\}|%(?:\(\w+\)|\[\d\]|\d\$)?[-#+\d.*]*[lzh]*[a-zA-Z]\b|\n|\$[a-z]\w*"
)
_REGEX_SYNTAX = re.compile(
    r"(?<!\\)(?:\[[^\]]*\]|\\[a-zA-Z]|\(\?[a-z]*[:)]|[()|^$]|\\?.(?=[*+?]))(?:[*+?]+|\{[\d,]+\})?"
)
_TAKES_REGEX = re.compile(r"(?i)match|regex|\bre\.|pattern")
_CHECKS = re.compile(r"(?i)assert|expect|raises|throw|match|want|should|contains|equal|[!=]=|err")
_WORD = re.compile(r"\w+|[^\w\s]")
_OPTION = re.compile(r"--?[a-zA-Z][\w-]*|[A-Z][A-Z\d]*(_[A-Z\d]+)+")
_KEY = re.compile(r"[A-Za-z_][\w-]{2,}([.:][\w-]+)*")
_NUMBER = re.compile(r"\d[\d_]*(\.\d+)?")
_QUOTES = " \t'\"`"
_EDGES = _QUOTES + ".,:;!?()[]{}<>=-"
_SHORTEST_PHRASE = 8
_LONGEST_LINE = 400
_MOST_LINES = 2000


class _Line(NamedTuple):
    """A line of text that a test holds."""

    text: str
    pieces: list[str]
    """Its literal parts, if it is a regex or a format."""
    path: str
    number: int
    is_checked: bool
    """Whether it stands in an assertion, as far as its own line tells."""


def needed_texts(
    sources: Sequence[Addition],
    tests: Sequence[Addition],
    data: Sequence[Revision],
    before: Mapping[str, str],
) -> Iterator[Expectation]:
    """`data` holds the hidden files that are no code, such as expected output.

    `before` holds each source file as it was.
    """
    written = {
        piece.strip(): each.path
        for each in sources
        if each.token.kind == "string" and not _is_silent(each)
        for piece in _PLACEHOLDER.split(each.token.text)
        if re.search(r"[^\W\d_]{3}", piece) and len(piece) <= _LONGEST_LINE
    }
    by_word: dict[str, list[str]] = {}
    for piece in written:
        for word in set(re.findall(r"\w{3,}", piece)):
            by_word.setdefault(word, []).append(piece)
    for line in [*_lines_of_code(tests), *_lines_of_data(data)][:_MOST_LINES]:
        words = re.findall(r"\w{3,}", line.text)
        near = dict.fromkeys(piece for word in words for piece in by_word.get(word, ()))
        shared = {
            part: piece for piece in near for part in _shared(line, piece, before[written[piece]])
        }
        parts = tuple(p for p in shared if not any(p != other and p in other for other in shared))
        if parts:
            is_value = len(parts) == 1 and " " not in parts[0]
            yield Expectation(
                "value" if is_value else "text",
                parts[0] if is_value else line.text,
                parts,
                line.path,
                line.number,
                written[shared[parts[0]]],
            )


def needed_numbers(sources: Sequence[Addition], tests: Sequence[Addition]) -> Iterator[Expectation]:
    """Limits and codes: a number that the reference gives a name, and that a test repeats."""
    named = {
        each.token.text.replace("_", ""): each.path
        for each in sources
        if each.token.kind == "number"
        and re.search(rf"\b[A-Z][A-Z_\d]+\b[^=]*= *{re.escape(each.token.text)};?\s*$", each.line)
    }
    for use in tests:
        text = use.token.text.replace("_", "")
        is_telling = use.token.kind == "number" and _NUMBER.fullmatch(text) and text[2:]
        if is_telling and text in named:
            yield Expectation("value", text, (text,), use.path, use.token.line + 1, named[text])


def _is_silent(string: Addition) -> bool:
    """A docstring, or the name of an imported module."""
    stands_alone = string.token.place.endswith("expression_statement.")
    return stands_alone or bool(re.search(r"import|include|attribute_item", string.token.place))


def _lines_of_code(tests: Iterable[Addition]) -> Iterator[_Line]:
    for each in tests:
        token = each.token
        if token.kind not in ("string", "regex") or each.is_remark:
            continue
        if re.search(r"import|include", token.place):
            continue
        around = each.line.replace(each.code[token.start : token.end], "")
        is_regex = token.kind == "regex" or bool(_TAKES_REGEX.search(around))
        is_checked = bool(_CHECKS.search(around))
        for text in token.text.split("\n"):
            if is_regex:
                pieces = [re.sub(r"\\(.)", r"\1", piece) for piece in _REGEX_SYNTAX.split(text)]
                shown = "...".join(filter(None, pieces))
            else:
                pieces, shown = _PLACEHOLDER.split(text), text
            if len(text) <= _LONGEST_LINE:
                yield _Line(shown.strip(), pieces, each.path, token.line + 1, is_checked)


def _lines_of_data(data: Iterable[Revision]) -> Iterator[_Line]:
    for revision in data:
        lines = revision.after.split("\n")
        for number in revision.new_lines():
            if len(text := lines[number].strip()) <= _LONGEST_LINE:
                yield _Line(text, [text], revision.path, number + 1, is_checked=False)


def _shared(line: _Line, written: str, before: str) -> Iterator[str]:
    """What a test's line takes from a piece of the reference's text."""
    for piece in map(str.strip, line.pieces):
        if piece == written and " " not in piece:
            if _OPTION.fullmatch(piece) or _KEY.fullmatch(piece):
                yield piece
        elif _OPTION.fullmatch(written) and written in re.split(r"[\s=]", piece):
            yield written
        elif common := (overlap := _overlap(piece, written)).strip(_EDGES):
            words = re.findall(r"[^\W\d_]{2,}", common)
            is_phrase = " " in common and len(words) > 1 and len(common) >= _SHORTEST_PHRASE
            # `match="negative"` picks one word out of a message.
            is_picked = line.is_checked and " " in written and common == piece and words
            if is_phrase or (is_picked and len(common) >= _SHORTEST_PHRASE):
                # Of an old message, it is the punctuation that may be new.
                yield overlap.strip(_QUOTES) if common in before else common


def _overlap(first: str, second: str) -> str:
    """The longest run of words in which the two agree from the start of one to the end of one."""
    best = ""
    for one, other in ((first, second), (second, first)):
        for start in (word.start() for word in _WORD.finditer(one)):
            common = one[start : start + len(other)]
            if len(common) > len(best) and other.startswith(common):
                best = common
    return best
